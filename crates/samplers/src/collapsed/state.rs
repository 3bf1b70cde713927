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

/// The field. Its increments are kept because they can be too small to recover by differencing.
#[derive(Clone)]
pub(super) struct Path<S: Simd> {
    pub log_ne: Vec<Lanes<S>>,
    pub increments: Vec<Lanes<S>>,
}

#[derive(Clone)]
pub(super) struct State<S: Simd> {
    /// The log global scale, then the coefficients.
    pub hyper: Vec<Lanes<S>>,
    pub scales: Scales<S>,
    pub path: Path<S>,
    /// Each term's predictor in each cell. The first term's is log Ne.
    pub predictors: Vec<Vec<Lanes<S>>>,
    /// Each term's exact log-likelihood.
    pub log_likelihoods: Vec<Lanes<S>>,
}

impl<S: Simd> State<S> {
    /// Every number of the state.
    #[inline(always)]
    pub fn parts(&mut self) -> impl Iterator<Item = &mut [Lanes<S>]> {
        let Self {
            hyper,
            scales,
            path,
            predictors,
            log_likelihoods,
        } = self;
        let global = std::slice::from_mut(&mut scales.global);
        [
            hyper,
            global,
            &mut scales.local,
            &mut path.log_ne,
            &mut path.increments,
            log_likelihoods,
        ]
        .into_iter()
        .chain(predictors.iter_mut().map(Vec::as_mut_slice))
    }

    /// Takes `other`'s lanes where `mask` is set.
    #[inline(always)]
    pub fn adopt(&mut self, mask: mask64x4<S>, other: &mut Self) {
        for (values, others) in self.parts().zip(other.parts()) {
            blend(mask, others, values);
        }
    }
}

/// Copies the lanes of `from` where `mask` is set.
#[inline(always)]
pub(super) fn blend<S: Simd>(mask: mask64x4<S>, from: &[Lanes<S>], into: &mut [Lanes<S>]) {
    for (value, &other) in into.iter_mut().zip(from) {
        *value = mask.select(other, *value);
    }
}
