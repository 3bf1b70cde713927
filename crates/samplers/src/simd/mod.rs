//! Arithmetic on four numbers at once, with the instruction set chosen at run time.

mod math;
mod random;
mod slices;

use fearless_simd::{f64x4, prelude::*};

pub(crate) use math::{LogProduct, exp, ln, rough_exp};
pub(crate) use random::LaneRandom;
#[cfg(feature = "nuts")]
pub(crate) use slices::half_cauchy_scales;
pub(crate) use slices::log_likelihood;

/// The numbers in a vector.
pub(crate) const LANES: usize = 4;

/// One number for each of four chains, or for each of four cells.
pub(crate) type Lanes<S> = f64x4<S>;

/// `value` in every lane.
#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f64) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// Applies a scalar function to each lane; for work that is done once a sweep, not once a cell.
#[inline(always)]
pub(crate) fn each<S: Simd>(values: Lanes<S>, function: impl Fn(f64) -> f64) -> Lanes<S> {
    Lanes::load_array(values.simd, values.to_array().map(function))
}
