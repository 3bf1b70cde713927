//! Posterior probabilities of models.

use skyshoe_inference::{Fit, MarginalLikelihood, marginal_likelihoods};
use skyshoe_stats::{Seed, model_weights};

/// The evidence for one run's model, among those it was compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The density of the data under the model; up to a common factor where the tree is sampled.
    pub marginal: MarginalLikelihood,
    /// The model's probability, if all were equally probable beforehand.
    pub probability: f64,
    /// The Monte Carlo standard error of that probability.
    pub probability_se: f64,
}

/// The evidence for each fit, from its own seed unless another is given.
pub(super) fn weigh(fits: &[&Fit], seed: Option<u64>) -> skyshoe_inference::Result<Vec<Evidence>> {
    // Runs that share a seed must still have independent errors.
    let own = |fit: &Fit| Seed::new(seed.unwrap_or(fit.seed())).child("marginal");
    let seeded = (0..)
        .zip(fits)
        .map(|(index, &fit)| (fit, own(fit).index(index)));
    let marginals = marginal_likelihoods(&Vec::from_iter(seeded))?;

    let probabilities = model_weights(&Vec::from_iter(marginals.iter().map(|m| -2.0 * m.log)));
    let evidence = |own: usize| {
        // The derivative of p_i in log marginal j is p_i (δ_ij - p_j).
        let part =
            |other: usize| (f64::from(own == other) - probabilities[other]) * marginals[other].se;
        Evidence {
            marginal: marginals[own],
            probability: probabilities[own],
            probability_se: probabilities[own] * (0..fits.len()).map(part).fold(0.0, f64::hypot),
        }
    };
    Ok((0..fits.len()).map(evidence).collect())
}
