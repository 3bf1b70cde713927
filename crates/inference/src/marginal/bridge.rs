//! The ratios of several distributions' normalising constants, from draws of each (Geyer 1994).

use ndarray::{Array1, Array2, Axis};
use skyshoe_stats::{log_mean_exp, variance};

use super::MarginalLikelihood;

/// The error comes from leaving out, in turn, each of this many stretches of every run.
pub(super) const BLOCKS: usize = 8;

/// The draws that a run must share with the others, in effect, for its ratio to be trusted.
const LEAST_OVERLAP: f64 = 5.0;

/// Takes the log density of each draw (column) under each model (row), up to a term for each draw.
/// The draws come from one model after another, and as many from each.
pub(super) fn ratios(logs: &Array2<f64>) -> Vec<MarginalLikelihood> {
    let (models, per_run) = (logs.nrows(), logs.ncols() / logs.nrows());
    let (whole, shares) = solve(logs);
    let without = |block: usize| {
        let kept = (0..logs.ncols()).filter(|draw| draw % per_run * BLOCKS / per_run != block);
        solve(&logs.select(Axis(1), &Vec::from_iter(kept))).0
    };
    let partial: Vec<Array1<f64>> = (0..BLOCKS).map(without).collect();
    // Centring ties the errors together. This factor lets them be combined as if it did not.
    let untie = models as f64 / (models as f64 - 1.0).max(1.0);
    let marginal = |model: usize| {
        let spread = variance(&Vec::from_iter(partial.iter().map(|logs| logs[model])));
        let overlap = shares.row(model).mapv(|share| share * (1.0 - share)).sum();
        MarginalLikelihood {
            log: whole[model],
            se: (untie * spread * (BLOCKS - 1).pow(2) as f64 / BLOCKS as f64).sqrt(),
            converged: models == 1 || 2.0 * overlap >= LEAST_OVERLAP,
        }
    };
    (0..models).map(marginal).collect()
}

/// The log constants, with a mean of 0, and the probability that each draw came from each model.
///
/// At the solution, those probabilities give every model the same total.
fn solve(logs: &Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    const MOST_ITERATIONS: usize = 2000;
    let (mut constants, mut shares) = (Array1::<f64>::zeros(logs.nrows()), logs.clone());
    for _ in 0..MOST_ITERATIONS {
        shares = logs - &constants.view().insert_axis(Axis(1));
        for mut draw in shares.columns_mut() {
            draw -= log_mean_exp(&draw.to_vec());
        }
        let steps = shares.map_axis(Axis(1), |model| log_mean_exp(&model.to_vec()));
        constants += &steps;
        if steps.iter().all(|step| step.abs() < 1e-6) {
            break;
        }
    }
    let models = logs.nrows() as f64;
    (
        &constants - constants.sum() / models,
        shares.mapv(|log| log.exp() / models),
    )
}
