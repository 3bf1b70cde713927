//! From growth rates to reproduction numbers.

use super::invalid;
use crate::Error;

/// A gamma distribution for the time from one infection to the next, in the tree's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GenerationTime {
    pub(super) mean: f64,
    pub(super) sd: f64,
}

impl GenerationTime {
    /// With `sd` equal to `mean` it is exponential, as in the SIR model; with 0 it is fixed.
    pub fn new(mean: f64, sd: f64) -> Result<Self, Error> {
        if mean > 0.0 && sd >= 0.0 && (mean + sd).is_finite() {
            Ok(Self { mean, sd })
        } else {
            Err(invalid(
                "the generation time must be positive, and its standard deviation at least 0",
            ))
        }
    }

    /// The reproduction number R at a growth rate r, from 1 / R = E exp(-r × generation time).
    ///
    /// It is 0 for a decline faster than the generation time allows.
    pub fn reproduction_number(self, growth_rate: f64) -> f64 {
        let scale = self.sd.powi(2) / self.mean;
        if scale == 0.0 {
            return (growth_rate * self.mean).exp();
        }
        ((growth_rate * scale).max(-1.0).ln_1p() * self.mean / scale).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_closed_forms() {
        let cases = [
            (4.0, 0.25, 2.0),
            (0.0, 0.25, 1f64.exp()),
            (2.0, 0.25, 1.25f64.powi(4)),
            (4.0, -1.0, 0.0),
        ];
        for (sd, rate, expected) in cases {
            let number = GenerationTime::new(4.0, sd)
                .unwrap()
                .reproduction_number(rate);
            assert!(
                (number - expected).abs() < 1e-12,
                "{number} is not {expected}"
            );
        }
    }
}
