//! The interface that every field sampler implements.

use std::f64::consts::LN_10;

use rand::RngExt;
use skyshoe_priors::{FieldPrior, GlobalScale};
use skyshoe_stats::{Random, Seed};

use crate::{Effort, Error, Extensions, Likelihood, Snapshot, field_names};

/// A way to sample the posterior of a field. It holds settings only, and starts [`Chains`].
pub trait FieldSampler: Send + Sync {
    /// The name that reports and tables use.
    fn name(&self) -> &str;

    /// How many chains one [`Chains`] value can advance together.
    fn width(&self) -> usize {
        1
    }

    /// Whether it honours [`Start::extensions`]. If not, it is never given any.
    fn takes_extensions(&self) -> bool {
        false
    }

    /// How long to run where the user does not say.
    fn effort(&self, _prior: &FieldPrior) -> Effort {
        Effort::default()
    }

    /// Starts one chain for each seed, from dispersed points.
    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error>;
}

/// A posterior to sample.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    prior: &'a FieldPrior,
    pub(crate) likelihood: &'a Likelihood,
    extensions: &'a Extensions,
}

impl<'a> Target<'a> {
    /// The basic model.
    pub fn new(prior: &'a FieldPrior, likelihood: &'a Likelihood) -> Self {
        static NONE: Extensions = Extensions {
            covariates: Vec::new(),
            sampling: None,
        };
        Self {
            prior,
            likelihood,
            extensions: &NONE,
        }
    }

    /// Adds further terms.
    #[must_use]
    pub fn with(self, extensions: &'a Extensions) -> Self {
        Self { extensions, ..self }
    }

    /// The prior on the field.
    pub fn prior(&self) -> &'a FieldPrior {
        self.prior
    }

    /// The columns of the draws: those of [`field_names`], then those of the extensions.
    pub fn names(&self) -> Vec<String> {
        [field_names(self.prior.cells()), self.extensions.names()].concat()
    }

    /// Checks that the parts fit together, and starts a chain for each seed.
    pub fn start(
        self,
        sampler: &dyn FieldSampler,
        seeds: &[Seed],
        warmup: usize,
    ) -> Result<Box<dyn Chains>, Error> {
        let Self {
            prior,
            likelihood,
            extensions,
        } = self;
        Error::same_cells(prior.cells(), likelihood.cells())?;
        extensions.check(prior)?;
        if !extensions.is_empty() && !sampler.takes_extensions() {
            return Err(Error::NoExtensions(sampler.name().to_owned()));
        }
        if !(1..=sampler.width()).contains(&seeds.len()) {
            return Err(Error::Schedule {
                name: "the number of seeds",
                value: seeds.len(),
                lowest: 1,
                highest: sampler.width(),
            });
        }
        sampler.start(Start {
            prior,
            likelihood,
            extensions,
            seeds,
            warmup,
        })
    }
}

/// What a sampler needs to start a group of chains.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Start<'a> {
    /// The prior.
    pub prior: &'a FieldPrior,
    /// The data.
    pub likelihood: &'a Likelihood,
    /// Further terms of the model.
    pub extensions: &'a Extensions,
    /// One seed for each chain: at least one, and at most [`FieldSampler::width`].
    pub seeds: &'a [Seed],
    /// The sampler may adapt during this many sweeps, and never afterwards.
    pub warmup: usize,
}

impl Start<'_> {
    /// The log of a global scale that the prior finds typical.
    pub(crate) fn central_log_scale(&self) -> f64 {
        let centre = match self.prior.global_scale() {
            GlobalScale::HalfCauchy { zeta } => zeta,
            GlobalScale::GammaPrecision { .. } => (self.prior.cells() as f64).sqrt().recip(),
        };
        centre.ln()
    }

    /// A starting log global scale, anywhere within a factor of ten of that.
    pub(crate) fn dispersed_log_scale(&self, rng: &mut Random) -> f64 {
        self.central_log_scale() + rng.random_range(-LN_10..LN_10)
    }

    /// A starting level, within a factor of e² of the best constant.
    pub(crate) fn dispersed_level(&self, rng: &mut Random) -> f64 {
        self.likelihood.pooled_estimate() + rng.random_range(-2.0..2.0)
    }
}

/// A group of Markov chains on one field, advanced together.
pub trait Chains: Send {
    /// Advances every chain by one transition that leaves the posterior unchanged.
    fn sweep(&mut self) -> Result<(), Error>;

    /// Writes a chain's log Ne in each cell, and returns its global scale.
    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64;

    /// A chain's values of the columns of [`Extensions::names`].
    fn read_extensions(&self, _chain: usize) -> Vec<f64> {
        Vec::new()
    }

    /// The whole state, for a checkpoint. `None` during warm-up, or if the sampler cannot be resumed.
    fn save(&self) -> Option<Snapshot> {
        None
    }

    /// Takes up a saved state, in chains that were started on the same model and hold the same data.
    fn restore(&mut self, _snapshot: &Snapshot) -> Result<(), Error> {
        Err(Error::Snapshot("this sampler cannot be resumed".into()))
    }

    /// Replaces the data, as a sampled tree does between sweeps.
    fn set_likelihood(&mut self, _likelihood: &Likelihood) -> Result<(), Error> {
        Err(Error::FixedDataOnly)
    }

    /// Deforms a lone chain's trajectory, and gives the log of the prior ratio.
    ///
    /// A sampler that cannot gives `None` and changes nothing. Sampled trees then mix more slowly.
    fn deform(&mut self, _deformation: &crate::Deformation) -> Option<f64> {
        None
    }

    /// Transitions since warm-up whose numerical integration failed, which can bias the draws.
    fn divergences(&self) -> usize {
        0
    }
}
