//! Ages as people name them.

use serde::{Deserialize, Serialize};
use skyshoe_io::{Calendar, Time, TimeOrigin, TimeUnit};
use skyshoe_report::{TimeAxis, significant};

use crate::Result;

/// What is known of the unit of ages and of the moment that is age 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timescale {
    /// The dates of ages.
    pub calendar: Option<Calendar>,
    /// The unit of ages, and so of Ne.
    pub unit: Option<TimeUnit>,
    /// How long before the present the youngest sample was taken.
    pub youngest_age: Option<f64>,
}

impl Timescale {
    /// The unit's name, or `tree units`.
    pub fn unit_name(&self) -> String {
        self.unit
            .as_ref()
            .map_or("tree units".into(), TimeUnit::to_string)
    }

    /// The age that a time, which may be a date, stands for in a genealogy of this height.
    pub(crate) fn age(&self, time: &Time, root_height: f64) -> Result<f64> {
        Ok(time.age(self.origin(), root_height)?)
    }

    pub(crate) fn origin(&self) -> TimeOrigin<'_> {
        TimeOrigin {
            calendar: self.calendar.as_ref(),
            youngest_age: self.youngest_age,
            date_order: None,
        }
    }

    /// The most telling axis: dates, time before present, or time before the last sample.
    pub fn axis(&self) -> TimeAxis {
        let unit = self.unit_name();
        match (&self.calendar, self.youngest_age) {
            (Some(calendar), _) => {
                let units_per_year = calendar.age(calendar.last_date() - 400.0) / 400.0;
                TimeAxis::calendar_in(calendar.last_date(), unit, units_per_year)
            }
            (None, Some(youngest)) => TimeAxis::before_present(youngest).unit(unit),
            (None, None) => TimeAxis::ages().unit(unit),
        }
    }

    /// An age in words, such as `2016-03-31`, `1907` or `12.5 days before the last sample`.
    ///
    /// A date is given no more finely than suits `resolution`, a length of time.
    pub fn describe(&self, age: f64, resolution: f64) -> String {
        let unit = self.unit_name();
        let Some(calendar) = &self.calendar else {
            return match self.youngest_age {
                Some(youngest) => format!("{} {unit} before present", significant(youngest + age)),
                None => format!("{} {unit} before the last sample", significant(age)),
            };
        };
        let year = calendar.decimal_year(age);
        match (
            calendar.iso_date(age),
            year - calendar.decimal_year(age + resolution),
        ) {
            (Some(day), ..0.08) => day,
            (Some(day), ..0.8) => day[.."yyyy-mm".len()].to_owned(),
            _ if year >= 1000.0 => year.floor().to_string(),
            _ => format!("the year {}", year.floor()),
        }
    }

    /// One timescale for several, with the age on it of each one's age 0.
    ///
    /// Unless all have dates, or all have ages before present, each counts from its own last sample.
    pub(crate) fn common(scales: &[&Self]) -> (Self, Vec<f64>) {
        let unit = scales.first().and_then(|first| first.unit.clone());
        let unit = unit.filter(|unit| scales.iter().all(|scale| scale.unit.as_ref() == Some(unit)));
        let mut common = Self {
            unit,
            ..Self::default()
        };
        let calendars: Option<Vec<&Calendar>> =
            scales.iter().map(|scale| scale.calendar.as_ref()).collect();
        let youngest: Option<Vec<f64>> = scales.iter().map(|scale| scale.youngest_age).collect();
        let offsets = if let Some(calendars) = calendars {
            let latest = calendars
                .iter()
                .max_by(|a, b| a.last_date().total_cmp(&b.last_date()));
            common.calendar = latest.map(|&latest| latest.clone());
            let offset = |own: &&Calendar| latest.map_or(0.0, |latest| latest.age(own.last_date()));
            calendars.iter().map(offset).collect()
        } else if let Some(ages) = youngest {
            let least = ages.iter().copied().fold(f64::INFINITY, f64::min);
            common.youngest_age = Some(least);
            ages.iter().map(|age| age - least).collect()
        } else {
            vec![0.0; scales.len()]
        };
        (common, offsets)
    }
}
