//! The syntax that Newick and NEXUS share: statements end in `;`, comments are in nested square
//! brackets, and a word that begins with a quote runs to the matching quote.

use std::borrow::Cow;
use std::io::BufRead;

use memchr::{memchr, memchr2};

use crate::limits::MAX_STATEMENT_BYTES;
use crate::source::into_text;
use crate::{Error, Result, Source};

/// Cuts a source into statements, holding one at a time.
pub struct Statements<'a> {
    file: String,
    reader: Box<dyn BufRead + 'a>,
    text: String,
    line: usize,
}

/// One tree, or one NEXUS command.
#[derive(Debug, Clone, Copy)]
pub struct Statement<'a> {
    /// Everything since the previous semicolon, without the closing one.
    pub text: &'a str,
    /// False if the file ended before the semicolon.
    pub complete: bool,
    file: &'a str,
    line: usize,
}

impl<'a> Statements<'a> {
    /// Starts at the beginning of the source.
    pub fn new(source: &'a mut Source) -> Result<Self> {
        Ok(Self {
            file: source.name().to_owned(),
            reader: source.text()?,
            text: String::new(),
            line: 1,
        })
    }

    /// The next statement, or `None` when only white space is left.
    pub fn read(&mut self) -> Result<Option<Statement<'_>>> {
        self.line += count_lines(&self.text);
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        let mut context = Context::Plain;
        let complete = loop {
            let chunk = self.reader.fill_buf();
            let chunk = chunk.map_err(|cause| Error::unreadable(&self.file, cause))?;
            if chunk.is_empty() {
                break false;
            }
            let end = context.find_end(bytes.last().copied().unwrap_or(b' '), chunk);
            let length = end.unwrap_or(chunk.len());
            if bytes.len() + length > MAX_STATEMENT_BYTES {
                let problem = "no `;` within 1 GiB, the limit for one tree; remove its annotations";
                return Err(Error::malformed(&self.file, self.line, problem));
            }
            bytes.extend_from_slice(&chunk[..length]);
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                break true;
            }
        };
        self.text = into_text(bytes);
        let exists = complete || !self.text.trim().is_empty();
        Ok(exists.then_some(Statement {
            text: &self.text,
            complete,
            file: &self.file,
            line: self.line,
        }))
    }
}

impl<'a> Statement<'a> {
    /// A NEXUS command's name in lower case, and the tokens after it.
    pub fn command(&self) -> (String, Tokens<'a>) {
        let mut tokens = Tokens::new(self.text, b"=(");
        let mut name = tokens.word().unwrap_or_default();
        if name.eq_ignore_ascii_case("#nexus") {
            name = tokens.word().unwrap_or_default();
        }
        (name.to_ascii_lowercase(), tokens)
    }

    /// An error at a byte offset in the text.
    pub fn error(&self, offset: usize, problem: impl ToString) -> Error {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        Error::malformed(self.file, self.line + count_lines(before), problem)
    }
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Where a scan for the semicolon stands, between one chunk of the file and the next.
#[derive(Clone, Copy)]
enum Context {
    Plain,
    Comment {
        depth: usize,
    },
    Quoted {
        quote: u8,
    },
    /// Just after a closing quote, which a second one turns into a literal quote.
    Closed {
        quote: u8,
    },
}

impl Context {
    fn find_end(&mut self, previous: u8, chunk: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < chunk.len() {
            let rest = &chunk[at..];
            match *self {
                Self::Plain => {
                    at += find_special(rest)?;
                    let before = at.checked_sub(1).map_or(previous, |before| chunk[before]);
                    match chunk[at] {
                        b';' => return Some(at),
                        b'[' => *self = Self::Comment { depth: 1 },
                        // Within a word, as in Cote_d'Ivoire, a quote is a letter like any other.
                        quote if before.is_ascii_whitespace() || b"(),:=]".contains(&before) => {
                            *self = Self::Quoted { quote };
                        }
                        _ => {}
                    }
                }
                Self::Comment { depth } => {
                    at += memchr2(b'[', b']', rest)?;
                    *self = match (chunk[at], depth) {
                        (b'[', _) => Self::Comment { depth: depth + 1 },
                        (_, 1) => Self::Plain,
                        _ => Self::Comment { depth: depth - 1 },
                    };
                }
                Self::Quoted { quote } => {
                    at += memchr(quote, rest)?;
                    *self = Self::Closed { quote };
                }
                Self::Closed { quote } if rest[0] == quote => *self = Self::Quoted { quote },
                Self::Closed { .. } => {
                    *self = Self::Plain;
                    continue;
                }
            }
            at += 1;
        }
        None
    }
}

fn find_special(bytes: &[u8]) -> Option<usize> {
    // Short blocks keep the second search from running far ahead of the first.
    const BLOCK: usize = 256;
    bytes.chunks(BLOCK).enumerate().find_map(|(index, block)| {
        let structure = memchr2(b';', b'[', block);
        let quote = memchr2(b'\'', b'"', &block[..structure.unwrap_or(block.len())]);
        Some(index * BLOCK + quote.or(structure)?)
    })
}

/// A piece of a statement.
#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    /// A word, without its quotes. Underscores are kept.
    Word(Cow<'a, str>),
    /// The inside of a comment.
    Comment(&'a str),
    /// One of the punctuation marks that the caller asked for.
    Mark(u8),
}

/// The tokens of a statement. A quote or a comment that is never closed runs to the end.
#[derive(Debug, Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    offset: usize,
    ends_word: [bool; 256],
}

impl<'a> Tokens<'a> {
    /// Words end at white space, at comments, and at any of the ASCII `marks`.
    pub fn new(text: &'a str, marks: &[u8]) -> Self {
        let mut ends_word = [false; 256];
        for &byte in marks.iter().chain(b"[ \t\n\r\x0c") {
            ends_word[usize::from(byte)] = byte.is_ascii();
        }
        let offset = 0;
        Self {
            text,
            offset,
            ends_word,
        }
    }

    /// Goes on from here with other punctuation.
    pub fn with_marks(self, marks: &[u8]) -> Self {
        Self {
            offset: self.offset,
            ..Self::new(self.text, marks)
        }
    }

    /// How many bytes of the text have been read.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The next token that is not a comment, if it is a word.
    pub fn word(&mut self) -> Option<Cow<'a, str>> {
        match self.find(|token| !matches!(token, Token::Comment(_)))? {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }

    fn comment(&mut self) -> &'a str {
        let (bytes, start) = (self.text.as_bytes(), self.offset);
        let mut depth = 1;
        while let Some(skipped) = memchr2(b'[', b']', &bytes[self.offset..]) {
            self.offset += skipped + 1;
            match bytes[self.offset - 1] {
                b'[' => depth += 1,
                _ if depth == 1 => return &self.text[start..self.offset - 1],
                _ => depth -= 1,
            }
        }
        self.offset = bytes.len();
        &self.text[start..]
    }

    fn quoted(&mut self, quote: u8) -> Cow<'a, str> {
        let bytes = self.text.as_bytes();
        let mut word = Cow::Borrowed("");
        loop {
            let start = self.offset;
            let end = memchr(quote, &bytes[start..]).map_or(bytes.len(), |length| start + length);
            word += &self.text[start..end];
            self.offset = bytes.len().min(end + 1);
            if bytes.get(self.offset) != Some(&quote) {
                return word;
            }
            word.to_mut().push(char::from(quote));
            self.offset += 1;
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        while bytes.get(self.offset)?.is_ascii_whitespace() {
            self.offset += 1;
        }
        let start = self.offset;
        self.offset += 1;
        Some(match bytes[start] {
            b'[' => Token::Comment(self.comment()),
            quote @ (b'\'' | b'"') => Token::Word(self.quoted(quote)),
            mark if self.ends_word[usize::from(mark)] => Token::Mark(mark),
            _ => {
                let rest = &bytes[self.offset..];
                let length = rest.iter().position(|&b| self.ends_word[usize::from(b)]);
                self.offset += length.unwrap_or(rest.len());
                Token::Word(Cow::Borrowed(&self.text[start..self.offset]))
            }
        })
    }
}
