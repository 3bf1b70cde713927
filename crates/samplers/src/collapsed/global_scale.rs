//! Proposals for the log global scale.

use fearless_simd::prelude::*;

use super::tuning::Tuning;
use crate::simd::{LaneRandom, Lanes, ln, splat};

/// A proposed value, and the log of the reverse proposal's density over the forward one's.
pub(super) struct Proposal<S: Simd> {
    pub log_scale: Lanes<S>,
    pub log_hastings: Lanes<S>,
}

/// A step of about `stride` in either direction. Avoiding short steps mixes faster than a normal walk.
#[inline(always)]
pub(super) fn walk<S: Simd>(
    from: Lanes<S>,
    tuning: &Tuning,
    random: &mut LaneRandom<S>,
) -> Proposal<S> {
    let signed = random.uniform() - 0.5;
    let step = (signed.abs().mul_add(2.0, 0.5) * tuning.stride).copysign(signed);
    Proposal {
        log_scale: from + step,
        log_hastings: splat(from.simd, 0.0),
    }
}

/// An independent draw from a logistic distribution with warm-up's mean and standard deviation.
#[inline(always)]
pub(super) fn leap<S: Simd>(
    from: Lanes<S>,
    (mean, sd): (f64, f64),
    random: &mut LaneRandom<S>,
) -> Proposal<S> {
    let width = sd * 3.0_f64.sqrt() / std::f64::consts::PI * 1.05;
    let uniform = random.uniform();
    let odds = crate::simd::exp((from - mean).abs() / -width);
    Proposal {
        log_scale: ln(uniform / (1.0 - uniform)).mul_add(width, mean),
        log_hastings: ln(odds / ((odds + 1.0) * (odds + 1.0) * uniform * (1.0 - uniform))),
    }
}
