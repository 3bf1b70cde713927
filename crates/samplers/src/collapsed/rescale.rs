//! Rescaling the whole trajectory with the global scale, for data that say little.
//!
//! A few coalescences, or a few cells that hold them all, leave the global scale a long upper tail. There
//! the field swings too widely for any Gaussian site, so the main transition is slow to enter and slow
//! to leave. This move needs no site.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::LaneChains;
use super::state_space::Message;
use crate::Likelihood;
use crate::simd::{each, exp, ln, splat};

/// With more events than this, the move is made in proportionally fewer sweeps.
const FEW_EVENTS: f64 = 20.0;

/// A cell's events count up to this many. However many it has, it is only one point of the trajectory.
const MOST_IN_A_CELL: f64 = 2.0;

/// The largest change of the log global scale. Most are much smaller.
const REACH: f64 = 3.0;

/// The share of sweeps in which the move is worth its cost.
pub(super) fn share(likelihood: &Likelihood) -> f64 {
    let counted = likelihood
        .events()
        .iter()
        .map(|count| count.min(MOST_IN_A_CELL));
    (FEW_EVENTS / counted.sum::<f64>()).min(1.0)
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    /// Multiplies the global scale and every increment by one factor, about the field's mean over the
    /// events. The increments' prior then changes by just the Jacobian, so both drop out.
    #[simd]
    pub fn rescale(&mut self, simd: S) {
        let (old, new) = (&mut self.state, &mut self.work.proposal);
        new.adopt(splat(simd, 0.0).simd_lt(1.0), old);
        let signed = self.random.uniform().mul_add(2.0, -1.0);
        let log_factor = signed * signed.abs() * REACH;
        let factor = exp(log_factor);

        let (mut pivot, events) = (splat(simd, 0.0), self.terms[0].events());
        for (&log_ne, &count) in old.path.log_ne.iter().zip(events) {
            pivot = log_ne.mul_add(count, pivot);
        }
        pivot /= events.iter().sum::<f64>();
        for log_ne in &mut new.path.log_ne {
            *log_ne = (*log_ne - pivot).mul_add(factor, pivot);
        }
        for increment in &mut new.path.increments {
            *increment *= factor;
        }
        new.hyper[0] += log_factor;
        new.scales.global = exp(new.hyper[0]);
        new.predict(simd, &self.link, &mut self.terms);

        let (level, scale_prior) = (self.prior.level(), self.prior.global_scale());
        let [before, after] = [&*old, &*new].map(|state| {
            let distance = state.path.log_ne[0] - level.mean();
            let prior = each(state.hyper[0], |log| scale_prior.log_density(log))
                - distance * distance * (0.5 * level.precision());
            (state.log_likelihoods.iter()).fold(prior, |sum, &term| sum + term)
        });
        old.adopt(ln(self.random.uniform()).simd_lt(after - before), new);
    }
}
