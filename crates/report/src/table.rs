//! Tables of text, for a page or a terminal.

use std::fmt;

/// A header and rows of text. It displays as aligned columns, and can be put on a [`Page`](crate::Page).
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these column names and no rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row, cut or padded to the width of the header.
    #[must_use]
    pub fn row(mut self, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut row: Vec<String> = cells.into_iter().map(Into::into).collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
        self
    }

    /// Adds several rows.
    #[must_use]
    pub fn rows(
        self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// For each column, whether it holds only numbers, and so is aligned right.
    pub(crate) fn numeric(&self) -> Vec<bool> {
        let is_number = |cell: &str| {
            cell.is_empty()
                || cell
                    .replace([',', '%', '<', '>', ' '], "")
                    .parse::<f64>()
                    .is_ok()
        };
        (0..self.header.len())
            .map(|column| self.rows.iter().all(|row| is_number(&row[column])))
            .collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || [&self.header].into_iter().chain(&self.rows);
        let width = |column: usize| {
            lines()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let columns: Vec<(usize, bool)> = (0..self.header.len())
            .map(width)
            .zip(self.numeric())
            .collect();
        let pad = |(cell, &(width, numeric)): (&String, _)| match numeric {
            true => format!("{cell:>width$}"),
            false => format!("{cell:<width$}"),
        };
        let lines: Vec<String> = lines()
            .map(|line| {
                line.iter()
                    .zip(&columns)
                    .map(pad)
                    .collect::<Vec<_>>()
                    .join("  ")
                    .trim_end()
                    .to_owned()
            })
            .collect();
        f.write_str(&lines.join("\n"))
    }
}
