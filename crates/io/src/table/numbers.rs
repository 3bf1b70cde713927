use super::{Row, Table};
use crate::Result;
use crate::dates::Date;
use crate::message::quote;

impl Table {
    /// A column as finite numbers, with decimal points or, if the column shows it, decimal commas.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        self.check_commas(column)?;
        self.rows().map(|row| self.number(&row, column)).collect()
    }

    /// As [`numbers`](Self::numbers), but a cell may be blank or say that its value is missing.
    pub(crate) fn optional_numbers(&self, column: usize) -> Result<Vec<Option<f64>>> {
        self.check_commas(column)?;
        let number = |row: Row<'_>| match self.number(&row, column) {
            Err(_) if Date::is_missing(row.cell(column)) => Ok(None),
            number => number.map(Some),
        };
        self.rows().map(number).collect()
    }

    fn number(&self, row: &Row<'_>, column: usize) -> Result<f64> {
        let name = self.header.get(column).map_or("value", String::as_str);
        let cell = row.cell(column);
        let number = cell.parse().or_else(|_| cell.replace(',', ".").parse());
        let finite = number.ok().filter(|number: &f64| number.is_finite());
        finite.ok_or_else(|| row.error(format!("the {name} {} is not a number", quote(cell))))
    }

    /// Passes if the commas in a column's numbers can only be decimal marks.
    pub(crate) fn check_commas(&self, column: usize) -> Result<()> {
        let with_comma = self.rows().filter(|row| row.cell(column).contains(','));
        let Some(doubtful) = with_comma
            .clone()
            .find(|row| could_be_thousands(row.cell(column)))
        else {
            return Ok(());
        };
        let is_decimal =
            |cell: &str| !could_be_thousands(cell) && cell.replace(',', ".").parse::<f64>().is_ok();
        if with_comma.clone().any(|row| is_decimal(row.cell(column))) {
            return Ok(());
        }
        Err(doubtful.error(format!(
            "the comma in {} could mark decimals or thousands; write numbers as 1234.5",
            quote(doubtful.cell(column))
        )))
    }
}

fn could_be_thousands(cell: &str) -> bool {
    let Some((first, rest)) = cell.trim_start_matches('-').split_once(',') else {
        return false;
    };
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let leads = (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0');
    leads && rest.len() == 3 && digits(rest)
}
