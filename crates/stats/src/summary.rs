//! Everything that is reported about one parameter.

use ndarray::ArrayView2;
use serde::{Deserialize, Deserializer, Serialize};
use statrs::function::beta::inv_beta_reg;

use crate::chains::SplitChains;
use crate::diagnostics::effective_size;
use crate::moments::{mean, variance};
use crate::ranks::quantile;

/// A parameter's posterior, and how far the chains can be trusted about it.
///
/// An undefined value is NaN. JSON holds it as `null`, which reads back as NaN.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The posterior mean.
    #[serde(deserialize_with = "null_as_nan")]
    pub mean: f64,
    /// The posterior standard deviation.
    #[serde(deserialize_with = "null_as_nan")]
    pub sd: f64,
    /// The 2.5% quantile.
    #[serde(deserialize_with = "null_as_nan")]
    pub lower95: f64,
    /// The 25% quantile.
    #[serde(deserialize_with = "null_as_nan")]
    pub lower50: f64,
    /// The 50% quantile.
    #[serde(deserialize_with = "null_as_nan")]
    pub median: f64,
    /// The 75% quantile.
    #[serde(deserialize_with = "null_as_nan")]
    pub upper50: f64,
    /// The 97.5% quantile.
    #[serde(deserialize_with = "null_as_nan")]
    pub upper95: f64,
    /// See [`r_hat`](crate::r_hat).
    #[serde(deserialize_with = "null_as_nan")]
    pub r_hat: f64,
    /// See [`ess_bulk`](crate::ess_bulk).
    #[serde(deserialize_with = "null_as_nan")]
    pub ess_bulk: f64,
    /// See [`ess_tail`](crate::ess_tail).
    #[serde(deserialize_with = "null_as_nan")]
    pub ess_tail: f64,
    /// The Monte Carlo standard error of the mean.
    #[serde(deserialize_with = "null_as_nan")]
    pub mcse_mean: f64,
    /// The Monte Carlo standard error of the median.
    #[serde(deserialize_with = "null_as_nan")]
    pub mcse_median: f64,
    /// Whether some chain holds one value throughout.
    pub frozen: bool,
}

impl Summary {
    /// The largest R-hat that counts as converged.
    pub const MAX_R_HAT: f64 = 1.01;
    /// The smallest bulk or tail effective sample size that counts as converged.
    pub const MIN_ESS: f64 = 400.0;

    const UNDEFINED: Self = Self {
        mean: f64::NAN,
        sd: f64::NAN,
        lower95: f64::NAN,
        lower50: f64::NAN,
        median: f64::NAN,
        upper50: f64::NAN,
        upper95: f64::NAN,
        r_hat: f64::NAN,
        ess_bulk: f64::NAN,
        ess_tail: f64::NAN,
        mcse_mean: f64::NAN,
        mcse_median: f64::NAN,
        frozen: false,
    };

    /// Summarises draws given as a row per chain. If one is not finite, every value is NaN.
    pub fn of(draws: ArrayView2<f64>) -> Self {
        let Some(chains) = SplitChains::new(draws) else {
            return Self::UNDEFINED;
        };
        let sorted = &chains.sorted;
        let sd = variance(sorted).sqrt();
        let mut bulk = chains.bulk();
        Self {
            mean: mean(sorted),
            sd,
            lower95: quantile(sorted, 0.025),
            lower50: quantile(sorted, 0.25),
            median: quantile(sorted, 0.5),
            upper50: quantile(sorted, 0.75),
            upper95: quantile(sorted, 0.975),
            r_hat: chains.r_hat(bulk.as_mut()),
            ess_bulk: effective_size(bulk),
            ess_tail: chains.ess_tail(),
            mcse_mean: sd / effective_size(chains.raw()).sqrt(),
            mcse_median: median_error(sorted, effective_size(chains.indicators(0.5))),
            frozen: chains.frozen,
        }
    }

    /// Whether every chain moved, R-hat is at most 1.01, and both sample sizes are at least 400.
    pub fn converged(&self) -> bool {
        !self.frozen
            && self.r_hat <= Self::MAX_R_HAT
            && self.ess_bulk >= Self::MIN_ESS
            && self.ess_tail >= Self::MIN_ESS
    }
}

/// Half the distance between the draws that lie one standard error either side of the median.
fn median_error(sorted: &[f64], ess: f64) -> f64 {
    const ONE_SD_BELOW: f64 = 0.158_655_3;
    if ess.is_nan() {
        return f64::NAN;
    }
    // The share of the posterior below the sample median has a symmetric beta distribution.
    let shape = ess / 2.0 + 1.0;
    let share = inv_beta_reg(shape, shape, ONE_SD_BELOW);
    let outside = (share * sorted.len() as f64) as usize;
    (sorted[sorted.len() - outside - 1] - sorted[outside.saturating_sub(1)]) / 2.0
}

fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}
