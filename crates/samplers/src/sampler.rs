//! The interface that every field sampler implements.

use std::f64::consts::LN_10;

use rand::RngExt;
use skyshoe_priors::{FieldPrior, GlobalScale};
use skyshoe_stats::{Random, Seed};

use crate::{Effort, Error, Likelihood};

/// A way to sample the posterior of a field. It holds settings only, and starts [`Chains`].
pub trait FieldSampler: Send + Sync {
    /// The name that reports and tables use.
    fn name(&self) -> &str;

    /// How many chains one [`Chains`] value can advance together.
    fn width(&self) -> usize {
        1
    }

    /// How long to run where the user does not say.
    fn effort(&self, _prior: &FieldPrior) -> Effort {
        Effort::default()
    }

    /// Starts one chain for each seed, from dispersed points.
    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error>;
}

/// What a sampler needs to start a group of chains.
#[derive(Debug, Clone, Copy)]
pub struct Start<'a> {
    /// The prior.
    pub prior: &'a FieldPrior,
    /// The data.
    pub likelihood: &'a Likelihood,
    /// One seed for each chain: at least one, and at most [`FieldSampler::width`].
    pub seeds: &'a [Seed],
    /// The sampler may adapt during this many sweeps, and never afterwards.
    pub warmup: usize,
}

impl Start<'_> {
    /// Checks that the prior and the data cover the same cells.
    pub(crate) fn check(&self) -> Result<(), Error> {
        same_cells(self.prior, self.likelihood)
    }

    /// A starting log global scale, anywhere within a factor of ten of the prior's centre.
    pub(crate) fn dispersed_log_scale(&self, rng: &mut Random) -> f64 {
        let centre = match self.prior.global_scale() {
            GlobalScale::HalfCauchy { zeta } => zeta,
            GlobalScale::GammaPrecision { .. } => (self.prior.cells() as f64).sqrt().recip(),
        };
        centre.ln() + rng.random_range(-LN_10..LN_10)
    }

    /// A starting level, within a factor of e² of the best constant.
    pub(crate) fn dispersed_level(&self, rng: &mut Random) -> f64 {
        self.likelihood.pooled_estimate() + rng.random_range(-2.0..2.0)
    }
}

pub(crate) fn same_cells(prior: &FieldPrior, likelihood: &Likelihood) -> Result<(), Error> {
    let (expected, found) = (prior.cells(), likelihood.cells());
    if expected == found {
        Ok(())
    } else {
        Err(Error::Cells { expected, found })
    }
}

/// A group of Markov chains on one field, advanced together.
pub trait Chains: Send {
    /// Advances every chain by one transition that leaves the posterior unchanged.
    fn sweep(&mut self) -> Result<(), Error>;

    /// Writes a chain's log Ne in each cell, and returns its global scale.
    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64;

    /// Replaces the data, as a sampled tree does between sweeps.
    fn set_likelihood(&mut self, _likelihood: &Likelihood) -> Result<(), Error> {
        Err(Error::FixedDataOnly)
    }

    /// Transitions since warm-up whose numerical integration failed, which can bias the draws.
    fn divergences(&self) -> usize {
        0
    }
}
