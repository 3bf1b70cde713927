//! The single tests of which a scan is made.

use std::ops::Range;

use ndarray::Zip;
use skyshoe_stats::variance;

use super::Tally;
use super::slices::Slices;

/// The widths of the windows, in slices.
const WIDTHS: [usize; 5] = [1, 2, 4, 8, 16];

/// What is added to 1 - V/D, so that noise cannot decide the score of a window that the fit absorbs
/// whole. The first part allows for V itself varying between data sets, and was set by simulation;
/// the second is about two Monte Carlo errors.
fn margin(sample_size: usize) -> f64 {
    0.1 + 3.0 / (sample_size as f64).sqrt()
}

/// A test of the slices `start..end`: of their total, or of the change at `middle`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    start: usize,
    middle: Option<usize>,
    end: usize,
}

impl Probe {
    /// Every test on this many slices.
    pub fn all(slices: usize) -> impl Iterator<Item = Self> {
        WIDTHS.into_iter().flat_map(move |width| {
            let placed = move |span: usize, is_pair: bool| {
                (span..=slices).map(move |end| Self {
                    start: end - span,
                    middle: is_pair.then_some(end - width),
                    end,
                })
            };
            placed(width, false).chain(placed(2 * width, true))
        })
    }

    pub fn windows(self) -> impl Iterator<Item = Range<usize>> {
        let younger = self.start..self.middle.unwrap_or(self.end);
        let older = self.middle.map(|middle| middle..self.end);
        std::iter::once(younger).chain(older)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The size of a score that is standard normal under the model, or `None` if a window has no
    /// exposure. The root of the deviance stays close to normal even when counts are small.
    pub fn score(self, slices: &Slices) -> Option<f64> {
        let middle = self.middle.unwrap_or(self.end);
        let younger = slices.tally(self.start..middle);
        let older = slices.tally(middle..self.end);
        if younger.expected <= 0.0 || self.middle.is_some() && older.expected <= 0.0 {
            return None;
        }
        let (deviance, weights) = match self.middle {
            None => (deviance(younger, 1.0), [1.0, 0.0]),
            // Both windows may be off by a common factor; only the ratio between them is tested.
            Some(_) => {
                let expected = younger.expected + older.expected;
                let factor = (younger.observed + older.observed) / expected;
                let weights = [older.expected / expected, -younger.expected / expected];
                (deviance(younger, factor) + deviance(older, factor), weights)
            }
        };
        let residuals = Zip::from(slices.residuals(self.start))
            .and(slices.residuals(middle))
            .and(slices.residuals(self.end))
            .map_collect(|a, b, c| weights[0] * (b - a) + weights[1] * (c - b));
        let absorbed = variance(residuals.as_slice()?);
        // Either count estimates D. Where little is expected, one coalescence can lift V above the
        // expected count, which would make a chance event look as if it had defeated the fit.
        let total_by = |count: fn(Tally) -> f64| {
            weights[0].powi(2) * count(younger) + weights[1].powi(2) * count(older)
        };
        let total = total_by(|tally| tally.expected).max(total_by(|tally| tally.observed));
        let left = (1.0 - absorbed / total).max(0.0) + margin(slices.sample_size());
        Some((deviance.max(0.0) / left).sqrt())
    }
}

/// The Poisson deviance of a count whose expectation is multiplied by `factor`.
fn deviance(tally: Tally, factor: f64) -> f64 {
    poisson_deviance(tally.observed, tally.expected * factor)
}

pub(crate) fn poisson_deviance(observed: f64, expected: f64) -> f64 {
    if observed > 0.0 {
        2.0 * (observed * (observed / expected).ln() - observed + expected)
    } else {
        2.0 * expected
    }
}
