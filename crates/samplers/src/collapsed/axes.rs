//! Proposals for the hyperparameters: the log global scale, then any coefficients.

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::warmup::Average;
use crate::simd::{LaneRandom, Lanes, exp, ln, splat};

/// The share of random-walk steps that should be accepted.
const WALK_ACCEPTANCE: f64 = 0.3;

/// Independent proposals are this much wider than the draws that they were fitted to.
const LEAP_WIDENING: f64 = 1.05;

/// A direction along which the hyperparameters vary independently of the other directions.
///
/// The directions are the columns of a unit triangular factor of their covariance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Axis {
    direction: Vec<f64>,
    /// The weights that give a point's coordinate on this axis.
    weights: Vec<f64>,
    /// The coordinate's mean and standard deviation, once a window has measured them.
    moments: Option<(f64, f64)>,
    stride: f64,
}

impl Axis {
    /// One axis for each hyperparameter by itself.
    pub fn separate(strides: &[f64]) -> Vec<Self> {
        let axis = |(index, &stride)| {
            let unit: Vec<f64> = (0..strides.len())
                .map(|other| f64::from(other == index))
                .collect();
            Self {
                direction: unit.clone(),
                weights: unit,
                moments: None,
                stride,
            }
        };
        strides.iter().enumerate().map(axis).collect()
    }

    /// Whether the axis knows enough to [leap](Self::propose).
    pub fn can_leap(&self) -> bool {
        self.moments.is_some()
    }

    /// Moves `point` along the axis, and returns the log Hastings ratio.
    ///
    /// A leap draws the coordinate afresh from a logistic distribution, whose tails are heavy enough
    /// to be safe. Otherwise the step is about `reach` strides either way: short steps would be wasted.
    #[inline(always)]
    pub fn propose<S: Simd>(
        &self,
        point: &mut [Lanes<S>],
        leap: bool,
        reach: f64,
        random: &mut LaneRandom<S>,
    ) -> Lanes<S> {
        let uniform = random.uniform();
        let zero = splat(uniform.simd, 0.0);
        let (step, log_hastings) = match self.moments.filter(|_| leap) {
            Some((mean, sd)) => {
                let width = LEAP_WIDENING * sd * 3.0_f64.sqrt() / PI;
                let mut old = zero - mean;
                for (&value, &weight) in point.iter().zip(&self.weights) {
                    old += value * weight;
                }
                let odds = exp(old.abs() / -width);
                let densities = odds / ((odds + 1.0) * (odds + 1.0) * uniform * (1.0 - uniform));
                (
                    ln(uniform / (1.0 - uniform)).mul_sub(width, old),
                    ln(densities),
                )
            }
            None => (
                ((uniform - 0.5).abs().mul_add(2.0, 0.5) * (reach * self.stride))
                    .copysign(uniform - 0.5),
                zero,
            ),
        };
        for (value, &direction) in point.iter_mut().zip(&self.direction) {
            *value += step * direction;
        }
        log_hastings
    }

    /// Lengthens the stride if too many steps are accepted, and shortens it if too few.
    pub fn learn_stride(&mut self, acceptance: f64, gain: f64) {
        self.stride *= (gain * (acceptance - WALK_ACCEPTANCE)).exp();
    }
}

/// Negates the first coefficient, the power of preferential sampling, and shifts the next, its
/// intercept. The proposal is symmetric, so the log Hastings ratio that it returns is zero.
///
/// Where the samples say more than the tree, the field turned upside down explains them as well
/// under the opposite power, and no sequence of small steps leads from one mode to the other.
#[inline(always)]
pub(super) fn mirror<S: Simd>(
    coefficients: &mut [Lanes<S>],
    random: &mut LaneRandom<S>,
) -> Lanes<S> {
    let power = coefficients[0];
    coefficients[0] = -power;
    if let Some(intercept) = coefficients.get_mut(1) {
        *intercept += random.uniform().mul_add(2.0, -1.0) * power;
    }
    splat(power.simd, 0.0)
}

/// Sums of the hyperparameters and of their products over a window.
pub(super) struct AxisSums<S: Simd> {
    values: Vec<Lanes<S>>,
    products: Vec<Lanes<S>>,
}

impl<S: Simd> AxisSums<S> {
    pub fn new(simd: S, count: usize) -> Self {
        Self {
            values: vec![splat(simd, 0.0); count],
            products: vec![splat(simd, 0.0); count * count],
        }
    }

    #[inline(always)]
    pub fn add(&mut self, point: &[Lanes<S>]) {
        for ((sum, &value), row) in self
            .values
            .iter_mut()
            .zip(point)
            .zip(self.products.chunks_mut(point.len()))
        {
            *sum += value;
            for (product, &other) in row.iter_mut().zip(point) {
                *product += value * other;
            }
        }
    }

    /// Turns the axes to fit the window, unless some hyperparameter never moved in it.
    pub fn refit(&self, axes: &mut Vec<Axis>, average: Average) {
        let count = axes.len();
        let means: Vec<f64> = self.values.iter().map(|&sum| average.of(sum)).collect();
        let covariance = |row: usize, column: usize| {
            average.of(self.products[row * count + column]) - means[row] * means[column]
        };
        let dot = |weights: &[f64], value: &dyn Fn(usize) -> f64| {
            (0..count)
                .map(|index| weights[index] * value(index))
                .sum::<f64>()
        };
        // Gram-Schmidt: each coordinate is a hyperparameter less its regression on the earlier ones.
        let mut fitted = Axis::separate(&axes.iter().map(|axis| axis.stride).collect::<Vec<_>>());
        for index in 0..count {
            let (earlier, rest) = fitted.split_at_mut(index);
            let axis = &mut rest[0];
            for other in earlier {
                axis.weights
                    .iter_mut()
                    .zip(&other.weights)
                    .for_each(|(weight, own)| *weight -= other.direction[index] * own);
            }
            let with = |row| dot(&axis.weights, &|column| covariance(row, column));
            let variance = with(index);
            if variance.is_nan() || variance <= 1e-12 * means[index].powi(2) {
                return;
            }
            axis.direction = (0..count)
                .map(|row| {
                    if row < index {
                        0.0
                    } else {
                        with(row) / variance
                    }
                })
                .collect();
            axis.moments = Some((dot(&axis.weights, &|index| means[index]), variance.sqrt()));
        }
        *axes = fitted;
    }
}
