//! Quantities derived from each draw of log Ne. Changes and rates run forwards in time.

use std::f64::consts::LN_2;

use skyshoe_stats::quantile;

/// A posterior median with its equal-tailed 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The median.
    pub median: f64,
    /// The 2.5% quantile.
    pub lower: f64,
    /// The 97.5% quantile.
    pub upper: f64,
}

impl Estimate {
    fn of(draws: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = draws.collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let [median, lower, upper] = [0.5, 0.025, 0.975].map(|p| quantile(&sorted, p));
        Self {
            median,
            lower,
            upper,
        }
    }

    /// The estimate of a monotone function of the quantity.
    pub(super) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let [median, a, b] = self.values().map(function);
        Self {
            median,
            lower: a.min(b),
            upper: a.max(b),
        }
    }

    pub(super) fn values(self) -> [f64; 3] {
        [self.median, self.lower, self.upper]
    }
}

/// When the population was largest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peak {
    /// The age of the midpoint of the cell with the greatest Ne.
    pub age: Estimate,
    /// The probability that this is the latest cell with data, so that no peak has yet been passed.
    pub p_latest: f64,
}

/// How Ne changed from the midpoint of one cell to that of a later one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// The age of the later midpoint.
    pub start: f64,
    /// The age of the earlier midpoint.
    pub end: f64,
    /// The exponential growth rate, per unit of time.
    pub growth_rate: Estimate,
    /// The probability that the later Ne is the smaller.
    pub p_decline: f64,
    /// The probability of an abrupt step, up or down, between any two adjacent cells on the way.
    pub p_abrupt: f64,
}

impl Change {
    /// The later Ne over the earlier.
    pub fn fold(&self) -> Estimate {
        self.growth_rate
            .map(|rate| (rate * (self.end - self.start)).exp())
    }

    /// The doubling time or, if negative, the halving time.
    ///
    /// There is none if the growth rate's interval holds 0, as this one would pass through infinity.
    pub fn doubling_time(&self) -> Option<Estimate> {
        let Estimate { lower, upper, .. } = self.growth_rate;
        (lower > 0.0 || upper < 0.0).then(|| self.growth_rate.map(|rate| LN_2 / rate))
    }
}

/// Draws of log Ne, with the age of each cell's midpoint.
pub(super) struct History {
    pub midpoints: Vec<f64>,
    pub draws: Vec<Vec<f64>>,
}

impl History {
    /// The peak among these cells, which are youngest first.
    pub fn peak(&self, cells: &[usize]) -> Option<Peak> {
        let highest = |draw: &Vec<f64>| {
            cells
                .iter()
                .copied()
                .max_by(|&a, &b| draw[a].total_cmp(&draw[b]))
        };
        let peaks: Vec<usize> = self.draws.iter().map(highest).collect::<Option<_>>()?;
        Some(Peak {
            age: Estimate::of(peaks.iter().map(|&cell| self.midpoints[cell])),
            p_latest: share(peaks.iter().map(|cell| Some(cell) == cells.first())),
        })
    }

    /// The mean size of the step in log Ne between a cell and the next later one.
    pub fn step(&self, cell: usize) -> f64 {
        let sizes = self
            .draws
            .iter()
            .map(|draw| (draw[cell] - draw[cell - 1]).abs());
        sizes.sum::<f64>() / self.draws.len() as f64
    }

    /// The change from cell `earlier` to cell `later`. A step of `abrupt` in log Ne is abrupt.
    pub fn change(&self, later: usize, earlier: usize, abrupt: f64) -> Change {
        let (start, end) = (self.midpoints[later], self.midpoints[earlier]);
        let rates = self
            .draws
            .iter()
            .map(|draw| (draw[later] - draw[earlier]) / (end - start));
        let jumps = |draw: &Vec<f64>| {
            draw[later..=earlier]
                .array_windows()
                .any(|[young, old]| (young - old).abs() >= abrupt)
        };
        Change {
            start,
            end,
            p_decline: share(rates.clone().map(|rate| rate < 0.0)),
            growth_rate: Estimate::of(rates),
            p_abrupt: share(self.draws.iter().map(jumps)),
        }
    }
}

fn share(events: impl ExactSizeIterator<Item = bool>) -> f64 {
    let total = events.len() as f64;
    events.filter(|&happened| happened).count() as f64 / total
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Draws of Ne itself, youngest first, in cells whose midpoints are at ages 1, 3 and 7.
    fn history(draws: &[[f64; 3]]) -> History {
        History {
            midpoints: vec![1.0, 3.0, 7.0],
            draws: draws
                .iter()
                .map(|draw| draw.map(f64::ln).to_vec())
                .collect(),
        }
    }

    #[test]
    fn steady_growth_and_decline_have_their_doubling_times() {
        for (draw, fold, time, p_decline) in [
            ([8.0, 4.0, 1.0], 8.0, 2.0, 0.0),
            ([1.0, 2.0, 8.0], 0.125, -2.0, 1.0),
        ] {
            let change = history(&[draw]).change(0, 2, 1.0);
            assert!((change.fold().median - fold).abs() < 1e-12);
            assert!((change.doubling_time().unwrap().median - time).abs() < 1e-12);
            assert_eq!(change.p_decline, p_decline);
        }
    }

    #[test]
    fn probabilities_count_whole_draws() {
        let history = history(&[
            [1.0, 5.0, 4.0],
            [4.0, 5.0, 1.0],
            [3.0, 2.0, 2.0],
            [1.0, 9.0, 2.0],
        ]);
        let whole = history.change(0, 2, LN_2);
        assert_eq!((whole.p_decline, whole.p_abrupt), (0.5, 0.75));
        assert_eq!(whole.doubling_time(), None);
        assert_eq!(history.change(0, 1, LN_2).p_abrupt, 0.5);

        let peak = history.peak(&[0, 1, 2]).unwrap();
        assert_eq!((peak.age.median, peak.p_latest), (3.0, 0.25));
        assert_eq!(history.peak(&[0, 2]).unwrap().p_latest, 0.5);
    }
}
