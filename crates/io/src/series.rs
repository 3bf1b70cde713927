//! Tables of dated values, such as covariates.

use crate::dates::{Date, LAST_YEAR, Notation, Reading};
use crate::message::quote;
use crate::{Calendar, DateOrder, Error, Result, Row, Source, Table};

const DATE_COLUMNS: [&str; 5] = ["date", "dates", "year", "month", "numdate"];
const AGE_COLUMNS: [&str; 4] = ["age", "ages", "time", "bp"];

/// One column of a dated table.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// The column's name, in lower case.
    pub name: String,
    /// Each value that is not missing, after its age.
    pub points: Vec<(f64, f64)>,
}

/// How to turn a table's times into ages before the youngest sample.
#[derive(Debug, Clone, Copy, Default)]
pub struct TimeOrigin<'a> {
    /// The dates of ages, without which a table of dates cannot be used.
    pub calendar: Option<&'a Calendar>,
    /// The youngest sample's age before present, if the table's ages count from the present too.
    pub youngest_age: Option<f64>,
    /// How to read dates such as 01/02/2020.
    pub date_order: Option<DateOrder>,
}

/// Reads a table with a `date` or an `age` column, and a column of numbers for each series.
///
/// ```
/// use skyshoe_io::{Source, TimeOrigin, read_series};
///
/// let mut table = Source::from_bytes("rain.csv", "age,rain\n0,3.5\n1,NA\n2,4\n");
/// let series = read_series(&mut table, TimeOrigin::default())?;
/// assert_eq!(series[0].points, [(0.0, 3.5), (2.0, 4.0)]);
/// # Ok::<(), skyshoe_io::Error>(())
/// ```
pub fn read_series(source: &mut Source, origin: TimeOrigin<'_>) -> Result<Vec<Series>> {
    let mut table = Table::read(source)?.without_comments();
    let is_time = |name: &String| {
        DATE_COLUMNS
            .iter()
            .chain(&AGE_COLUMNS)
            .any(|known| known == name)
    };
    // A title can hold such a word too, so the header is the last row that does.
    let Some(header) = table
        .top_rows()
        .filter(|row| row.iter().any(is_time))
        .last()
    else {
        return Err(Error::refused(
            table.file(),
            "no column is called \"date\" or \"age\"; name the column of times so",
        ));
    };
    table.take_header(|row| row == header)?;
    table.refuse_shifted_cells()?;
    let (times, others): (Vec<usize>, Vec<usize>) =
        (0..header.len()).partition(|&column| is_time(&header[column]));
    let [time] = times[..] else {
        return Err(Error::refused(
            table.file(),
            "several columns hold times; keep one, called \"date\" or \"age\"",
        ));
    };
    let ages = if holds_ages(&table, time) {
        let ages = table.numbers(time)?.into_iter();
        ages.map(|age| age - origin.youngest_age.unwrap_or(0.0))
            .collect()
    } else {
        ages_of_dates(&table, time, origin)?
    };

    let series = |column: usize| {
        let is_words = |row: Row<'_>| {
            !row.cell(column)
                .contains(|letter: char| letter.is_ascii_digit())
        };
        if table.rows().len() > 1 && table.rows().all(is_words) {
            let reason = format!(
                "the column {} has no numbers, but every column beside the times is a series; remove it, or code it as numbers",
                quote(&header[column])
            );
            return Err(Error::refused(table.file(), reason));
        }
        let values = table.optional_numbers(column)?.into_iter().zip(&ages);
        Ok(Series {
            name: header[column].clone(),
            points: values
                .filter_map(|(value, &age)| Some((age, value?)))
                .collect(),
        })
    };
    // R and pandas write the rows' numbers in a column without a name.
    let named = others
        .into_iter()
        .filter(|&column| !header[column].is_empty());
    let all: Vec<Series> = named.map(series).collect::<Result<_>>()?;
    if all.is_empty() {
        return Err(Error::refused(
            table.file(),
            "there is no column of values beside the times; add one, with a name",
        ));
    }
    Ok(all)
}

/// A column called `time` holds ages, unless all its cells are dates of the last centuries.
fn holds_ages(table: &Table, column: usize) -> bool {
    let is_recent = |cell| {
        let mut dates = Notation::calendars(None)
            .into_iter()
            .filter_map(|notation| Date::parse(cell, notation));
        dates.any(|date| (1800.0..2200.0).contains(&date.value))
    };
    match table.header()[column].as_str() {
        "time" => !table.rows().all(|row| is_recent(row.cell(column))),
        name => AGE_COLUMNS.contains(&name),
    }
}

fn ages_of_dates(table: &Table, column: usize, origin: TimeOrigin<'_>) -> Result<Vec<f64>> {
    let Some(calendar) = origin.calendar else {
        let reason = "it has dates, but the input has no calendar; add --last-date or --dates, or give an \"age\" column";
        return Err(Error::refused(table.file(), reason));
    };
    table.check_commas(column)?;
    let rows: Vec<_> = table.rows().collect();
    let texts: Vec<_> = rows.iter().map(|row| Some(row.cell(column))).collect();
    let readings = Reading::all(&texts, &Notation::calendars(origin.date_order))
        .map_err(|(row, problem)| rows[row].error(problem))?;
    let is_absurd = |date: &Option<Date>| date.is_some_and(|date| date.value > LAST_YEAR);
    if let Some(row) = readings[0].dates.iter().position(is_absurd) {
        let date = quote(rows[row].cell(column));
        return Err(rows[row].error(format!(
            "{date} is not a date; write 2016-06-20, 2016-06, 2016 or 2016.47"
        )));
    }
    // A number without a fraction is a whole year, unless it stands among decimal years.
    let number = |text: &str| text.replace(',', ".").parse::<f64>().ok();
    let mut numbers = texts.iter().flatten().filter_map(|text| number(text));
    let are_decimal = numbers.any(|year| year.fract() != 0.0);
    let age = |(date, row): (&Date, &Row<'_>)| {
        let is_year = !are_decimal && number(row.cell(column)) == Some(date.value);
        calendar.age(date.value + if is_year { 0.5 } else { 0.0 })
    };
    match &readings[..] {
        [reading] => Ok(reading.dates.iter().flatten().zip(&rows).map(age).collect()),
        _ => {
            let row = (0..rows.len())
                .find(|&row| readings[0].dates[row] != readings[1].dates[row])
                .unwrap_or(0);
            let date = quote(rows[row].cell(column));
            Err(rows[row].error(format!(
                "{date} could have the day or the month first; give --date-order"
            )))
        }
    }
}
