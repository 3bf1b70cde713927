//! Tab-separated tables.

use std::io::{self, Write};

use skyshoe_io::spreadsheet_text;

/// Writes a tab-separated table a field at a time. Give it a `Vec` or a buffered file.
///
/// Numbers skip the checks that a general CSV writer makes of each field, which matters for draws.
#[derive(Debug)]
pub struct Tsv<W> {
    out: W,
    row_started: bool,
}

impl<W: Write> Tsv<W> {
    /// Starts a table with its header line.
    pub fn new(out: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut table = Self {
            out,
            row_started: false,
        };
        for name in header {
            table.text(name.as_ref())?;
        }
        table.end_row()?;
        Ok(table)
    }

    /// Writes the shortest decimal that reads back as exactly this number, or `inf` or `NaN`.
    pub fn number(&mut self, value: f64) -> io::Result<&mut Self> {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(value);
        self.field(text.strip_suffix(".0").unwrap_or(text))
    }

    /// Writes several numbers.
    pub fn numbers(&mut self, values: impl IntoIterator<Item = f64>) -> io::Result<&mut Self> {
        values.into_iter().try_fold(self, Self::number)
    }

    /// Writes text, which may be empty, so that it stays one field and stays text.
    ///
    /// See [`spreadsheet_text`] for what is changed.
    pub fn text(&mut self, text: &str) -> io::Result<&mut Self> {
        self.field(&spreadsheet_text(text))
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.row_started = false;
        self.out.write_all(b"\n")
    }

    fn field(&mut self, text: &str) -> io::Result<&mut Self> {
        if std::mem::replace(&mut self.row_started, true) {
            self.out.write_all(b"\t")?;
        }
        self.out.write_all(text.as_bytes())?;
        Ok(self)
    }
}
