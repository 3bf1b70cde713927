//! How the coefficients tie each term to the field.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use skyshoe_priors::Level;

use super::term::Term;
use crate::Covariate;
use crate::simd::{Lanes, splat};

/// The first term sees the *signal*: the field plus its covariates. A second term, if there is one,
/// has a rate in proportion to a power of exp(signal), times the exponential of its own covariates.
///
/// The coefficients are the effects on the signal, then the power, then the effects on that rate.
#[derive(Clone, Default)]
pub(super) struct Link {
    pub covariates: Vec<Covariate>,
    /// The prior on the power, if it is not fixed at 1.
    pub power: Option<Level>,
    /// The signal at which the power has no effect.
    pub reference: f64,
    pub rate_covariates: Vec<Covariate>,
}

impl Link {
    /// The prior of each coefficient.
    pub fn priors(&self) -> impl Iterator<Item = Level> {
        let prior = |covariate: &Covariate| covariate.prior;
        self.covariates
            .iter()
            .map(prior)
            .chain(self.power)
            .chain(self.rate_covariates.iter().map(prior))
    }

    /// For each coefficient, a change that moves the predictors by a tenth or so.
    pub fn small_steps(&self) -> impl Iterator<Item = f64> {
        let size = |covariate: &Covariate| {
            covariate
                .values
                .iter()
                .fold(0.0, |largest, value| value.abs().max(largest))
        };
        let sizes = self
            .covariates
            .iter()
            .map(size)
            .chain(self.power.map(|_| 1.0))
            .chain(self.rate_covariates.iter().map(size));
        sizes
            .zip(self.priors())
            .map(|(size, prior)| (0.1 / size).min(prior.precision().sqrt().recip()))
    }

    /// The place of the power among the coefficients.
    pub fn power_index(&self) -> Option<usize> {
        self.power.map(|_| self.covariates.len())
    }

    /// Sets each term's slope and offsets.
    #[simd]
    pub fn apply<S: Simd>(&self, simd: S, coefficients: &[Lanes<S>], terms: &mut [Term<S>]) {
        let (effects, rest) = coefficients.split_at(self.covariates.len());
        let (power, rate_effects) = rest.split_at(usize::from(self.power.is_some()));
        let [first, others @ ..] = terms else { return };
        first.offsets.copy_from_slice(&first.given);
        add_effects(&self.covariates, effects, 1.0, &mut first.offsets);
        for second in others {
            // A predictor is minus a log rate.
            second.slope = -power.first().copied().unwrap_or(splat(simd, 1.0));
            for ((offset, &given), &signal) in second
                .offsets
                .iter_mut()
                .zip(&second.given)
                .zip(&first.offsets)
            {
                *offset = second.slope.mul_add(signal - self.reference, given);
            }
            add_effects(
                &self.rate_covariates,
                rate_effects,
                -1.0,
                &mut second.offsets,
            );
        }
    }
}

#[inline(always)]
fn add_effects<S: Simd>(
    covariates: &[Covariate],
    effects: &[Lanes<S>],
    sign: f64,
    offsets: &mut [Lanes<S>],
) {
    for (covariate, &effect) in covariates.iter().zip(effects) {
        for (offset, &value) in offsets.iter_mut().zip(&covariate.values) {
            *offset = (effect * sign).mul_add(value, *offset);
        }
    }
}
