//! Posterior probabilities of models.

use rayon::prelude::*;
use skyshoe_inference::{Fit, MarginalLikelihood};
use skyshoe_stats::{Seed, model_weights};

/// The evidence for one run's model, among those it was compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The density of the coalescent times under the model.
    pub marginal: MarginalLikelihood,
    /// The model's probability, if all were equally probable beforehand.
    pub probability: f64,
    /// The Monte Carlo standard error of that probability.
    pub probability_se: f64,
}

/// The evidence for each fit, from its own seed unless another is given.
pub(super) fn weigh(fits: &[&Fit], seed: Option<u64>) -> skyshoe_inference::Result<Vec<Evidence>> {
    let estimate = |(index, fit): (usize, &&Fit)| {
        // Runs that share a seed must still have independent errors.
        let seed = Seed::new(seed.unwrap_or(fit.seed())).child("marginal");
        fit.marginal_likelihood(seed.index(index as u64))
    };
    // Collecting first makes the error that of the first fit to fail, on any number of threads.
    let marginals: Vec<_> = fits.par_iter().enumerate().map(estimate).collect();
    let marginals = marginals.into_iter().collect::<Result<Vec<_>, _>>()?;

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
