//! Fitting one Gaussian to each cell's likelihood, over the draws of warm-up.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::state_space::Site;
use super::warmup::Average;
use crate::simd::{Lanes, exp, splat};

/// A cell whose log Ne has a larger standard deviation than this gets a mixture too.
const LOOSE_SD: f64 = 0.35;

/// Below this standard deviation the regression's slope is 1, and rounding would only spoil it.
const TIGHT_SD: f64 = 0.05;

/// The line that best predicts exp(-θ) from θ in one cell.
///
/// The likelihood's slope is exposure × exp(-θ) - events, so the line gives a Gaussian site for any
/// counts. A regression, unlike a tangent, flattens in a cell that can wander far upwards.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Centre {
    /// The mean of θ.
    log_ne: f64,
    /// The mean of exp(-θ).
    rate: f64,
    /// Minus the line's slope, over `rate`.
    steepness: f64,
    /// Whether the cell wanders too far for one Gaussian to follow it.
    pub loose: bool,
}

impl Centre {
    /// The tangent at a first guess.
    pub fn guess(log_ne: f64) -> Self {
        Self {
            log_ne,
            rate: (-log_ne).exp(),
            steepness: 1.0,
            loose: true,
        }
    }

    pub fn site<S: Simd>(&self, simd: S, events: f64, exposure: f64) -> Site<S> {
        let expected = exposure * self.rate;
        let mut precision = expected * self.steepness;
        if expected < events / std::f64::consts::E {
            // An event with little exposure pulls the cell down. With too flat a site, the
            // horseshoe would chase that pull far past the likelihood's true peak.
            let to_peak = self.log_ne - (exposure / events).ln();
            precision = precision.max(0.5 * (events - expected) / to_peak);
        }
        Site::new(simd, precision, expected - events + precision * self.log_ne)
    }
}

/// One cell's sums over a window. They are weighted by exposure, which varies where the tree is sampled.
#[derive(Clone, Copy)]
pub(super) struct CentreSums<S: Simd> {
    exposure: f64,
    log_ne: Lanes<S>,
    square: Lanes<S>,
    rate: Lanes<S>,
    product: Lanes<S>,
}

impl<S: Simd> CentreSums<S> {
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            exposure: 0.0,
            log_ne: zero,
            square: zero,
            rate: zero,
            product: zero,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, exposure: f64, log_ne: Lanes<S>) {
        let expected = exp(-log_ne) * exposure;
        self.exposure += exposure;
        self.log_ne += log_ne * exposure;
        self.square += log_ne * log_ne * exposure;
        self.rate += expected;
        self.product += expected * log_ne;
    }

    /// `None` if the cell had no exposure.
    pub fn centre(&self, average: Average) -> Option<Centre> {
        let mean = |sum| average.over_chains(sum) / self.exposure;
        let (log_ne, rate) = (mean(self.log_ne), mean(self.rate));
        let variance = mean(self.square) - log_ne * log_ne;
        let steepness = if variance > TIGHT_SD * TIGHT_SD {
            ((log_ne - mean(self.product) / rate) / variance).clamp(1e-3, 1.0)
        } else {
            1.0
        };
        let loose = variance > LOOSE_SD * LOOSE_SD;
        (log_ne + rate + steepness).is_finite().then_some(Centre {
            log_ne,
            rate,
            steepness,
            loose,
        })
    }
}
