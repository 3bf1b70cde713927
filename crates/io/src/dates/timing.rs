use super::{Calendar, LAST_YEAR, TimeUnit};
use crate::{Error, Options, Result};

/// All that is known about a genealogy's time axis.
#[derive(Debug, Clone, Default)]
pub(crate) struct Timing {
    pub(crate) calendar: Option<Calendar>,
    pub(crate) unit: Option<TimeUnit>,
    /// The age before present of age 0.
    pub(crate) youngest_age: Option<f64>,
    /// The youngest tip's date as written, where the dates give no calendar.
    pub(crate) bare_date: Option<f64>,
    /// Dates showed that the branch lengths are times.
    pub(crate) confirmed: bool,
}

impl Timing {
    /// The axis of an event table whose youngest sample has the time `youngest`.
    pub(crate) fn of_events(
        youngest: f64,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let timing = Self {
            youngest_age: (youngest > 0.0).then_some(youngest),
            ..Self::default()
        };

        timing.with_options(options, notices)
    }

    /// Adds what the user said, which comes before what the file suggests.
    pub(crate) fn with_options(
        mut self,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        self.unit = options.time_unit.clone().or(self.unit);
        let Some(last_date) = &options.last_date else {
            return Ok(self);
        };
        if last_date.decimal_year() > LAST_YEAR {
            let problem = format!(
                "--last-date {last_date} is not a date; write 2016-06-20, 2016-06 or 2016.47"
            );
            return Err(Error::Option(problem));
        }
        let unit = self.unit.get_or_insert_with(|| {
            notices
                .push("with --last-date, times are years unless --time-unit says otherwise".into());
            TimeUnit::Years
        });
        let calendar = Calendar::new(last_date.decimal_year(), unit.clone())?;
        let apart = |found: &Calendar| (found.last_date() - calendar.last_date()).abs() > 0.01;
        if let Some(found) = self.calendar.filter(apart) {
            notices.push(format!(
                "--last-date {last_date} is used, although the dates in the input put the youngest sample at {:.3}",
                found.last_date()
            ));
        }
        self.calendar = Some(calendar);
        Ok(self)
    }

    /// As [`with_options`](Self::with_options), where the last date is that of a dropped tip of this age.
    pub(crate) fn with_options_at(
        self,
        age: f64,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        if age == 0.0 || options.last_date.is_none() {
            return self.with_options(options, notices);
        }
        Ok(self
            .starting_at(age)
            .with_options(options, notices)?
            .starting_at(-age))
    }

    /// The same axis, with its age 0 at what is now `age`.
    pub(crate) fn starting_at(self, age: f64) -> Self {
        Self {
            calendar: self.calendar.map(|calendar| calendar.starting_at(age)),
            youngest_age: self.youngest_age.map(|youngest| youngest + age),
            ..self
        }
    }
}
