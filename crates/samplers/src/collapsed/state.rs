//! Where four chains are.

use fearless_simd::{mask64x4, prelude::*};
use skyshoe_priors::Step;

use crate::simd::Lanes;

/// The global scale and each step's local scale.
#[derive(Clone)]
pub(super) struct Scales<S: Simd> {
    pub global: Lanes<S>,
    pub local: Vec<Lanes<S>>,
}

impl<S: Simd> Scales<S> {
    /// The prior variance of a step's increment.
    #[inline(always)]
    pub fn variance(global: Lanes<S>, local: Lanes<S>, step: &Step) -> Lanes<S> {
        let sd = local * (global * step.weight);
        sd * sd
    }
}

/// A trajectory. The increments are kept because they can be too small to recover by differencing.
#[derive(Clone)]
pub(super) struct Path<S: Simd> {
    pub log_ne: Vec<Lanes<S>>,
    pub increments: Vec<Lanes<S>>,
}

#[derive(Clone)]
pub(super) struct State<S: Simd> {
    pub scales: Scales<S>,
    pub path: Path<S>,
    pub log_likelihood: Lanes<S>,
}

impl<S: Simd> State<S> {
    /// Takes `other`'s lanes where `mask` is set.
    #[inline(always)]
    pub fn adopt(&mut self, mask: mask64x4<S>, other: &Self) {
        let pairs = [
            (&mut self.scales.local, &other.scales.local),
            (&mut self.path.log_ne, &other.path.log_ne),
            (&mut self.path.increments, &other.path.increments),
        ];
        for (values, others) in pairs {
            for (value, &other) in values.iter_mut().zip(others) {
                *value = mask.select(other, *value);
            }
        }
        self.scales.global = mask.select(other.scales.global, self.scales.global);
        self.log_likelihood = mask.select(other.log_likelihood, self.log_likelihood);
    }
}
