//! The horizontal axis of a trajectory. Its values are ages, and time runs left to right.

use jiff::ToSpan;
use jiff::civil::Date;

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
            _ => ticks::side_by_side(shown, length),
        };
        for tick in &mut ticks {
            tick.value = (tick.value - zero) / rate;
        }
        // Where the origin dwarfs the ages, rounding can put ticks anywhere.
        ticks.retain(|tick| ages.padded().contains(tick.value));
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
    let days = days_within(years);
    // Strides in days and in months. Each count starts afresh with the month, or with the year.
    let strides = [
        (1, 1),
        (3, 1),
        (7, 1),
        (14, 1),
        (31, 1),
        (31, 2),
        (31, 3),
        (31, 6),
    ];
    strides
        .into_iter()
        .map(|(day_stride, month_stride)| {
            let pattern = if day_stride < 31 {
                "%-d %b %Y"
            } else {
                "%b %Y"
            };
            let marked = days.iter().filter(|(date, _)| {
                let crowds_next_month = day_stride > 1 && date.day() > 28;
                (date.day() - 1) % day_stride == 0
                    && (date.month() - 1) % month_stride == 0
                    && !crowds_next_month
            });
            let tick = |&(date, value): &(Date, f64)| Tick {
                value,
                label: date.strftime(pattern).to_string(),
            };
            marked.map(tick).collect::<Vec<_>>()
        })
        .find(|ticks| ticks.len() > 1 && ticks::fit(ticks, years, length))
        .unwrap_or_else(|| {
            let mut ticks = ticks::side_by_side(years, length);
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

/// Each day in a span of a few years, with its decimal year. Longer spans are marked by years.
fn days_within(years: Extent) -> Vec<(Date, f64)> {
    let new_year = Date::new(years.low.floor() as i16, 1, 1)
        .ok()
        .filter(|_| years.span() < 4.0);
    let decimal = |date: Date| {
        f64::from(date.year()) + f64::from(date.day_of_year() - 1) / f64::from(date.days_in_year())
    };
    new_year
        .into_iter()
        .flat_map(|first| first.series(1.day()))
        .map(|date| (date, decimal(date)))
        .skip_while(|&(_, year)| year < years.low)
        .take_while(|&(_, year)| year <= years.high)
        .collect()
}
