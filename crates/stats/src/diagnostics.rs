//! R-hat and effective sample sizes, after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
//!
//! Each is NaN where it is undefined: for draws that are too few, constant or not finite.

use ndarray::ArrayView2;

use crate::autocovariance::{Autocovariance, Series};
use crate::chains::SplitChains;
use crate::moments::variance;

/// Rank-normalised split R-hat: the larger of its values for location and for spread.
///
/// `draws` has a row per chain. NaN if they are too few, constant or not finite.
pub fn r_hat(draws: ArrayView2<f64>) -> f64 {
    diagnose(draws, |chains| chains.r_hat(chains.bulk().as_mut()))
}

/// The effective sample size of the rank-normalised draws. Takes draws as [`r_hat`] does.
pub fn ess_bulk(draws: ArrayView2<f64>) -> f64 {
    diagnose(draws, |chains| effective_size(chains.bulk()))
}

/// The effective sample size of the mean. Takes draws as [`r_hat`] does.
pub fn ess_mean(draws: ArrayView2<f64>) -> f64 {
    diagnose(draws, |chains| effective_size(chains.raw()))
}

/// The smaller effective sample size of the 5% and 95% quantiles. Takes draws as [`r_hat`] does.
pub fn ess_tail(draws: ArrayView2<f64>) -> f64 {
    diagnose(draws, SplitChains::ess_tail)
}

/// The effective sample size of the `p` quantile. Takes draws as [`r_hat`] does.
pub fn ess_quantile(draws: ArrayView2<f64>, p: f64) -> f64 {
    diagnose(draws, |chains| effective_size(chains.indicators(p)))
}

fn diagnose(draws: ArrayView2<f64>, diagnostic: impl FnOnce(&SplitChains) -> f64) -> f64 {
    SplitChains::new(draws)
        .as_ref()
        .map_or(f64::NAN, diagnostic)
}

impl SplitChains {
    /// Borrows the bulk scores, which the bulk effective sample size needs too.
    pub(crate) fn r_hat(&self, bulk: Option<&mut Series>) -> f64 {
        let reduction = |series: &mut Series| {
            let Variances { within, pooled } = Variances::of(series);
            (pooled / within).sqrt()
        };
        match (bulk, self.folded()) {
            (Some(bulk), Some(mut folded)) => reduction(bulk).max(reduction(&mut folded)),
            _ => f64::NAN,
        }
    }

    pub(crate) fn ess_tail(&self) -> f64 {
        let [low, high] = [0.05, 0.95].map(|p| effective_size(self.indicators(p)));
        // `f64::min` would hide an undefined tail.
        if low.is_nan() || low < high {
            low
        } else {
            high
        }
    }
}

/// Two estimates of the posterior variance, which agree once the chains have mixed.
struct Variances {
    within: f64,
    pooled: f64,
}

impl Variances {
    fn of(chains: &mut impl Autocovariance) -> Self {
        let length = chains.length() as f64;
        let squares = chains.lagged_products(0) / chains.means().len() as f64;
        Self {
            within: squares / (length - 1.0),
            pooled: squares / length + variance(chains.means()),
        }
    }
}

/// The number of draws over their autocorrelation time, by Geyer's initial monotone sequence.
pub(crate) fn effective_size(chains: Option<impl Autocovariance>) -> f64 {
    let Some(mut chains) = chains.filter(|chains| chains.length() >= 3) else {
        return f64::NAN;
    };
    let length = chains.length();
    let draws = (length * chains.means().len()) as f64;
    let Variances { within, pooled } = Variances::of(&mut chains);
    if !pooled.is_normal() {
        return f64::NAN;
    }
    let mut correlation = |lag| 1.0 - (within - chains.lagged_products(lag) / draws) / pooled;

    // A reversible chain's correlations, added in pairs, are positive and decreasing. Sum the
    // pairs under that constraint until noise turns one negative.
    let (mut lag, mut even, mut pair) = (0, 1.0, 1.0 + correlation(1));
    let (mut sum, mut ceiling) = (0.0, f64::INFINITY);
    while pair > 0.0 && lag + 5 < length {
        ceiling = ceiling.min(pair);
        sum += ceiling;
        lag += 2;
        even = correlation(lag);
        pair = even + correlation(lag + 1);
    }
    let last = if pair >= 0.0 { even } else { even.max(0.0) };
    // With no pair to sum, count half the draws, as R's posterior does.
    let time = if lag == 0 {
        2.0
    } else {
        2.0 * sum - 1.0 + last
    };
    // Antithetic chains can drive the estimated time to zero.
    draws / time.max(1.0 / draws.log10())
}
