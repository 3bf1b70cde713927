//! Whether dates and the ages of their nodes tell the same story.

use super::{Date, Notation, Reading, TimeUnit};

/// The share of dates that must agree. Dating programs re-estimate those of outlying tips.
const QUORUM: f64 = 0.8;
/// Programs place a day at its start or its middle, in years of 365 or 365.25 days.
const CONVENTIONS: f64 = 1.0 / 365.0;
/// A date may also be off by this share of the time over which most dates are spread.
const SPREAD: f64 = 0.01;

/// Dates, each with its position in the reading and the age of its node.
pub(super) struct Pairs {
    pairs: Vec<(usize, Date, f64)>,
    slack: f64,
    /// How many dates would agree if all nodes had the same age.
    by_default: usize,
}

/// How well the dates fit the ages at one rate.
#[derive(Debug, Clone)]
pub(super) struct Agreement {
    /// The date of age 0.
    pub(super) origin: f64,
    /// The positions of the dates that do not fit.
    pub(super) outliers: Vec<usize>,
    /// Nearly all dates fit.
    pub(super) holds: bool,
    /// They would not fit just any tree, so the tree is a time tree at this rate.
    pub(super) confirms: bool,
}

impl Pairs {
    pub(super) fn new(reading: &Reading, ages: &[f64]) -> Self {
        let dated = reading.dates.iter().zip(ages).enumerate();
        let pairs = dated.filter_map(|(at, (date, &age))| Some((at, (*date)?, age)));
        let pairs: Vec<_> = pairs.collect();
        let mut dates = Self {
            pairs,
            slack: 0.0,
            by_default: 0,
        };
        dates.slack = SPREAD * dates.spread();
        if reading.notation != Notation::Age {
            dates.slack += CONVENTIONS;
        }
        dates.by_default = dates.most_overlapping(0.0).0;
        dates
    }

    pub(super) fn len(&self) -> usize {
        self.pairs.len()
    }

    /// The range of the dates, without the earliest and the latest tenth.
    pub(super) fn spread(&self) -> f64 {
        let values = sorted(self.pairs.iter().map(|(_, date, _)| date.value));
        let tenth = values.len() / 10;
        let ends = values.iter().nth_back(tenth).zip(values.get(tenth));
        ends.map_or(0.0, |(last, first)| last - first)
    }

    /// The fit if a unit of age is `unit`. For ages before present it is the same unit, whatever it is.
    pub(super) fn in_unit(&self, unit: &TimeUnit) -> Agreement {
        self.at_rate(match unit {
            TimeUnit::Months => 1.0 / 12.0,
            TimeUnit::Weeks => 7.0 / 365.2425,
            TimeUnit::Days => 1.0 / 365.2425,
            TimeUnit::Years | TimeUnit::Other(_) => 1.0,
        })
    }

    /// The time per unit of age at which the dates confirm the tree, if there is one.
    pub(super) fn proportional_rate(&self) -> Option<f64> {
        let mean = |value: fn(&(usize, Date, f64)) -> f64| {
            self.pairs.iter().map(value).sum::<f64>() / self.len() as f64
        };
        let (mean_date, mean_age) = (mean(|pair| pair.1.value), mean(|pair| pair.2));
        let (mut product, mut square) = (0.0, 0.0);
        for (_, date, age) in &self.pairs {
            product += (mean_date - date.value) * (age - mean_age);
            square += (age - mean_age).powi(2);
        }
        let rate = product / square;
        (self.len() > 2 && rate > 0.0 && rate.is_finite() && self.at_rate(rate).confirms)
            .then_some(rate)
    }

    /// The dates that age 0 could have, by each pair.
    fn origins(&self, rate: f64) -> impl Iterator<Item = (usize, Date)> + Clone {
        self.pairs.iter().map(move |&(position, date, age)| {
            let origin = Date {
                earliest: date.earliest + rate * age,
                value: date.value + rate * age,
                latest: date.latest + rate * age,
            };
            (position, origin)
        })
    }

    /// The most pairs that allow one origin, and that origin.
    fn most_overlapping(&self, rate: f64) -> (usize, f64) {
        let starts = sorted(self.origins(rate).map(|(_, o)| o.earliest - self.slack));
        let ends = sorted(self.origins(rate).map(|(_, o)| o.latest + self.slack));
        let mut ends = ends.into_iter().peekable();
        let (mut open, mut best) = (0usize, (0, 0.0));
        for start in starts {
            open += 1;
            while ends.next_if(|&end| end < start).is_some() {
                open = open.saturating_sub(1);
            }
            if open > best.0 {
                best = (open, start);
            }
        }
        best
    }

    fn at_rate(&self, rate: f64) -> Agreement {
        let (count, point) = self.most_overlapping(rate);
        let fits = |origin: &Date| {
            origin.earliest - self.slack <= point && point <= origin.latest + self.slack
        };
        let fitting = self.origins(rate).map(|(_, origin)| origin).filter(fits);
        // Between the two middle ends, an origin is as near to all the intervals as it can be.
        let ends = sorted(fitting.clone().flat_map(|o| [o.earliest, o.latest]));
        let values = sorted(fitting.map(|origin| origin.value));
        let origin = match values.len() {
            0 => point,
            n => values[n / 2].max(ends[n - 1]).min(ends[n]),
        };
        let misfits = self.origins(rate).filter(|(_, origin)| !fits(origin));
        let holds = count > 0 && count as f64 >= QUORUM * self.len() as f64;
        let (unexplained, to_explain) = (self.len() - count, self.len() - self.by_default);
        Agreement {
            origin,
            outliers: misfits.map(|(position, _)| position).collect(),
            holds,
            confirms: holds && 2 * unexplained < to_explain,
        }
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}
