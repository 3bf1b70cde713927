//! One chain's sums over cells, four cells at a time.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Lanes, exp, splat};
use crate::Likelihood;

/// The four values from `start`, with zeros past the end.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64], start: usize) -> Lanes<S> {
    match values[start..].first_chunk() {
        Some(chunk) => Lanes::load_array(simd, *chunk),
        None => Lanes::from_fn(simd, |lane| {
            values.get(start + lane).copied().unwrap_or(0.0)
        }),
    }
}

/// Writes as many of the lanes from `start` as fit.
#[inline(always)]
fn store<S: Simd>(lanes: Lanes<S>, values: &mut [f64], start: usize) {
    match values[start..].first_chunk_mut() {
        Some(chunk) => lanes.store_array(chunk),
        None => values[start..]
            .iter_mut()
            .zip(lanes.to_array())
            .for_each(|(value, lane)| *value = lane),
    }
}

/// The log-likelihood and, if asked for, its derivative in each cell.
pub(crate) fn log_likelihood(
    likelihood: &Likelihood,
    log_ne: &[f64],
    mut gradient: Option<&mut [f64]>,
) -> f64 {
    dispatch!(Level::new(), simd => {
        let mut total = splat(simd, 0.0);
        for start in (0..log_ne.len()).step_by(LANES) {
            let (events, log_ne) = (load(simd, likelihood.events(), start), load(simd, log_ne, start));
            let expected = load(simd, likelihood.exposure(), start) * exp(-log_ne);
            total -= events.mul_add(log_ne, expected);
            if let Some(gradient) = gradient.as_deref_mut() {
                store(expected - events, gradient, start);
            }
        }
        total.reduce_sum()
    })
}

/// From the logs of standard half-Cauchy scales, writes the scales and the slopes of their log
/// density, and returns that density up to a constant.
#[cfg(feature = "nuts")]
pub(crate) fn half_cauchy_scales(logs: &[f64], scales: &mut [f64], slopes: &mut [f64]) -> f64 {
    dispatch!(Level::new(), simd => {
        let mut density = super::LogProduct::new(simd);
        for start in (0..logs.len()).step_by(LANES) {
            let scale = exp(load(simd, logs, start));
            let inverse = scale.mul_add(scale, 1.0).recip();
            density.multiply(scale * inverse);
            store(scale, scales, start);
            store(inverse.mul_add(2.0, -1.0), slopes, start);
        }
        density.ln().reduce_sum()
    })
}
