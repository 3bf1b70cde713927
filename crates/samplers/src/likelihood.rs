//! What the samplers see of the data.

use crate::Error;

/// A rough estimate pools neighbouring cells until it rests on this many events.
const EVENTS_PER_ESTIMATE: f64 = 5.0;

/// Events that occur at rate exp(-θ) per unit of exposure, in each cell.
///
/// For a tree the events are coalescences, the exposure is time summed over pairs of lineages,
/// and θ is log Ne.
#[derive(Debug, Clone, PartialEq)]
pub struct Likelihood {
    events: Vec<f64>,
    exposure: Vec<f64>,
}

impl Likelihood {
    /// Checks that the data give a proper posterior.
    pub fn new(events: Vec<f64>, exposure: Vec<f64>) -> Result<Self, Error> {
        Error::same_cells(events.len(), exposure.len())?;
        let possible = |value| (0.0..f64::INFINITY).contains(&value);
        for (cell, (&events, &exposure)) in events.iter().zip(&exposure).enumerate() {
            if !possible(events) || !possible(exposure) || (events > 0.0 && exposure == 0.0) {
                return Err(Error::Cell {
                    cell: cell + 1,
                    events,
                    exposure,
                });
            }
        }
        if events.iter().all(|&count| count == 0.0) {
            return Err(Error::NoEvents);
        }
        Ok(Self { events, exposure })
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.events.len()
    }

    /// The events in each cell.
    pub fn events(&self) -> &[f64] {
        &self.events
    }

    /// The exposure in each cell.
    pub fn exposure(&self) -> &[f64] {
        &self.exposure
    }

    /// The log-likelihood, -Σ (events θ + exposure exp(-θ)).
    ///
    /// ```
    /// let likelihood = skyshoe_samplers::Likelihood::new(vec![2.0, 0.0], vec![3.0, 0.0])?;
    /// assert_eq!(likelihood.log_density(&[0.0, -1000.0]), -3.0);
    /// # Ok::<(), skyshoe_samplers::Error>(())
    /// ```
    pub fn log_density(&self, log_ne: &[f64]) -> f64 {
        crate::simd::log_likelihood(self, log_ne, None)
    }

    /// The constant θ that fits best.
    pub fn pooled_estimate(&self) -> f64 {
        (self.exposure.iter().sum::<f64>() / self.events.iter().sum::<f64>()).ln()
    }

    /// Whether a third of the cells, in a row, have no events.
    pub(crate) fn has_long_gap(&self) -> bool {
        let mut gaps = self.events.split(|&count| count > 0.0);
        gaps.any(|gap| 3 * gap.len() >= self.cells())
    }

    /// A finite estimate of θ in every cell, from the cell and as few neighbours as will do.
    pub(crate) fn rough_estimate(&self) -> Vec<f64> {
        (0..self.cells()).map(self.estimator(0.0)).collect()
    }

    /// Estimates θ in a cell together with enough neighbours to outnumber its events so many times.
    pub(crate) fn estimator(&self, outnumbering: f64) -> impl Fn(usize) -> f64 {
        // Summing from the old end, where exposure is least, keeps small cells from being rounded away.
        let totals = |values: &[f64]| {
            let mut totals = vec![0.0; values.len() + 1];
            for (cell, value) in values.iter().enumerate().rev() {
                totals[cell] = totals[cell + 1] + value;
            }
            totals
        };
        let (events, exposure) = (totals(&self.events), totals(&self.exposure));
        move |cell: usize| {
            let enough = EVENTS_PER_ESTIMATE + outnumbering * self.events[cell];
            let mut radius = 0;
            loop {
                let (from, to) = (
                    cell.saturating_sub(radius),
                    (cell + radius + 1).min(self.cells()),
                );
                let (count, exposed) = (
                    events[from] - events[to],
                    (exposure[from] - exposure[to]).max(self.exposure[cell]),
                );
                if (count >= enough && exposed > 0.0) || to - from == self.cells() {
                    return (exposed / count).ln();
                }
                radius += 1 + radius / 2;
            }
        }
    }
}
