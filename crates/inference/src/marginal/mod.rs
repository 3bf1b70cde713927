//! Marginal likelihoods, by which models are compared.
//!
//! The log-likelihood is linear in each cell's events and exposure. So every posterior on the way
//! from one set of counts to another, or from none at all, is one that the ordinary sampler can draw from.

mod bridge;
mod evidence;
mod stones;
#[cfg(test)]
mod tests;
mod trees;

use rayon::prelude::*;
use skyshoe_genealogy::Events;
use skyshoe_priors::FieldPrior;
use skyshoe_samplers::Extensions;
use skyshoe_stats::Seed;

pub use self::evidence::Evidence;
use self::stones::stepping_stones;
use crate::design::likelihood;
use crate::error::in_order;
use crate::{Error, Fit, Result};

/// The density of the data, averaged over the prior.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct MarginalLikelihood {
    /// Its logarithm.
    pub log: f64,
    /// The Monte Carlo standard error of the logarithm.
    pub se: f64,
    /// Whether the chains agreed at every step. If not, the error is understated.
    pub converged: bool,
}

impl Fit {
    /// Estimates the marginal likelihood from fresh chains, at the cost of about ten fits.
    ///
    /// It is the density of the coalescent times, and of the sampling times if they are modelled.
    ///
    /// # Errors
    /// If the prior is improper, or the times were sampled: see [`weigh_models`].
    pub fn marginal_likelihood(&self, seed: Seed) -> Result<MarginalLikelihood> {
        let (prior, extensions) = self.proper_terms()?;
        if self.samples_times() {
            return Err(Error::NoMarginal(
                "the tree is sampled, so only ratios between models can be estimated",
            ));
        }
        let counts = likelihood(self.counts().clone())?.0;
        let mut marginal = stepping_stones(&prior, &extensions, &counts, seed)?;
        // Any pair of lineages gives the same times.
        let pairs = |(events, ploidy): (&Events, &f64)| {
            let waits = events.intervals().filter(|wait| wait.ends_in_coalescence);
            waits.map(|wait| (wait.pairs() / ploidy).ln()).sum::<f64>()
        };
        marginal.log += self
            .loci()
            .iter()
            .zip(self.ploidy())
            .map(pairs)
            .sum::<f64>();
        Ok(marginal)
    }

    fn proper_terms(&self) -> Result<(FieldPrior, Extensions)> {
        if self.zeta().is_none() {
            return Err(Error::NoMarginal("the skygrid prior is improper"));
        }
        if self.record().pooled_trees.is_some() {
            return Err(Error::NoMarginal(
                "posterior trees already carry the prior of the program that made them",
            ));
        }
        self.prior_terms()
    }
}

/// Weighs fits to one data set against each other, on the current rayon pool. Each fit has its seed.
/// Where the tree was sampled, the evidence integrates over it.
///
/// # Errors
/// If a prior is improper, the fits differ in more than their models of Ne, or their trees are
/// too unlike.
pub fn weigh_models(fits: &[(&Fit, Seed)]) -> Result<Vec<Evidence>> {
    let differ = |same: fn(&Fit, &Fit) -> bool| !fits.iter().all(|(fit, _)| same(fit, fits[0].0));
    if differ(|a, b| a.samples_times() == b.samples_times()) {
        return Err(Error::NoMarginal("only some of the runs sample the tree"));
    }
    if differ(|a, b| a.record().sampling_times.is_some() == b.record().sampling_times.is_some()) {
        return Err(Error::NoMarginal(
            "only some of the runs model the sampling times, so they explain different data",
        ));
    }
    if !fits.iter().any(|(fit, _)| fit.samples_times()) {
        let each = fits
            .par_iter()
            .map(|(fit, seed)| fit.marginal_likelihood(*seed));
        return Ok(evidence::evidence(&in_order(each)?, &[]));
    }
    if differ(trees::weigh_trees_alike) {
        return Err(Error::NoMarginal(
            "the runs sample the tree under different models of mutation",
        ));
    }
    trees::integrate(fits)
}
