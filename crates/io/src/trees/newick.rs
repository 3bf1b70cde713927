//! One Newick tree. The open parentheses are the chain of parents, so there is no recursion.

use super::raw::RawTree;
use crate::Result;
use crate::message::quote;
use crate::syntax::{Statement, Token, Tokens};

/// What has been read of the current node.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Nothing,
    Children,
    Label,
    Colon,
    Length,
}

/// Parses the tree that begins at the first parenthesis after `start`.
pub(super) fn parse(statement: Statement<'_>, start: usize) -> Result<RawTree> {
    let text = &statement.text[start..];
    let mut tokens = Tokens::new(text, b"(),:");
    parse_tokens(&mut tokens).map_err(|problem| {
        let end = tokens.offset();
        let before = &text[text.ceil_char_boundary(end.saturating_sub(40))..end];
        let problem = match statement.complete || end < text.len() {
            true => format!("{problem}, at {}", quote(before.trim())),
            false => "the file ends in the middle of a tree: it was cut short, or a quote or bracket is never closed".to_owned(),
        };
        statement.error(start + end, problem)
    })
}

fn parse_tokens(tokens: &mut Tokens<'_>) -> Result<RawTree, String> {
    let mut tree = RawTree::default();
    read_preamble(tokens, &mut tree)?;
    let root = tree.push(0)?;
    let mut node = tree.push(root)?;
    let mut stage = Stage::Nothing;
    for token in tokens {
        stage = match (token, stage) {
            (Token::Comment(comment), _) => {
                let date = annotation(comment, "date").or_else(|| annotation(comment, "num_date"));
                tree.dates.extend(date.map(|date| (node, date.to_owned())));
                stage
            }
            (Token::Word(word), Stage::Colon) => {
                tree.lengths[node] = length(&word)?;
                if node != root {
                    tree.precision.observe(&word);
                }
                Stage::Length
            }
            (_, Stage::Colon) => return Err("a colon has no branch length".into()),
            (Token::Word(_), Stage::Length) => return Err("a comma is missing".into()),
            (Token::Word(word), Stage::Label) => {
                tree.labels[node].extend([" ", &word]);
                stage
            }
            (Token::Word(word), _) => {
                tree.labels[node] = word.into_owned();
                Stage::Label
            }
            (Token::Mark(b':'), Stage::Length) => {
                return Err("a branch has two lengths (a name with a colon needs quotes)".into());
            }
            (Token::Mark(b':'), _) => Stage::Colon,
            (Token::Mark(b'('), Stage::Nothing) => {
                node = tree.push(node)?;
                stage
            }
            (Token::Mark(b'('), _) if node == root => return Err("a `;` is missing".into()),
            (Token::Mark(b'('), _) => {
                return Err("a `(` is out of place (a name with brackets needs quotes)".into());
            }
            (Token::Mark(_), _) if node == root => return Err("a `(` is missing".into()),
            (Token::Mark(b','), _) => {
                node = tree.push(tree.parents[node])?;
                Stage::Nothing
            }
            (Token::Mark(_), _) => {
                node = tree.parents[node];
                Stage::Children
            }
        };
    }
    match node == root {
        true => Ok(tree),
        false => Err("the tree ends with a `(` still open".into()),
    }
}

/// Reads up to the first parenthesis, for the comments that are about the whole tree.
fn read_preamble(tokens: &mut Tokens<'_>, tree: &mut RawTree) -> Result<(), String> {
    for token in tokens {
        match token {
            Token::Mark(b'(') => return Ok(()),
            Token::Comment(comment) if comment.trim().eq_ignore_ascii_case("&U") => {
                tree.marked_unrooted = true;
            }
            Token::Comment(comment) => {
                let rate = annotation(comment, "clockrate").and_then(|rate| rate.parse().ok());
                let rate = rate.filter(|&rate: &f64| rate.is_normal() && rate > 0.0 && rate != 1.0);
                tree.clock_rate = rate.or(tree.clock_rate);
            }
            _ => {}
        }
    }
    Err("a tree must begin with `(`".into())
}

fn length(word: &str) -> Result<f64, String> {
    let length = word.parse().ok().filter(|length: &f64| length.is_finite());
    length.ok_or_else(|| format!("the branch length {} is not a finite number", quote(word)))
}

/// The value of `key` in `&key=value,other="a,b"` or `&&NHX:key=value`.
fn annotation<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    let separator = if comment.starts_with("&&") { ':' } else { ',' };
    let (bytes, key) = (comment.as_bytes(), key.as_bytes());
    let equals = memchr::memchr_iter(b'=', bytes).find(|&equals| {
        let before = bytes[..equals].strip_suffix(key);
        matches!(before, Some([.., b'&' | b',' | b':' | b' ']))
    })?;
    let value = &comment[equals + 1..];
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split(separator).next(),
    }
}
