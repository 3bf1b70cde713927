use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use jiff::civil;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The unit of a tree's branch lengths, and so of ages and of Ne.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum TimeUnit {
    /// Calendar years, of 365 or 366 days.
    Years,
    /// Twelfths of a year.
    Months,
    /// Seven days.
    Weeks,
    /// Days.
    Days,
    /// A unit with no place in the calendar, such as generations. It is the user's own text.
    Other(String),
}

impl TimeUnit {
    /// The units that dates can reveal, the most usual first.
    pub(super) const CALENDAR: [Self; 4] = [Self::Years, Self::Days, Self::Months, Self::Weeks];

    /// The decimal year that lies `age` of these units before `year`.
    pub(super) fn before(&self, year: f64, age: f64) -> f64 {
        match self {
            Self::Months => year - age / 12.0,
            Self::Weeks => year_of_day(day_of_year(year) - 7.0 * age),
            Self::Days => year_of_day(day_of_year(year) - age),
            Self::Years | Self::Other(_) => year - age,
        }
    }

    /// How many of these units lie between two decimal years.
    fn between(&self, earlier: f64, later: f64) -> f64 {
        match self {
            Self::Months => 12.0 * (later - earlier),
            Self::Weeks => (day_of_year(later) - day_of_year(earlier)) / 7.0,
            Self::Days => day_of_year(later) - day_of_year(earlier),
            Self::Years | Self::Other(_) => later - earlier,
        }
    }
}

/// Gregorian days from the start of year 0 to the start of a whole year. Unlike a civil date, this
/// has no limit: trees reach back millions of years.
fn new_year(year: f64) -> f64 {
    let leaps = |period: f64| (year / period).ceil();
    365.0 * year + leaps(4.0) - leaps(100.0) + leaps(400.0)
}

fn day_of_year(year: f64) -> f64 {
    let (start, end) = (new_year(year.floor()), new_year(year.floor() + 1.0));
    start + (year - year.floor()) * (end - start)
}

fn year_of_day(day: f64) -> f64 {
    let guess = (day / 365.2425).floor();
    let year = guess - f64::from(day < new_year(guess)) + f64::from(day >= new_year(guess + 1.0));
    year + (day - new_year(year)) / (new_year(year + 1.0) - new_year(year))
}

impl From<String> for TimeUnit {
    fn from(name: String) -> Self {
        match name.trim().to_lowercase().trim_end_matches('s') {
            "year" | "yr" | "y" => Self::Years,
            "month" => Self::Months,
            "week" => Self::Weeks,
            "day" | "d" => Self::Days,
            _ => Self::Other(name),
        }
    }
}

impl From<TimeUnit> for String {
    fn from(unit: TimeUnit) -> Self {
        unit.to_string()
    }
}

impl FromStr for TimeUnit {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(name.to_owned().into())
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Years => "years",
            Self::Months => "months",
            Self::Weeks => "weeks",
            Self::Days => "days",
            Self::Other(name) => name,
        })
    }
}

/// Converts between ages and dates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    last_date: f64,
    unit: TimeUnit,
}

impl Calendar {
    /// A calendar whose age 0 is the decimal year `last_date`, with ages in `unit`.
    pub fn new(last_date: f64, unit: TimeUnit) -> Result<Self> {
        match unit {
            TimeUnit::Other(name) => Err(Error::Option(format!(
                "dates need times in years, months, weeks or days, not {name:?}; convert them with --time-scale"
            ))),
            _ if !last_date.is_finite() => Err(Error::Option(format!("{last_date} is not a date"))),
            _ => Ok(Self { last_date, unit }),
        }
    }

    /// The decimal year of age 0.
    pub fn last_date(&self) -> f64 {
        self.last_date
    }

    /// The unit of ages.
    pub fn unit(&self) -> &TimeUnit {
        &self.unit
    }

    /// The decimal year of an age.
    pub fn decimal_year(&self, age: f64) -> f64 {
        match age.is_finite() {
            true => self.unit.before(self.last_date, age),
            false => -age,
        }
    }

    /// The age of a decimal year: negative if it is after the last date.
    pub fn age(&self, decimal_year: f64) -> f64 {
        self.unit.between(decimal_year, self.last_date)
    }

    /// The day of an age, as `2016-03-31`. There is none outside the years 1 to 9999.
    pub fn iso_date(&self, age: f64) -> Option<String> {
        // A tenth of a second keeps a computed midnight from falling on the day before.
        let year = self.decimal_year(age) + 3e-9;
        if !(1.0..10_000.0).contains(&year) {
            return None;
        }
        let first = civil::Date::new(year as i16, 1, 1).ok()?;
        let day = (year.fract() * f64::from(first.days_in_year())) as i16 + 1;
        Some(first.with().day_of_year(day).build().ok()?.to_string())
    }

    /// The same calendar, with its age 0 at what is now `age`.
    pub(super) fn starting_at(self, age: f64) -> Self {
        Self {
            last_date: self.decimal_year(age),
            ..self
        }
    }
}
