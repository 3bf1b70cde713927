//! The horizontal axis of a trajectory. Its values are ages, and time runs left to right.

use jiff::civil::Date;
use jiff::{Span, ToSpan};

use super::{Axis, Extent, Tick, ticks};

/// How ages, which count backwards from the youngest sample, are labelled.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeAxis {
    origin: Origin,
    unit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    LastSample,
    BeforePresent { youngest: f64 },
    Calendar { youngest: f64, units_per_year: f64 },
}

impl TimeAxis {
    /// Time before the last sample, in the tree's own unit.
    pub fn ages() -> Self {
        Self {
            origin: Origin::LastSample,
            unit: None,
        }
    }

    /// Time before the present, where the youngest sample has the given age.
    pub fn before_present(youngest: f64) -> Self {
        Self {
            origin: Origin::BeforePresent { youngest },
            unit: None,
        }
    }

    /// Dates, for ages in years, given the youngest sample's date as a decimal year.
    pub fn calendar(youngest: f64) -> Self {
        Self::calendar_in(youngest, "years", 1.0)
    }

    /// Dates, for ages in another unit, such as `("days", 365.25)`.
    pub fn calendar_in(youngest: f64, unit: impl Into<String>, units_per_year: f64) -> Self {
        Self {
            origin: Origin::Calendar {
                youngest,
                units_per_year,
            },
            unit: Some(unit.into()),
        }
    }

    /// Names the unit of ages, which is also that of Ne.
    #[must_use]
    pub fn unit(mut self, unit: impl Into<String>) -> Self {
        self.unit = Some(unit.into());
        self
    }

    pub(crate) fn unit_name(&self) -> &str {
        self.unit.as_deref().unwrap_or("tree units")
    }

    pub(crate) fn axis(&self, ages: Extent, length: f64) -> Axis {
        let unit = self.unit_name();
        // Labels show `zero + rate * age`.
        let (title, zero, rate) = match self.origin {
            Origin::LastSample if length < 240.0 => ("Time before last sample".into(), 0.0, 1.0),
            Origin::LastSample => (format!("Time before last sample ({unit})"), 0.0, 1.0),
            Origin::BeforePresent { youngest } => {
                (format!("Time before present ({unit})"), youngest, 1.0)
            }
            Origin::Calendar {
                youngest,
                units_per_year,
            } => ("Date".into(), youngest, -1.0 / units_per_year),
        };
        let shown = Extent::of([ages.low, ages.high].map(|age| zero + rate * age));
        let mut ticks = match self.origin {
            Origin::Calendar { .. } => dates(shown, length),
            _ => ticks::linear(shown, length),
        };
        for tick in &mut ticks {
            tick.value = (tick.value - zero) / rate;
        }
        Axis {
            title,
            from: ages.high,
            to: ages.low,
            ticks,
        }
    }
}

/// Ticks at the finest of days, months and years whose labels fit.
fn dates(years: Extent, length: f64) -> Vec<Tick> {
    const DAY: &str = "%-d %b %Y";
    const MONTH: &str = "%b %Y";
    let days = [1, 2, 7, 14].map(|days| (days.days(), DAY, 0.3));
    let months = [1, 2, 3, 4, 6].map(|months| (months.months(), MONTH, 4.0));
    days.into_iter()
        .chain(months)
        .filter(|&(.., longest)| years.span() < longest)
        .filter_map(|(step, pattern, _)| series(years, step, pattern))
        .find(|ticks| ticks.len() > 1 && ticks::fit(ticks, years, length))
        .unwrap_or_else(|| {
            let mut ticks = ticks::linear(years, length);
            if ticks
                .iter()
                .filter(|tick| tick.value.fract() == 0.0)
                .count()
                > 1
            {
                ticks.retain(|tick| tick.value.fract() == 0.0);
                ticks
                    .iter_mut()
                    .for_each(|tick| tick.label = tick.label.replace(".0", ""));
            }
            ticks
        })
}

/// Evenly stepped dates, counted from a New Year's Day, if the calendar reaches that far.
fn series(years: Extent, step: Span, pattern: &str) -> Option<Vec<Tick>> {
    let first = Date::new(years.low.floor() as i16, 1, 1).ok()?;
    let decimal = |date: Date| {
        f64::from(date.year()) + f64::from(date.day_of_year() - 1) / f64::from(date.days_in_year())
    };
    let dates = first
        .series(step)
        .skip_while(|&date| decimal(date) < years.low)
        .take_while(|&date| decimal(date) <= years.high);
    Some(
        dates
            .map(|date| Tick {
                value: decimal(date),
                label: date.strftime(pattern).to_string(),
            })
            .collect(),
    )
}
