//! The marginal likelihood of fixed counts, by stepping stones (Xie et al. 2011).

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use skyshoe_priors::{FieldPrior, Level};
use skyshoe_samplers::{
    Collapsed, Covariate, Extensions, Likelihood, Response, Schedule, Target, sample,
};
use skyshoe_stats::{Random, Seed, Summary, variance};

use super::MarginalLikelihood;
use crate::Result;

/// Draws from the prior, for the first stone.
const PRIOR_DRAWS: usize = 10_000;
/// At the first stone the data are worth this many events.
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

/// Raises the likelihood, and that of any sampling times, to powers that rise from 0 to 1.
pub(super) fn stepping_stones(
    prior: &FieldPrior,
    extensions: &Extensions,
    likelihood: &Likelihood,
    seed: Seed,
) -> Result<MarginalLikelihood> {
    let samples = extensions.sampling.iter().map(|sampling| &sampling.counts);
    let events = samples.chain([likelihood]).flat_map(Likelihood::events);
    let mut power = FIRST_EVENTS / events.sum::<f64>();

    let rng = &mut seed.child("prior").rng();
    let mut from_prior = Array2::zeros((1, PRIOR_DRAWS));
    for log in &mut from_prior {
        // A draw that overflows is one under which the data are impossible.
        *log = draw_from_prior(prior, extensions, likelihood, rng)?.max(f64::NEG_INFINITY);
    }
    let mut total = stone(&from_prior, power);
    for index in 0.. {
        let (tempered, mut terms) = (raised(likelihood, power)?, extensions.clone());
        if let Some(sampling) = &mut terms.sampling {
            sampling.counts = raised(&sampling.counts, power)?;
        }
        let target = Target::new(prior, &tempered).with(&terms);
        let draws = sample(&Collapsed, target, &SCHEDULE, seed.index(index), &|_| ())?.draws;
        let mut logs = Array2::zeros((draws.chains(), draws.per_chain()));
        for name in ["log_likelihood", "sampling_log_likelihood"] {
            if let Some(column) = draws.position(name) {
                logs.scaled_add(power.recip(), &draws.parameter(column));
            }
        }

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

fn raised(likelihood: &Likelihood, power: f64) -> Result<Likelihood> {
    let scale = |values: &[f64]| values.iter().map(|value| value * power).collect();
    Ok(Likelihood::new(
        scale(likelihood.events()),
        scale(likelihood.exposure()),
    )?)
}

/// The log-likelihood of one exact draw from the prior.
fn draw_from_prior(
    prior: &FieldPrior,
    extensions: &Extensions,
    likelihood: &Likelihood,
    rng: &mut Random,
) -> Result<f64> {
    let mut log_ne = prior.sample(rng)?.log_ne;
    add_effects(&extensions.covariates, &mut log_ne, rng);
    let Some(sampling) = &extensions.sampling else {
        return Ok(likelihood.log_density(&log_ne));
    };
    let sizes = log_ne[..sampling.counts.cells()].iter();
    let mut log_rates: Vec<f64> = match &sampling.response {
        Response::Power {
            reference,
            exponent,
        } => {
            let exponent = normal(*exponent, rng);
            sizes.map(|size| exponent * (size - reference)).collect()
        }
        Response::Adaptive(prior) => {
            let per_sample = prior.sample(rng)?.log_ne;
            sizes
                .zip(per_sample)
                .map(|(size, per)| size - per)
                .collect()
        }
    };
    add_effects(&sampling.covariates, &mut log_rates, rng);
    let log_waits: Vec<f64> = log_rates.iter().map(|log| -log).collect();
    Ok(likelihood.log_density(&log_ne) + sampling.counts.log_density(&log_waits))
}

fn add_effects(covariates: &[Covariate], cells: &mut [f64], rng: &mut Random) {
    for covariate in covariates {
        let effect = normal(covariate.prior, rng);
        for (cell, value) in cells.iter_mut().zip(&covariate.values) {
            *cell += effect * value;
        }
    }
}

fn normal(prior: Level, rng: &mut Random) -> f64 {
    prior.mean() + rng.sample::<f64, _>(StandardNormal) / prior.precision().sqrt()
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
