use std::collections::HashMap;

use super::{Date, DateOrder, Notation, Reading};
use crate::message::quote;
use crate::names::{NameIndex, repeated};
use crate::{Error, Result, Row, Source, Table, list_names};

/// Rows examined to find the column of names.
const SAMPLE: usize = 100_000;
/// Words that make a column the dates, the most telling first.
const DATE_WORDS: [&str; 10] = [
    "date", "dates", "numdate", "age", "ages", "bp", "height", "year", "time", "times",
];
const AGE_WORDS: [&str; 4] = ["age", "ages", "bp", "height"];
const ABOUT_SAMPLING: [&str; 6] = ["collect", "sampl", "isolat", "tip", "num", "decimal"];
/// Metadata also date the host and the record.
const ABOUT_OTHER_THINGS: [&str; 9] = [
    "birth", "patient", "host", "submi", "releas", "publi", "update", "receiv", "modif",
];

/// A table of names and dates.
///
/// The names are in whichever column matches the tips best. The dates are under a header such as
/// `date`, `collection_date` or `age`; a table of two columns needs no header.
#[derive(Debug)]
pub struct DateTable {
    table: Table,
    dates: Option<usize>,
}

impl DateTable {
    /// Reads the table and finds its dates.
    pub fn read(source: &mut Source) -> Result<Self> {
        let mut table = Table::read(source)?;
        // Titles may mention dates too, so a row that stands directly above data is preferred.
        let has_value = |row: &Vec<String>| row.iter().any(|cell| is_value(cell));
        let top: Vec<Vec<String>> = table.top_rows().collect();
        let widest = top.iter().filter(|row| has_value(row)).map(Vec::len).max();
        let names_dates = |row: &Vec<String>| {
            let is_data = has_value(row) || row.iter().any(|cell| is_gap(cell));
            let fits = row.len() == 2 || (row.len() > 2 && widest != Some(2));
            fits && !is_data && row.iter().any(|cell| date_word(cell).is_some())
        };
        let above_data =
            (top.array_windows()).find(|[row, next]| names_dates(row) && has_value(next));
        let header = above_data.map(|[row, _]| row);
        if let Some(header) = header.or_else(|| top.iter().find(|row| names_dates(row))) {
            table.take_header(|row| row == header)?;
        }
        let dates = date_column(&table)?;
        Ok(Self { table, dates })
    }

    /// The name of the file.
    fn file(&self) -> &str {
        self.table.file()
    }

    /// Where the dates are, for messages.
    pub fn place(&self) -> String {
        match self.dates {
            Some(column) => format!(
                "column {} of {}",
                quote(&self.table.header()[column]),
                self.file()
            ),
            None => self.file().to_owned(),
        }
    }

    /// Each way to read the dates of these tips. Names that are unmatched or repeated are reported.
    ///
    /// There are several if days and months could be swapped, or numbers could be years or ages.
    pub fn readings(
        &self,
        tips: &[&str],
        order: Option<DateOrder>,
        notices: &mut Vec<String>,
    ) -> Result<Vec<Reading>> {
        let index = NameIndex::new(tips);
        let names = self.name_column(&index, tips)?;
        let matched: Vec<(&str, Row<'_>)> = (self.table.rows())
            .filter_map(|row| Some((index.find(row.cell(names))?, row)))
            .collect();
        let dates = match self.dates {
            Some(column) => column,
            None => self.only_other_column(names, &matched)?,
        };
        self.table.check_commas(dates)?;
        self.check_repeats(&matched, dates, notices)?;
        let rows: HashMap<&str, Row<'_>> = matched.into_iter().collect();
        let text = |tip| Some(rows.get(tip)?.cell(dates)).filter(|text| !Date::is_missing(text));
        let texts: Vec<Option<&str>> = tips.iter().map(text).collect();
        if texts.iter().all(Option::is_none) {
            return Err(Error::refused(self.file(), "none of the tips has a date"));
        }

        let undated = tips.iter().zip(&texts).filter(|(_, text)| text.is_none());
        let strangers = self.table.rows().filter(|row| {
            index.find(row.cell(names)).is_none()
                && (self.dates.is_some() || is_value(row.cell(dates)))
        });
        let undated = list_names(undated.map(|(tip, _)| tip));
        let strangers = list_names(strangers.map(|row| row.cell(names)));
        for (what, names) in [
            ("no date for the tips", undated),
            ("names that match no tip:", strangers),
        ] {
            if !names.is_empty() {
                notices.push(format!("{} has {what} {names}", self.file()));
            }
        }
        Reading::all(&texts, &self.notations(order))
            .map_err(|(tip, problem)| rows[tips[tip]].error(problem))
    }

    fn notations(&self, order: Option<DateOrder>) -> Vec<Notation> {
        let header = self.dates.map_or("", |column| &self.table.header()[column]);
        if words(header).any(|word| AGE_WORDS.contains(&word)) {
            return vec![Notation::Age];
        }
        let mut notations = Notation::calendars(order);
        notations.push(Notation::Age);
        notations
    }

    fn name_column(&self, index: &NameIndex<'_>, tips: &[&str]) -> Result<usize> {
        let mut matches: Vec<usize> = Vec::new();
        let stride = self.table.rows().len().div_ceil(SAMPLE).max(1);
        for row in self.table.rows().step_by(stride) {
            for (column, cell) in row.cells().enumerate() {
                matches.resize(matches.len().max(column + 1), 0);
                let is_name = Some(column) != self.dates && index.find(cell).is_some();
                matches[column] += usize::from(is_name && !cell.is_empty());
            }
        }
        let best = (0..matches.len()).rev().max_by_key(|&at| matches[at]);
        best.filter(|&column| matches[column] > 0).ok_or_else(|| {
            let firsts = list_names(self.table.rows().map(|row| row.cell(0)));
            let reason = format!(
                "no column holds the names of the tips, which are {}; the rows begin with {}",
                list_names(tips),
                if firsts.is_empty() {
                    "nothing"
                } else {
                    &firsts
                }
            );
            Error::refused(self.file(), reason)
        })
    }

    fn only_other_column(&self, names: usize, matched: &[(&str, Row<'_>)]) -> Result<usize> {
        match matched.iter().map(|(_, row)| row.cells().count()).max() {
            Some(2) => Ok(1 - names),
            _ => Err(self.table.lacks(&["date"])),
        }
    }

    fn check_repeats(
        &self,
        matched: &[(&str, Row<'_>)],
        dates: usize,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        let twice = repeated(matched.iter().map(|(tip, _)| *tip));
        if twice.is_empty() {
            return Ok(());
        }
        let mut first = HashMap::new();
        for (tip, row) in matched {
            let (known, date) = (
                *first.entry(tip).or_insert(row.cell(dates)),
                row.cell(dates),
            );
            if known != date {
                return Err(row.error(format!(
                    "{} has two dates, {} and {}; keep one row for each of {}",
                    quote(tip),
                    quote(known),
                    quote(date),
                    list_names(twice)
                )));
            }
        }
        let (file, twice) = (self.file(), list_names(twice));
        notices.push(format!("{file} repeats, with the same date, {twice}"));
        Ok(())
    }
}

fn words(header: &str) -> impl Iterator<Item = &str> {
    let words = header.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

/// How well a header names sampling dates: the less the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// In metadata, `age` is the patient's, so any column of dates comes before it.
    is_age: bool,
    /// It is more than a word for a date, and does not mention sampling.
    is_doubtful: bool,
    word: usize,
    is_qualified: bool,
}

/// The place in [`DATE_WORDS`] of a header's most telling word.
fn date_word(header: &str) -> Option<usize> {
    let position = |word| DATE_WORDS.iter().position(|&known| known == word);
    let is_date =
        header.ends_with("date") || ["collected", "sampled", "isolated"].contains(&header);
    (words(header).filter_map(position).min()).or(is_date.then_some(0))
}

fn rank(header: &str) -> Option<Rank> {
    let mentions = |parts: &[&str]| parts.iter().any(|part| header.contains(part));
    let word = date_word(header)?;
    let is_qualified = !DATE_WORDS.contains(&header);
    let is_doubtful = is_qualified && !mentions(&ABOUT_SAMPLING);
    (!mentions(&ABOUT_OTHER_THINGS)).then_some(Rank {
        is_age: AGE_WORDS.contains(&DATE_WORDS[word]),
        is_doubtful,
        word,
        is_qualified,
    })
}

fn date_column(table: &Table) -> Result<Option<usize>> {
    let ranks: Vec<_> = table.header().iter().map(|name| rank(name)).collect();
    let Some(&best) = ranks.iter().flatten().min() else {
        let others = list_names(
            table
                .header()
                .iter()
                .filter(|name| date_word(name).is_some()),
        );
        if others.is_empty() {
            return Ok(None);
        }
        let reason = format!(
            "the columns {others} are not named as sampling dates; add those, in a column called \"date\""
        );
        return Err(Error::refused(table.file(), reason));
    };
    // Beside a bare `year`, an `age` may be the patient's, or else the year may be the excavation's.
    let is_vague = !best.is_age && !best.is_qualified && !DATE_WORDS[best.word].contains("date");
    let is_rival = |rank: Rank| rank == best || (is_vague && rank.is_age);
    let tied: Vec<usize> = (0..ranks.len())
        .filter(|&at| ranks[at].is_some_and(is_rival))
        .collect();
    match tied[..] {
        [column] => Ok(Some(column)),
        _ => Err(Error::refused(
            table.file(),
            format!(
                "the dates could be in any of the columns {}; call only the right one \"date\", or remove the others",
                list_names(tied.iter().map(|&at| &table.header()[at]))
            ),
        )),
    }
}

fn is_value(cell: &str) -> bool {
    let notations = Notation::calendars(None);
    notations.iter().any(|&n| Date::parse(cell, n).is_some())
}

fn is_gap(cell: &str) -> bool {
    !cell.is_empty() && Date::is_missing(cell)
}
