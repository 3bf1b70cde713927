//! Whether dates and the ages of their nodes tell the same story.

use super::{Date, Notation, Reading, TimeUnit};

/// The share of dates that must agree. Dating programs re-estimate those of outlying tips.
const QUORUM: f64 = 0.8;
/// The share that must agree if the dates are so vague or so alike that most would fit any tree.
const NEARLY_ALL: f64 = 0.98;
/// Programs place a day at its start or its middle, in years of 365 or 365.25 days.
const CONVENTIONS: f64 = 1.0 / 365.0;
/// A date may also be off by this share of the time over which most dates are spread.
const SPREAD: f64 = 0.01;

/// Dates, each with its position in the reading and the age of its node.
pub(super) struct Pairs {
    pairs: Vec<(usize, Date, f64)>,
    are_ages: bool,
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
    /// The dates do not contradict the tree.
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
            are_ages: reading.notation == Notation::Age,
            slack: 0.0,
            by_default: 0,
        };
        dates.slack = SPREAD * dates.spread();
        if !dates.are_ages {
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

    /// The youngest tip's own age, which is free of the rounding of branch lengths.
    fn age_as_written(&self, origin: f64) -> Option<f64> {
        let youngest = self
            .pairs
            .iter()
            .filter(|pair| self.are_ages && pair.2 == 0.0);
        let mut dates = youngest.map(|(_, date, _)| date);
        let is_origin = |date: &&Date| (date.value - origin).abs() < 1e-3 * self.slack;
        dates.find(is_origin).map(|date| date.value)
    }

    fn at_rate(&self, rate: f64) -> Agreement {
        let (count, point) = self.most_overlapping(rate);
        let fits = |origin: &Date| {
            origin.earliest - self.slack <= point && point <= origin.latest + self.slack
        };
        let fitting = self.origins(rate).map(|(_, origin)| origin).filter(fits);
        let origin = consensus(fitting).unwrap_or(point);
        let origin = self.age_as_written(origin).unwrap_or(origin);
        let misfits = self.origins(rate).filter(|(_, origin)| !fits(origin));
        let (unexplained, to_explain) = (self.len() - count, self.len() - self.by_default);
        let agree = |share: f64| count > 0 && count as f64 >= share * self.len() as f64;
        let confirms = agree(QUORUM) && 2 * unexplained < to_explain;
        Agreement {
            origin,
            outliers: misfits.map(|(position, _)| position).collect(),
            holds: confirms || agree(NEARLY_ALL),
            confirms,
        }
    }
}

/// The date that the most precise of these give, moved as little as their intervals require.
fn consensus(dates: impl Iterator<Item = Date> + Clone) -> Option<f64> {
    let width = |date: &Date| date.latest - date.earliest;
    let narrowest = dates.clone().map(|date| width(&date)).reduce(f64::min)?;
    let precise = dates.clone().filter(|date| width(date) <= 2.0 * narrowest);
    let values = sorted(precise.map(|date| date.value));
    // Between the two middle ends, a date is as near to all the intervals as it can be.
    let ends = sorted(dates.flat_map(|date| [date.earliest, date.latest]));
    let middle = ends.len() / 2;
    Some(
        values
            .get(values.len() / 2)?
            .max(ends[middle - 1])
            .min(ends[middle]),
    )
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}
