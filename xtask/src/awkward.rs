//! Random data sets of the kinds that trouble a fit.

use anyhow::Result;
use rand::RngExt;
use rand::seq::IndexedRandom;
use skyshoe::genealogy::{Events, LogLinear, simulate_events};

use skyshoe::stats::Random;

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
