//! Random data sets of the kinds that trouble a fit.

use anyhow::Result;
use rand::RngExt;
use rand::seq::IndexedRandom;
use skyshoe::genealogy::{Demography, Events, LogLinear, simulate_events};
use skyshoe::inference::Fit;
use skyshoe::stats::{Random, mean};

pub const SHAPES: [&str; 6] = [
    "constant",
    "extreme growth",
    "collapse",
    "bottleneck",
    "erratic",
    "outlying root",
];
const SCHEMES: [&str; 3] = ["one time", "serial", "long gaps"];

/// What kind of data set to draw.
pub struct Kind {
    pub shape: &'static str,
    pub scheme: &'static str,
    pub tips: usize,
}

impl Kind {
    pub fn draw(rng: &mut Random) -> Self {
        Self {
            shape: SHAPES[rng.random_range(0..SHAPES.len())],
            scheme: SCHEMES[rng.random_range(0..SCHEMES.len())],
            tips: *[5, 12, 40, 150, 600, 3000, 30_000]
                .choose(rng)
                .unwrap_or(&5),
        }
    }

    /// The times, and the history that gave them. An outlying root is twenty times older than it says.
    pub fn simulate(&self, rng: &mut Random) -> Result<(Events, LogLinear)> {
        let Self {
            shape,
            scheme,
            tips,
        } = *self;
        let knots = match shape {
            "constant" => vec![(0.0, 1.0)],
            "extreme growth" => vec![(0.0, 1e4), (3.0, 1e-2)],
            "collapse" => vec![(0.0, 1e-2), (1.0, 30.0)],
            "bottleneck" => vec![(1.0, 3.0), (1.001, 0.03), (1.3, 0.03), (1.301, 3.0)],
            _ => (0..6)
                .map(|knot| {
                    (
                        0.5 * f64::from(knot) + rng.random_range(0.0..0.49),
                        rng.random_range(-3.0..4.0_f64).exp(),
                    )
                })
                .collect(),
        };
        let sample = |tip: usize| match scheme {
            "serial" if tip > 1 => rng.random_range(0.0..3.0),
            "long gaps" if tip > 1 => [0.0, 2.5, 6.0][tip % 3] + rng.random_range(0.0..0.1),
            _ => 0.0,
        };
        let samples: Vec<f64> = (0..tips).map(sample).collect();
        let history = LogLinear::new(&knots)?;
        let mut coalescences = simulate_events(&samples, &history, rng)?
            .coalescences()
            .to_vec();
        if shape == "outlying root" {
            coalescences[tips - 2] *= 20.0;
        }
        Ok((Events::new(samples, coalescences)?, history))
    }
}

/// The mean error of log Ne, the mean width of its band and its coverage, at some ages.
pub fn score(fit: &Fit, truth: &LogLinear, ages: &[f64]) -> [f64; 3] {
    let at = |&age: &f64| {
        let (cell, truth) = (
            fit.trajectory()[fit.grid().cell_of(age)],
            truth.size(age).ln(),
        );
        let is_covered = (cell.lower95..=cell.upper95).contains(&truth);
        [
            (cell.median - truth).abs(),
            cell.upper95 - cell.lower95,
            is_covered.into(),
        ]
    };
    let scores: Vec<[f64; 3]> = ages.iter().map(at).collect();
    [0, 1, 2].map(|index| mean(&Vec::from_iter(scores.iter().map(|score| score[index]))))
}
