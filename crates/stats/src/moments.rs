//! Sums, means and variances of slices.

/// Independent partial sums, which let the compiler use vector instructions.
const LANES: usize = 8;

/// The sum of `term` over the pairs that both slices hold.
fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let len = a.len().min(b.len());
    let (a_blocks, a_rest) = a[..len].as_chunks::<LANES>();
    let (b_blocks, b_rest) = b[..len].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.into_iter().chain(rest).sum()
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The arithmetic mean; NaN if there are no values.
pub fn mean(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value) / values.len() as f64
}

/// The sample variance, with divisor n - 1; NaN if there are fewer than two values.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares = sum_pairs(values, values, |value, _| (value - centre).powi(2));
    squares / values.len().saturating_sub(1) as f64
}

/// The largest value that is a number.
pub(crate) fn maximum(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

/// The log of the sum of exponentials, free of overflow.
pub(crate) fn log_sum_exp(values: &[f64]) -> f64 {
    let top = maximum(values);
    top + values.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

/// Weights that sum to one, from their logs up to a constant.
pub(crate) fn normalise_logs(logs: &[f64]) -> Vec<f64> {
    let total = log_sum_exp(logs);
    logs.iter().map(|log| (log - total).exp()).collect()
}

pub(crate) fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|&value| value == values[0])
}

/// The log of the mean of the exponentials, without overflow.
///
/// ```
/// assert_eq!(skyshoe_stats::log_mean_exp(&[1000.0, 1000.0]), 1000.0);
/// ```
pub fn log_mean_exp(values: &[f64]) -> f64 {
    log_sum_exp(values) - (values.len() as f64).ln()
}
