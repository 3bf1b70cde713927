use serde::{Deserialize, Serialize};
use statrs::function::gamma::{gamma_lr, ln_gamma};

use crate::Result;
use crate::error::require;

/// Which rate stands for each equally likely slice of a gamma distribution.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Discretization {
    /// The slice's mean, as in PAML, phangorn and IQ-TREE.
    #[default]
    Mean,
    /// The slice's median, rescaled to a mean of 1, as in BEAST.
    Median,
}

/// How the substitution rate varies among sites. Its mean over all sites is 1.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteRates {
    rates: Vec<f64>,
    invariant_share: f64,
}

impl SiteRates {
    /// The most gamma categories allowed.
    pub const MAX_CATEGORIES: usize = 32;

    /// One rate at every site.
    pub fn uniform() -> Self {
        Self {
            rates: vec![1.0],
            invariant_share: 0.0,
        }
    }

    /// Equally likely categories that follow a gamma distribution.
    pub fn gamma(shape: f64, categories: usize, discretization: Discretization) -> Result<Self> {
        require(
            (1e-3..=1e3).contains(&shape),
            "the gamma shape",
            "between 0.001 and 1000",
            shape,
        )?;
        let count = categories as f64;
        let allowed = (1..=Self::MAX_CATEGORIES).contains(&categories);
        require(
            allowed,
            "the number of gamma categories",
            "between 1 and 32",
            count,
        )?;

        let quantile = |slices: f64| gamma_quantile(shape, slices / count);
        let mut rates: Vec<f64> = match discretization {
            Discretization::Median => (0..categories).map(|k| quantile(k as f64 + 0.5)).collect(),
            Discretization::Mean => {
                // The share of the mean that lies below x is the distribution function of shape + 1.
                let share = |x: f64| {
                    if x > 0.0 {
                        gamma_lr(shape + 1.0, x)
                    } else {
                        0.0
                    }
                };
                let inner = (1..categories).map(|k| share(quantile(k as f64)));
                let shares: Vec<f64> = [0.0].into_iter().chain(inner).chain([1.0]).collect();
                shares
                    .array_windows()
                    .map(|[before, after]| after - before)
                    .collect()
            }
        };
        let mean = rates.iter().sum::<f64>() / count;
        require(
            mean > 0.0,
            "the gamma shape",
            "larger for so few categories",
            shape,
        )?;
        rates.iter_mut().for_each(|rate| *rate /= mean);
        Ok(Self {
            rates,
            invariant_share: 0.0,
        })
    }

    /// Stops a share of the sites from changing, and speeds up the rest to keep the mean.
    pub fn with_invariant(mut self, share: f64) -> Result<Self> {
        require(
            (0.0..1.0).contains(&share),
            "the share of invariant sites",
            "at least 0 and below 1",
            share,
        )?;
        let speed_up = (1.0 - self.invariant_share) / (1.0 - share);
        self.rates.iter_mut().for_each(|rate| *rate *= speed_up);
        self.invariant_share = share;
        Ok(self)
    }

    /// The rate of each category of variable sites.
    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// The probability that a site cannot change.
    pub fn invariant_share(&self) -> f64 {
        self.invariant_share
    }

    /// The probability of each category of variable sites.
    pub(crate) fn category_share(&self) -> f64 {
        (1.0 - self.invariant_share) / self.rates.len() as f64
    }
}

/// A quantile of the gamma distribution with unit scale.
///
/// Newton's method on the logs of both axes, where the distribution function is concave, stays
/// accurate for small shapes, whose quantiles are hundreds of orders of magnitude below 1.
fn gamma_quantile(shape: f64, probability: f64) -> f64 {
    let near_zero = (probability.ln() + ln_gamma(shape + 1.0)) / shape;
    if near_zero < -40.0 {
        return near_zero.exp();
    }
    let mut log_x = if shape > 1.0 { shape.ln() } else { near_zero };
    for _ in 0..100 {
        let x = log_x.exp();
        let below = gamma_lr(shape, x);
        let slope = (shape * log_x - x - ln_gamma(shape)).exp() / below;
        let step = (probability / below).ln() / slope;
        log_x += step;
        if step.abs() < 1e-9 {
            break;
        }
    }
    log_x.exp()
}
