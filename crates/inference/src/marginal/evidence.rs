//! Posterior probabilities of models.

use skyshoe_stats::model_weights;

use super::MarginalLikelihood;

/// The evidence for one fit's model, among those it was compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The density of the data under the model. Where the tree is sampled it is known only up to a
    /// common factor, which is chosen to make the mean of the logs 0.
    pub marginal: MarginalLikelihood,
    /// The model's probability, if all were equally probable beforehand.
    pub probability: f64,
    /// The Monte Carlo standard error of that probability.
    pub probability_se: f64,
}

/// Takes estimates with errors of their own, and further independent errors that each move all the
/// logs at once, by one standard deviation.
pub(super) fn evidence(marginals: &[MarginalLikelihood], shared: &[Vec<f64>]) -> Vec<Evidence> {
    let models = 0..marginals.len();
    let alone = |own: usize| {
        let moved = |model| f64::from(model == own) * marginals[own].se;
        models.clone().map(moved).collect()
    };
    let errors: Vec<Vec<f64>> = models.clone().map(alone).chain(shared.to_vec()).collect();
    let probabilities = model_weights(&Vec::from_iter(marginals.iter().map(|one| -2.0 * one.log)));
    let evidence = |own: usize| {
        // The derivative of p_i in log marginal j is p_i (δ_ij - p_j).
        let relative = |error: &Vec<f64>| {
            error[own]
                - error
                    .iter()
                    .zip(&probabilities)
                    .map(|(e, p)| e * p)
                    .sum::<f64>()
        };
        Evidence {
            marginal: MarginalLikelihood {
                se: errors.iter().map(|error| error[own]).fold(0.0, f64::hypot),
                ..marginals[own]
            },
            probability: probabilities[own],
            probability_se: probabilities[own] * errors.iter().map(relative).fold(0.0, f64::hypot),
        }
    };
    models.clone().map(evidence).collect()
}
