use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::SpooledTempFile;

use crate::limits::MAX_TABLE_BYTES;
use crate::{Error, Result};

/// How much of a pipe is remembered in memory, before a temporary file takes over.
const SPOOL_BYTES: usize = 16 << 20;
const MAX_SETTINGS_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// A file, a pipe or some bytes, which can be read as text any number of times.
pub struct Source {
    name: String,
    bytes: Box<dyn Rewindable>,
}

trait Rewindable: Read + Seek {}
impl<T: Read + Seek> Rewindable for T {}

impl Source {
    /// Opens a file, or standard input if the path is `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == "-" {
            return Ok(Self::from_reader("standard input", io::stdin()));
        }
        let name = path.display().to_string();
        let unreadable = |cause| Error::unreadable(&name, cause);
        let file = File::open(path).map_err(unreadable)?;
        let kind = file.metadata().map_err(unreadable)?.file_type();
        if kind.is_dir() {
            Err(Error::refused(&name, "this is a folder; name a file in it"))
        } else if kind.is_file() {
            let bytes = Box::new(file);
            Ok(Self { name, bytes })
        } else {
            Ok(Self::from_reader(name, file))
        }
    }

    /// Reads from memory. The name appears in messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: Box::new(Cursor::new(bytes.into())),
        }
    }

    /// Reads from a stream, keeping a copy of what has passed (in a temporary file, if it is long).
    pub fn from_reader(name: impl Into<String>, stream: impl Read + 'static) -> Self {
        let seen = SpooledTempFile::new(SPOOL_BYTES);
        Self {
            name: name.into(),
            bytes: Box::new(Replay { seen, stream }),
        }
    }

    /// The name used in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content from its start: decompressed, without a byte-order mark, and UTF-16 made UTF-8.
    pub fn text(&mut self) -> Result<Box<dyn BufRead + '_>> {
        let name = &self.name;
        let unreadable = |cause| Error::unreadable(name, cause);
        self.bytes.rewind().map_err(unreadable)?;
        let (plain, _) =
            niffler::get_reader(Box::new(&mut self.bytes)).map_err(|error| match error {
                niffler::Error::FileTooShort => Error::refused(name, "the file is (nearly) empty"),
                other => unreadable(io::Error::other(other)),
            })?;
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(plain);
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoded)))
    }

    /// At most the first `limit` bytes of the text, with every kind of line end made `\n`.
    pub(crate) fn head(&mut self, limit: usize) -> Result<String> {
        self.first_bytes(limit).map(into_lines)
    }

    /// The whole text of a table or a list, with every kind of line end made `\n`.
    pub(crate) fn whole(&mut self) -> Result<String> {
        let bytes = self.first_bytes(MAX_TABLE_BYTES + 1)?;
        if bytes.len() > MAX_TABLE_BYTES {
            let reason = format!(
                "a table may hold at most {} MiB; keep only the rows and columns that are needed",
                MAX_TABLE_BYTES >> 20
            );
            return Err(Error::refused(&self.name, reason));
        }
        Ok(into_lines(bytes))
    }

    /// The whole text of a file of settings.
    ///
    /// # Errors
    /// If it is over 4 MiB: far more than any settings need, and less than a tree named by mistake.
    pub fn settings_text(&mut self) -> Result<String> {
        let bytes = self.first_bytes(MAX_SETTINGS_BYTES + 1)?;
        if bytes.len() > MAX_SETTINGS_BYTES {
            let reason = "settings may take at most 4 MiB; check that this is the right file";
            return Err(Error::refused(&self.name, reason));
        }
        Ok(into_text(bytes))
    }

    fn first_bytes(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.text()?.take(limit as u64).read_to_end(&mut bytes);
        read.map_err(|cause| Error::unreadable(&self.name, cause))?;
        Ok(bytes)
    }
}

fn into_lines(bytes: Vec<u8>) -> String {
    let text = into_text(bytes);
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text,
    }
}

/// Text from bytes, with a replacement character for anything that is not UTF-8.
pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Lets a stream be read again, by recording it.
struct Replay<R> {
    seen: SpooledTempFile,
    stream: R,
}

impl<R: Read> Read for Replay<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let replayed = self.seen.read(buffer)?;
        if replayed > 0 {
            return Ok(replayed);
        }
        let fresh = self.stream.read(buffer)?;
        self.seen.write_all(&buffer[..fresh])?;
        Ok(fresh)
    }
}

impl<R> Seek for Replay<R> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.seen.seek(position)
    }
}
