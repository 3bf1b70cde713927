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

/// Counts this many standard deviations from those of warm-up need a centre of their own.
const SURPRISE: f64 = 2.5;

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
    /// The events in excess of those expected, if warm-up has measured them.
    excess: Option<f64>,
}

impl Centre {
    /// The tangent at a first guess.
    pub fn guess(log_ne: f64) -> Self {
        Self {
            log_ne,
            rate: (-log_ne).exp(),
            steepness: 1.0,
            loose: true,
            excess: None,
        }
    }

    /// This centre, unless a sampled tree has taken the counts far from those it was fitted to.
    ///
    /// A jump in the field then lies on the other side of the cell, and the old site would hold the
    /// chain still. The choice may depend on the counts, which a transition of the field never alters.
    pub fn for_counts(self, events: f64, exposure: f64) -> Self {
        let expected = exposure * self.rate;
        let change = self.excess.map_or(0.0, |usual| events - expected - usual);
        if exposure > 0.0 && change.abs() > SURPRISE * expected.max(1.0).sqrt() {
            Self::guess((exposure / events.max(0.5)).ln())
        } else {
            self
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
    /// The events, and the exposure again, under those weights.
    counts: [f64; 2],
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
            counts: [0.0; 2],
            log_ne: zero,
            square: zero,
            rate: zero,
            product: zero,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, events: f64, exposure: f64, log_ne: Lanes<S>) {
        let expected = exp(-log_ne) * exposure;
        self.exposure += exposure;
        self.counts[0] += events * exposure;
        self.counts[1] += exposure * exposure;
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
            excess: Some((self.counts[0] - self.counts[1] * rate) / self.exposure),
        })
    }
}
