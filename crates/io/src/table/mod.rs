//! One reader for every table that users type or save from a spreadsheet.

mod numbers;
mod separator;

use std::borrow::Cow;
use std::ops::Range;

use separator::{SPACES, Separator};

use crate::list_names;
use crate::{Error, Result, Source};

/// How far down a header may be, below titles and export details.
const MAX_TITLE_ROWS: usize = 100;
const PREVIEW_BYTES: usize = 1 << 18;

/// A table of text, separated by tabs, semicolons, commas or spaces.
///
/// Cells are trimmed. Blank rows, `# comments` and code fences are left out.
#[derive(Debug)]
pub struct Table {
    file: String,
    /// Every cell, end to end, so that a million rows are not a million allocations.
    text: String,
    cell_ends: Vec<u32>,
    /// Each row's line in the file, and its cells.
    rows: Vec<(u32, Range<u32>)>,
    header: Vec<String>,
    /// Whether runs of spaces separate the cells, so that an empty one leaves no trace.
    is_spaced: bool,
}

/// One row of a [`Table`].
#[derive(Debug, Clone)]
pub struct Row<'a> {
    table: &'a Table,
    line: usize,
    cells: Range<usize>,
}

impl Table {
    /// Reads every row. Titles and the header are rows too, until a header is taken.
    pub fn read(source: &mut Source) -> Result<Self> {
        let content = source.whole()?;
        Ok(Self::parse(source.name(), &content))
    }

    /// The first rows only, so that a long file of another kind is refused quickly.
    pub(crate) fn preview(source: &mut Source) -> Result<Self> {
        let head = source.head(PREVIEW_BYTES)?;
        Ok(Self::parse(source.name(), &head))
    }

    fn parse(file: &str, content: &str) -> Self {
        let content = &*without_stray_quotes(content);
        let separator = Separator::of(content);
        let mut table = Self {
            file: file.to_owned(),
            text: String::new(),
            cell_ends: vec![0],
            rows: Vec::new(),
            header: Vec::new(),
            is_spaced: separator == SPACES,
        };
        separator.split(content, |line, cells| table.push(line, cells));
        table
    }

    fn push(&mut self, line: usize, cells: &[&str]) {
        let first = self.cell_ends.len() as u32 - 1;
        for cell in cells {
            self.text.push_str(cell);
            self.cell_ends.push(self.text.len() as u32);
        }
        let cells = first..first + cells.len() as u32;
        self.rows.push((line as u32, cells));
    }

    /// For a table with no names in it, where any row that starts with `#` is a comment. A
    /// spreadsheet's errors, such as `#N/A` and `#REF!`, stay to be reported.
    pub(crate) fn without_comments(mut self) -> Self {
        let is_comment =
            |cell: &str| cell.starts_with('#') && cell != "#N/A" && !cell.ends_with(['!', '?']);
        let comments: Vec<bool> = self.rows().map(|row| is_comment(row.cell(0))).collect();
        let mut comments = comments.into_iter();
        self.rows.retain(|_| comments.next() == Some(false));
        self
    }

    /// Refuses a row of which it cannot be told which cells are the empty ones.
    pub(crate) fn refuse_shifted_cells(&self) -> Result<()> {
        let is_short = |row: &Row<'_>| (2..self.header.len()).contains(&row.cells.len());
        match self.rows().find(is_short).filter(|_| self.is_spaced) {
            None => Ok(()),
            Some(row) => Err(row.error(format!(
                "{} cells under {} column names, with only spaces between; write NA in each empty cell",
                row.cells.len(),
                self.header.len()
            ))),
        }
    }

    /// Takes as the header the first row that has all these columns, and returns their positions.
    ///
    /// Letter case does not matter, and the rows above the header are discarded.
    pub fn take_columns<const N: usize>(&mut self, names: [&str; N]) -> Result<[usize; N]> {
        self.take_header(|header| names_all(header, &names))?;
        let mut columns = [0; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?.ok_or_else(|| self.lacks(&names))?;
        }
        Ok(columns)
    }

    /// Takes as the header the first row whose lower-case cells pass the test, if there is one.
    pub(crate) fn take_header(&mut self, is_header: impl Fn(&[String]) -> bool) -> Result<()> {
        let found = self.top_rows().enumerate().find(|(_, row)| is_header(row));
        let Some((position, header)) = found else {
            return Ok(());
        };
        self.rows.drain(..=position);
        self.header = header;
        self.drop_row_numbers();
        match self.rows().find(|row| row.cells.len() > self.header.len()) {
            None => Ok(()),
            Some(row) => Err(row.error(format!(
                "{} cells under {} column names; quote any cell that holds the separator, and write decimals with a point",
                row.cells.len(),
                self.header.len()
            ))),
        }
    }

    /// The rows that could be the header, in lower case.
    pub(crate) fn top_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let top = self.rows().take(MAX_TITLE_ROWS);
        top.map(|row| row.cells().map(str::to_lowercase).collect())
    }

    /// R's `write.table` numbers the rows in a first column that has no name.
    fn drop_row_numbers(&mut self) {
        let numbered = self.rows().zip(1..).all(|(row, number)| {
            row.cells.len() == self.header.len() + 1 && row.cell(0).parse() == Ok(number)
        });
        if numbered {
            self.rows.iter_mut().for_each(|(_, cells)| cells.start += 1);
        }
    }

    /// The error for a table in which no row names these columns.
    pub(crate) fn lacks(&self, names: &[&str]) -> Error {
        let first = self.rows().next();
        let found = first.map_or("nothing".into(), |row| list_names(row.cells()));
        let wanted = list_names(names);
        let reason = format!("no header names the columns {wanted}; the first row has {found}");
        Error::refused(&self.file, reason)
    }

    /// The position of the column with this lower-case name. Two of them are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut positions = (0..self.header.len()).filter(|&column| self.header[column] == name);
        match (positions.next(), positions.next()) {
            (position, None) => Ok(position),
            _ => Err(Error::refused(
                &self.file,
                format!("two columns are called {name:?}; rename one"),
            )),
        }
    }

    /// The column names in lower case: none until a header is taken.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The rows below the header.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|(line, cells)| Row {
            table: self,
            line: *line as usize,
            cells: cells.start as usize..cells.end as usize,
        })
    }
}

/// A quote left open in a comment would make one cell of all the rows below.
fn without_stray_quotes(text: &str) -> Cow<'_, str> {
    let is_open = |line: &str| line.starts_with('#') && line.matches('"').count() % 2 == 1;
    if !text.lines().any(is_open) {
        return text.into();
    }
    let mend = |line| {
        if is_open(line) {
            line.replace('"', "").into()
        } else {
            Cow::from(line)
        }
    };
    text.split_inclusive('\n')
        .map(mend)
        .collect::<String>()
        .into()
}

pub(crate) fn names_all(row: &[String], columns: &[&str]) -> bool {
    columns
        .iter()
        .all(|name| row.iter().any(|cell| cell == name))
}

impl<'a> Row<'a> {
    /// The text in a column: empty if the row is shorter.
    pub fn cell(&self, column: usize) -> &'a str {
        let Table {
            text, cell_ends, ..
        } = self.table;
        match self.cells.clone().nth(column) {
            Some(cell) => &text[cell_ends[cell] as usize..cell_ends[cell + 1] as usize],
            None => "",
        }
    }

    /// The cells, up to the last that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = &'a str> + '_ {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, problem: impl ToString) -> Error {
        Error::malformed(&self.table.file, self.line, problem)
    }
}
