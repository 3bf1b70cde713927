//! The worst of a fit's convergence diagnostics.

use serde::Serialize;
use skyshoe_inference::Fit;
use skyshoe_stats::Summary;

/// Extremes over the parameters for which each diagnostic is defined. NaN if there are none.
#[derive(Serialize)]
pub struct Diagnostics {
    pub max_r_hat: f64,
    pub min_ess_bulk: f64,
    pub min_ess_tail: f64,
    pub frozen: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clade_spread: Option<f64>,
}

impl Diagnostics {
    pub fn of(fit: &Fit) -> Self {
        let all = |pick: fn(&Summary) -> f64| fit.summaries().iter().map(pick);
        Self {
            max_r_hat: all(|summary| summary.r_hat).fold(f64::NAN, f64::max),
            min_ess_bulk: all(|summary| summary.ess_bulk).fold(f64::NAN, f64::min),
            min_ess_tail: all(|summary| summary.ess_tail).fold(f64::NAN, f64::min),
            clade_spread: fit.record().clade_spread,
            frozen: fit.summaries().iter().any(|summary| summary.frozen),
        }
    }
}
