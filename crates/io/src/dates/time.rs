use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Notation, Reading, TimeUnit};
use crate::{Error, Result, TimeOrigin};

/// The years that a bare number may stand for, however far they lie from the tree.
const MODERN: std::ops::Range<f64> = 1500.0..2200.0;

/// The value of an option that takes a time: an age such as `2.5`, or a date such as `2015-03-01`,
/// `2015-03` or `2015.2CE`, or a time before present such as `1200BP`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Time {
    value: f64,
    /// The text, if it can only be a date or a time before present.
    date: Option<String>,
}

impl Time {
    /// The age that this time stands for, in a genealogy whose root has this height.
    ///
    /// A bare number is an age, unless there is a calendar and it makes sense only as a year: over
    /// twice the root's height, and either a modern year or within that height of the root's date.
    /// One that is both an age and a year within a tree of days, weeks or months is refused.
    pub fn age(&self, origin: TimeOrigin<'_>, root_height: f64) -> Result<f64> {
        if self.is_before_present() {
            let age = origin.youngest_age.map(|youngest| self.value - youngest);
            return age.ok_or_else(|| Error::Option(format!(
                "{self} is a time before present, but the input has no such ages; give an age before the last sample, or a date"
            )));
        }
        let Some(calendar) = origin.calendar else {
            return match self.date {
                None => Ok(self.value),
                Some(_) => Err(Error::Option(format!(
                    "{self} is a date, but the input has no calendar; give an age, or add --last-date or --dates"
                ))),
            };
        };
        let far = 2.0 * root_height;
        let years = calendar.decimal_year(far)..=calendar.last_date() + 1.0;
        let (is_near, is_modern) = (years.contains(&self.value), MODERN.contains(&self.value));
        if self.date.is_some() || (self.value > far && (is_near || is_modern)) {
            return Ok(calendar.age(self.value));
        }
        match calendar.iso_date(self.value) {
            Some(day) if is_near && is_modern && *calendar.unit() != TimeUnit::Years => {
                Err(Error::Option(format!(
                    "{self} could be a year, or an age in {}; write {self}CE for the year, or {day} for the age",
                    calendar.unit()
                )))
            }
            _ => Ok(self.value),
        }
    }

    pub(crate) fn is_before_present(&self) -> bool {
        self.date.as_ref().is_some_and(|text| text.ends_with("BP"))
    }

    /// The decimal year, for an option that can only be a date.
    pub fn decimal_year(&self) -> f64 {
        self.value
    }
}

impl From<f64> for Time {
    fn from(value: f64) -> Self {
        Self { value, date: None }
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let number = |text: &str| text.trim().parse().ok().filter(|x: &f64| x.is_finite());
        if let Some(value) = number(text).filter(|_| !is_compact_day(text)) {
            return Ok(value.into());
        }
        let value = match ["CE", "BP"]
            .iter()
            .find_map(|era| number(text.strip_suffix(era)?))
        {
            Some(year) => year,
            None if text.contains(',') => {
                let problem = format!("write {text:?} without a comma, as in 1234.5 or 2016-06-20");
                return Err(Error::Option(problem));
            }
            None => only_date(text)?,
        };
        let date = Some(text.to_owned());
        Ok(Self { value, date })
    }
}

/// Whether a number is written as 20160620 is. No one knows an age of 20 million to the year.
fn is_compact_day(text: &str) -> bool {
    let day = jiff::civil::Date::strptime("%Y%m%d", text);
    text.len() == 8 && day.is_ok_and(|day| MODERN.contains(&f64::from(day.year())))
}

fn only_date(text: &str) -> Result<f64> {
    let readings = Reading::all(&[Some(text)], &Notation::calendars(None));
    let readings = readings.map_err(|(_, problem)| Error::Option(problem))?;
    match (readings.len(), readings[0].dates[0]) {
        (1, Some(date)) => Ok(date.value),
        _ => Err(Error::Option(format!(
            "{text:?} could have the day or the month first; write it as year-month-day"
        ))),
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.date {
            Some(text) => formatter.write_str(text),
            None => self.value.fmt(formatter),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, or a date such as \"2016-06-20\"")]
enum Written {
    Number(f64),
    Text(String),
    /// An unquoted TOML date reaches serde as a map with one entry.
    Native(BTreeMap<String, String>),
}

impl TryFrom<Written> for Time {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        match written {
            Written::Number(value) => value.to_string().parse(),
            Written::Text(text) => text.parse(),
            Written::Native(map) => map.into_values().collect::<String>().parse(),
        }
    }
}

impl From<Time> for Written {
    fn from(time: Time) -> Self {
        time.date.map_or(Self::Number(time.value), Self::Text)
    }
}
