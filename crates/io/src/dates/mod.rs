//! Sampling dates: reading them from text, labels and tables, and turning ages back into dates.

mod agreement;
mod calendar;
mod claim;
mod date;
mod evidence;
mod labels;
mod sequences;
mod table;
mod time;
mod timing;

pub use calendar::{Calendar, TimeUnit};
pub(crate) use claim::RUN_FIRST;
pub(crate) use date::printed_digits;
pub use date::{Date, DateOrder};
pub(crate) use evidence::Evidence;
pub use labels::{Certainty, LabelField};
pub(crate) use sequences::date_sequences;
pub use table::DateTable;
pub use time::Time;
pub(crate) use timing::Timing;

use crate::message::quote;

/// A later year is a date that has lost its hyphens, such as 201606.
pub(crate) const LAST_YEAR: f64 = 9999.0;

/// How the text of a date is to be understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// Calendar dates and decimal years, with this order for dates such as 01/02/2020.
    Calendar(DateOrder),
    /// Ages before present.
    Age,
}

/// One way to read the dates of a list of tips.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// How the text was understood.
    pub notation: Notation,
    /// The date of each tip that has one. Ages are negated, so that later is always greater.
    pub dates: Vec<Option<Date>>,
}

impl Reading {
    /// Every different way to read the texts in these notations.
    ///
    /// If there is none, the error is the position of the text at fault, and what is wrong with it.
    pub fn all(
        texts: &[Option<&str>],
        notations: &[Notation],
    ) -> Result<Vec<Self>, (usize, String)> {
        let mut readings: Vec<Self> = Vec::new();
        let mut furthest = 0;
        for &notation in notations {
            let parse = |(position, text): (usize, &Option<&str>)| match text {
                Some(text) => Date::parse(text, notation).map(Some).ok_or(position),
                None => Ok(None),
            };
            match texts.iter().enumerate().map(parse).collect() {
                Ok(dates) if readings.iter().any(|known| known.dates == dates) => {}
                Ok(dates) => readings.push(Self { notation, dates }),
                Err(position) => furthest = furthest.max(position),
            }
        }
        if !readings.is_empty() {
            return Ok(readings);
        }
        let text = texts.get(furthest).copied().flatten().unwrap_or_default();
        let reads_alone = |&notation: &Notation| Date::parse(text, notation).is_some();
        let problem = match notations {
            [Notation::Age] => "is not a number, as an age must be",
            _ if notations.iter().any(reads_alone) => {
                "is not written in the same order or form as the other dates"
            }
            _ => "is not a possible date (write 2016-06-20, 2016-06, 2016 or 2016.47)",
        };
        Err((furthest, format!("{} {problem}", quote(text))))
    }
}

impl Notation {
    /// The calendar notations that an order, or the lack of one, allows.
    pub fn calendars(order: Option<DateOrder>) -> Vec<Self> {
        let both = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
        let orders = order.map_or(both, |order| vec![order]);
        orders.into_iter().map(Self::Calendar).collect()
    }
}
