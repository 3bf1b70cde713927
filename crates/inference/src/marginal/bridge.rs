//! The ratios of several distributions' normalising constants, from draws of each (Geyer 1994).

use ndarray::{Array1, Array2, Axis};
use skyshoe_stats::log_mean_exp;

/// The error comes from leaving out, in turn, each of this many stretches of every run.
pub(super) const BLOCKS: usize = 8;

/// The draws that two runs must share, in effect, for their ratio to be trusted.
const LEAST_OVERLAP: f64 = 5.0;

/// The log constants, with a mean of 0.
pub(super) struct Ratios {
    pub logs: Array1<f64>,
    /// Independent errors, each as the change that one standard deviation makes to every log.
    pub errors: Vec<Vec<f64>>,
}

/// Takes the log density of each draw (column) under each model (row), up to a term for each draw.
/// The draws come from one model after another, and as many from each.
///
/// Gives `None` unless a chain of overlapping runs leads from each to every other.
pub(super) fn ratios(logs: &Array2<f64>) -> Option<Ratios> {
    let (models, per_run) = (logs.nrows(), logs.ncols() / logs.nrows());
    let (whole, shares) = solve(logs);
    let overlaps = 2.0 * shares.dot(&shares.t());
    let mut reached = vec![0];
    while let Some(next) = (0..models).find(|model| {
        let touches = |&other: &usize| overlaps[[*model, other]] >= LEAST_OVERLAP;
        !reached.contains(model) && reached.iter().any(touches)
    }) {
        reached.push(next);
    }

    let error = |block: usize| {
        let kept = (0..logs.ncols()).filter(|draw| draw % per_run * BLOCKS / per_run != block);
        let without = solve(&logs.select(Axis(1), &Vec::from_iter(kept))).0;
        ((without - &whole) * (1.0 - 1.0 / BLOCKS as f64).sqrt()).to_vec()
    };
    (reached.len() == models).then(|| Ratios {
        errors: (0..BLOCKS).map(error).collect(),
        logs: whole.clone(),
    })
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
