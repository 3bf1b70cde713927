//! Pareto smoothing of importance weights, after Vehtari, Simpson, Gelman, Yao and Gabry (2024).

use crate::moments::{dot, is_constant, maximum, normalise_logs};

/// The fewest weights to which a tail is fitted.
const SHORTEST_TAIL: usize = 5;

/// Replaces the largest log weights by the quantiles of a tail fitted to them, and returns that
/// tail's shape k. If none can be fitted, k is infinite and the weights keep their proportions.
pub(crate) fn smooth(log_weights: &mut [f64]) -> f64 {
    let draws = log_weights.len() as f64;
    let length = (0.2 * draws).min(3.0 * draws.sqrt()).ceil() as usize;
    if length < SHORTEST_TAIL {
        return f64::INFINITY;
    }
    let top = maximum(log_weights);
    log_weights.iter_mut().for_each(|weight| *weight -= top);

    let mut order: Vec<usize> = (0..log_weights.len()).collect();
    let by_weight = |&a: &usize, &b: &usize| log_weights[a].total_cmp(&log_weights[b]);
    let (_, last_below, tail) =
        order.select_nth_unstable_by(log_weights.len() - length - 1, by_weight);
    tail.sort_unstable_by(by_weight);
    let threshold = log_weights[*last_below].exp();
    let excess = |&draw: &usize| log_weights[draw].exp() - threshold;
    let excesses: Vec<f64> = tail.iter().map(excess).collect();

    let Some(fitted) = GeneralisedPareto::fit(&excesses) else {
        return f64::INFINITY;
    };
    for (rank, &draw) in tail.iter().enumerate() {
        let weight = threshold + fitted.quantile((rank as f64 + 0.5) / length as f64);
        log_weights[draw] = weight.ln().min(0.0);
    }
    fitted.shape
}

struct GeneralisedPareto {
    shape: f64,
    scale: f64,
}

impl GeneralisedPareto {
    /// The estimate of Zhang and Stephens (2009) from ascending values: the posterior mean of
    /// shape / scale over a grid of its prior's quantiles, with the shape profiled out.
    fn fit(ascending: &[f64]) -> Option<Self> {
        if is_constant(ascending) {
            return None;
        }
        let n = ascending.len() as f64;
        let quartile = ascending[(n / 4.0).round() as usize - 1];
        let largest = ascending[ascending.len() - 1];
        let points = 30 + ascending.len().isqrt();
        let ratios: Vec<f64> = (0..points)
            .map(|point| (points as f64 / (point as f64 + 0.5)).sqrt() - 1.0)
            .map(|step| step / (3.0 * quartile) - 1.0 / largest)
            .collect();

        // These logarithms are most of LOO's time, so one serves for several factors.
        let best_shape = |ratio: f64| {
            let log = |values: &[f64]| values.iter().map(|x| 1.0 + ratio * x).product::<f64>().ln();
            ascending.chunks(8).map(log).sum::<f64>() / n
        };
        let profile = |&ratio: &f64| {
            let shape = best_shape(ratio);
            n * ((ratio / shape).ln() - shape - 1.0)
        };
        let log_likelihoods: Vec<f64> = ratios.iter().map(profile).collect();
        let ratio = dot(&ratios, &normalise_logs(&log_likelihoods));
        let shape = best_shape(ratio);
        shape.is_finite().then(|| Self {
            // A prior worth ten values at 0.5 steadies short tails.
            shape: (n * shape + 5.0) / (n + 10.0),
            scale: shape / ratio,
        })
    }

    fn quantile(&self, p: f64) -> f64 {
        self.scale * (-self.shape * (-p).ln_1p()).exp_m1() / self.shape
    }
}
