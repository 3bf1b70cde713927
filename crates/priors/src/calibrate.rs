//! The default scale of the prior on the global scale.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::Order;

/// The prior probability that the field varies more than the classic skyline does.
const EXCEEDANCE: f64 = 0.05;

/// The variance of a log exponential variate: what a constant population's skyline would show.
const CONSTANT_POPULATION_VARIANCE: f64 = PI * PI / 6.0;

/// An estimate this far below the median comes from a tie that rounding has pulled apart.
const TIE: f64 = 1e-10;

/// Chooses ζ so that the field is unlikely to vary more than the classic skyline estimates do.
///
/// `skyline` holds the exposure between successive coalescences. Ties give zeros, which are left
/// out. Where too few estimates remain to show any spread, a constant population's stands in.
///
/// ```
/// use skyshoe_priors::{Order, calibrate_zeta};
/// let with_tie = calibrate_zeta(&[0.5, 0.0, 2.0, 1.0], 100, Order::First);
/// assert_eq!(with_tie, calibrate_zeta(&[0.5, 2.0, 1.0], 100, Order::First));
/// ```
pub fn calibrate_zeta(skyline: &[f64], cells: usize, order: Order) -> f64 {
    let variance = log_variance(skyline).unwrap_or(CONSTANT_POPULATION_VARIANCE);
    let log_sds = (0..cells.max(1)).map(|steps| {
        let steps = steps as f64;
        let drift = match order {
            Order::First => steps,
            Order::Second => steps * (steps + 1.0) * (2.0 * steps + 1.0) / 6.0,
        };
        0.5 * (variance + drift).ln()
    });
    let typical_sd = (log_sds.sum::<f64>() / cells.max(1) as f64).exp();
    variance.sqrt() / (typical_sd * (FRAC_PI_2 * (1.0 - EXCEEDANCE)).tan())
}

/// The sample variance of the logs of the estimates that are not ties, if they differ.
fn log_variance(skyline: &[f64]) -> Option<f64> {
    let mut logs: Vec<f64> = skyline
        .iter()
        .map(|estimate| estimate.ln())
        .filter(|log| log.is_finite())
        .collect();
    if logs.len() < 2 {
        return None;
    }
    let middle = logs.len() / 2;
    let floor = *logs.select_nth_unstable_by(middle, f64::total_cmp).1 + TIE.ln();
    logs.retain(|&log| log > floor);
    let count = logs.len() as f64;
    let mean = logs.iter().sum::<f64>() / count;
    let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (variance > TIE).then_some(variance)
}
