//! The numbers that people quote: the peak, fold changes, growth rates and reproduction numbers.

mod generation;
mod history;
mod page;
mod tables;

use std::num::NonZeroUsize;

pub use self::generation::GenerationTime;
use self::history::History;
pub use self::history::{Change, Estimate, Peak};
use crate::{Error, Period, Run};

/// Evenly spaced draws that are used: over twice the effective size that convergence asks for.
const DRAWS: usize = 1000;

/// What to derive from a run.
#[derive(Debug, Clone)]
pub struct TrendOptions {
    /// Periods over which to measure the change.
    pub windows: Vec<Period>,
    /// The cells on each side of a time over which the growth rate there is measured.
    pub span: NonZeroUsize,
    /// The least fold change between adjacent cells that counts as abrupt.
    pub abrupt_fold: f64,
    /// Turns growth rates into reproduction numbers.
    pub generation_time: Option<GenerationTime>,
}

impl Default for TrendOptions {
    fn default() -> Self {
        Self {
            windows: Vec::new(),
            span: const { NonZeroUsize::new(5).unwrap() },
            abrupt_fold: 2.0,
            generation_time: None,
        }
    }
}

/// Quantities derived from a run's draws, each with its uncertainty.
#[derive(Debug)]
pub struct Trends<'a> {
    run: &'a Run,
    options: TrendOptions,
    peak: Peak,
    windows: Vec<Change>,
    through_time: Vec<(f64, Change)>,
    /// Those of these where an abrupt change is more likely than not: the largest steps first, and
    /// none that overlaps a larger.
    abrupt: Vec<(f64, Change)>,
}

impl<'a> Trends<'a> {
    /// Derives the quantities.
    ///
    /// # Errors
    /// If fewer than two cells have data, or a window does not cross from one such cell to another.
    pub fn new(run: &'a Run, options: &TrendOptions) -> Result<Self, Error> {
        if options.abrupt_fold.is_nan() || options.abrupt_fold <= 1.0 {
            return Err(invalid("an abrupt change must be more than 1-fold"));
        }
        let (fit, grid) = (run.fit(), run.fit().grid());
        let history = History {
            midpoints: grid.midpoints(),
            draws: fit.spaced_draws(DRAWS),
        };
        // An open cell has no midpoint to measure from.
        let has_data =
            |&cell: &usize| fit.counts().exposure[cell] > 0.0 && grid.end(cell).is_finite();
        let cells: Vec<usize> = (0..grid.cells()).filter(has_data).collect();
        let (&[first, .., last], Some(peak)) = (cells.as_slice(), history.peak(&cells)) else {
            return Err(invalid(
                "trends need two closed cells with data; fit again with more --cells",
            ));
        };
        let change =
            |later: usize, earlier: usize| history.change(later, earlier, options.abrupt_fold.ln());

        let mut windows = Vec::new();
        for (number, period) in (1..).zip(&options.windows) {
            let window = period.window(|time| run.age(time))?;
            let [later, earlier] =
                [window.start(), window.end()].map(|age| grid.cell_of(age).clamp(first, last));
            if later == earlier {
                return Err(invalid(format!(
                    "window {number} lies within one cell, or where there are no data; widen it"
                )));
            }
            windows.push(change(later, earlier));
        }

        let span = options.span.get().min(grid.cells());
        let around = |cell: usize| {
            change(
                cell.saturating_sub(span).max(first),
                (cell + span - 1).min(last),
            )
        };
        let through_time: Vec<(f64, Change)> = (first + 1..=last)
            .map(|cell| (grid.start(cell), around(cell)))
            .collect();

        // Every period that holds a sure step has probability 1, so only the steps' sizes can rank them.
        let likely = (first + 1..)
            .zip(&through_time)
            .filter(|(_, (_, change))| change.p_abrupt >= 0.5);
        let mut likely: Vec<_> = likely
            .map(|(cell, &around)| (history.step(cell), around))
            .collect();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut abrupt: Vec<(f64, Change)> = Vec::new();
        for (_, (age, change)) in likely {
            if abrupt
                .iter()
                .all(|(_, larger)| change.end <= larger.start || larger.end <= change.start)
            {
                abrupt.push((age, change));
            }
        }
        Ok(Self {
            run,
            options: options.clone(),
            peak,
            windows,
            through_time,
            abrupt,
        })
    }

    /// When Ne was greatest, among the cells with data.
    pub fn peak(&self) -> Peak {
        self.peak
    }

    /// The change over each window, cut to the time with data.
    pub fn windows(&self) -> &[Change] {
        &self.windows
    }

    /// The age of each boundary between cells, youngest first, with the change around it.
    pub fn through_time(&self) -> &[(f64, Change)] {
        &self.through_time
    }

    /// The reproduction number during a change, if a generation time was given.
    pub fn reproduction_number(&self, change: &Change) -> Option<Estimate> {
        let generation = self.options.generation_time?;
        Some(
            change
                .growth_rate
                .map(|rate| generation.reproduction_number(rate)),
        )
    }
}

fn invalid(problem: impl Into<String>) -> Error {
    Error::Invalid(problem.into())
}
