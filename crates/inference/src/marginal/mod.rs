//! The marginal likelihood of a fixed genealogy, by stepping stones (Xie et al. 2011).
//!
//! Raising the likelihood to a power only scales every cell's events and exposure, so the ordinary
//! sampler draws from each posterior on the way from the prior to the real one.

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use skyshoe_priors::FieldPrior;
use skyshoe_samplers::{Collapsed, Extensions, Likelihood, Schedule, Target, sample};
use skyshoe_stats::{Seed, Summary, variance};

use crate::{Error, Fit, Genealogies, Result};

/// Draws from the prior, for the first stone.
const PRIOR_DRAWS: usize = 10_000;
/// At the first stone the data are worth this many coalescences.
const FIRST_EVENTS: f64 = 0.2;
/// The standard deviation of the log weights that each later step aims at.
const STEP_SPREAD: f64 = 0.7;
/// No step multiplies the power by more than this, or by less than its 200th root.
const LARGEST_RATIO: f64 = 3.0;
const SCHEDULE: Schedule = Schedule {
    chains: 4,
    warmup: Some(500),
    thin: None,
    draws: Some(500),
};
/// Looser than a fit's limit, as dozens of short runs must all pass it.
const MAX_R_HAT: f64 = 1.1;

/// The density of the coalescent times, averaged over the prior.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct MarginalLikelihood {
    /// Its logarithm.
    pub log: f64,
    /// The Monte Carlo standard error of the logarithm.
    pub se: f64,
    /// Whether the chains agreed at every stone. If not, the error is understated.
    pub converged: bool,
}

impl Fit {
    /// Estimates the marginal likelihood from fresh chains, at the cost of about ten fits.
    ///
    /// # Errors
    /// If the prior is improper, the data are loci, the tree was sampled, or the sampling times are
    /// modelled.
    pub fn marginal_likelihood(&self, seed: Seed) -> Result<MarginalLikelihood> {
        if let Genealogies::Loci(_) = self.genealogies() {
            return Err(Error::NoMarginal("the data are loci, not one genealogy"));
        }
        let Genealogies::Fixed(events) = self.genealogies() else {
            return Err(Error::NoMarginal(
                "the tree is sampled, and would have to be integrated over",
            ));
        };
        if self.zeta().is_none() {
            return Err(Error::NoMarginal("the skygrid prior is improper"));
        }
        let (prior, extensions) = self.prior_terms()?;
        if extensions.sampling.is_some() {
            return Err(Error::NoMarginal("the sampling times are modelled too"));
        }
        let counts = self.counts().clone();
        let likelihood = Likelihood::new(counts.coalescences, counts.exposure)?;
        let mut marginal = stepping_stones(&prior, &extensions, &likelihood, seed)?;
        // Any pair of lineages gives the same times.
        let waits = events
            .intervals()
            .filter(|interval| interval.ends_in_coalescence);
        marginal.log += waits.map(|wait| wait.pairs().ln()).sum::<f64>();
        Ok(marginal)
    }
}

fn stepping_stones(
    prior: &FieldPrior,
    extensions: &Extensions,
    likelihood: &Likelihood,
    seed: Seed,
) -> Result<MarginalLikelihood> {
    let mut power = FIRST_EVENTS / likelihood.events().iter().sum::<f64>();
    let from_prior = prior_log_likelihoods(prior, extensions, likelihood, seed.child("prior"))?;
    let mut total = stone(&from_prior, power);
    for index in 0.. {
        let scale = |values: &[f64]| values.iter().map(|value| value * power).collect();
        let tempered = Likelihood::new(scale(likelihood.events()), scale(likelihood.exposure()))?;
        let target = Target::new(prior, &tempered).with(extensions);
        let draws = sample(&Collapsed, target, &SCHEDULE, seed.index(index), &|_| ())?.draws;
        let column = draws
            .position("log_likelihood")
            .expect("every field has one");
        let logs = draws.parameter(column).mapv(|log| log / power);

        let spread = variance(&Vec::from_iter(logs.iter().copied())).sqrt();
        let (least, most) = (LARGEST_RATIO.powf(0.005), LARGEST_RATIO);
        let next = (power + STEP_SPREAD / spread)
            .max(power * least)
            .min(power * most)
            .min(1.0);
        let step = stone(&logs, next - power);
        total.log += step.log;
        total.se = total.se.hypot(step.se);
        total.converged &= step.converged;
        power = next;
        if power == 1.0 {
            break;
        }
    }
    Ok(total)
}

/// The log-likelihood of independent draws from the prior, as one chain.
fn prior_log_likelihoods(
    prior: &FieldPrior,
    extensions: &Extensions,
    likelihood: &Likelihood,
    seed: Seed,
) -> Result<Array2<f64>> {
    let rng = &mut seed.rng();
    let mut logs = Array2::zeros((1, PRIOR_DRAWS));
    for log in &mut logs {
        let mut log_ne = prior.sample(rng)?.log_ne;
        for covariate in &extensions.covariates {
            let noise: f64 = rng.sample(StandardNormal);
            let effect = covariate.prior.mean() + noise / covariate.prior.precision().sqrt();
            for (cell, value) in log_ne.iter_mut().zip(&covariate.values) {
                *cell += effect * value;
            }
        }
        // A draw that overflows is one under which the data are impossible.
        *log = likelihood.log_density(&log_ne).max(f64::NEG_INFINITY);
    }
    Ok(logs)
}

/// The mean of the likelihood to the power `step`, over chains of log-likelihoods.
fn stone(logs: &Array2<f64>, step: f64) -> MarginalLikelihood {
    let top = logs.fold(f64::NEG_INFINITY, |top, &log| top.max(log));
    let weights = Summary::of(logs.mapv(|log| (step * (log - top)).exp()).view());
    MarginalLikelihood {
        log: step * top + weights.mean.ln(),
        se: weights.mcse_mean / weights.mean,
        converged: weights.r_hat <= MAX_R_HAT,
    }
}

#[cfg(test)]
mod tests;
