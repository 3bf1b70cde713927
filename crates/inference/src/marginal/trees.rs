//! Marginal likelihoods where the tree is sampled.
//!
//! The sequences see a model of Ne only through the tree. So if each of many drawn trees has its own
//! marginal likelihood under every model, the models' ratios follow by bridge sampling, and the
//! sequences are never consulted. Each tree's value is reached from that of the trees' mean counts.

use ndarray::Array2;
use rayon::prelude::*;
use skyshoe_genealogy::{CellCounts, Events};
use skyshoe_samplers::{Chains, Collapsed, Likelihood, Target};
use skyshoe_stats::{Seed, log_mean_exp, quantile};

use super::evidence::{Evidence, evidence};
use super::stones::stepping_stones;
use super::{MarginalLikelihood, bridge, in_order};
use crate::design::likelihood;
use crate::loci::mean_counts;
use crate::{Error, Fit, Result};

/// The trees taken from each run.
const TREES: usize = 160;
const CHAINS: usize = 4;
const WARMUP: usize = 1000;
/// The sweeps at the mean counts, which all trees share, and at each step towards a tree.
const CENTRAL_SWEEPS: usize = 1000;
const STEP_SWEEPS: usize = 100;
/// Sweeps that let the chains catch up with new counts.
const SETTLING: usize = 20;
/// A step spans about one standard deviation of the log-likelihood ratio, within these numbers of steps.
const STEPS: (f64, f64) = (2.0, 30.0);

/// Whether two fits to the same data give a tree the same likelihood.
pub(super) fn weigh_trees_alike(one: &Fit, other: &Fit) -> bool {
    let [a, b] = [one, other].map(|fit| {
        let settings = fit.settings();
        let clock = (settings.clock_rate, settings.mutation_rate);
        (
            settings.substitution,
            settings.gamma_rates,
            &settings.priors,
            clock,
            fit.ploidy(),
        )
    });
    a == b
}

pub(super) fn integrate(fits: &[(&Fit, Seed)]) -> Result<Vec<Evidence>> {
    let kept = fits.iter().map(|(fit, _)| fit.paired_loci(TREES).len());
    let per_run = kept.min().unwrap_or_default();
    if per_run < bridge::BLOCKS {
        return Err(Error::NoMarginal("a run has kept too few trees"));
    }
    let drawn = fits.iter().flat_map(|(fit, _)| fit.paired_loci(per_run));
    let trees: Vec<&[Events]> = drawn.map(|(_, loci)| loci).collect();
    // Every model is refused, if at all, before any is run.
    fits.iter()
        .try_for_each(|(fit, _)| fit.proper_terms().map(drop))?;
    let weighed = in_order(fits.par_iter().map(|&(fit, seed)| weigh(fit, &trees, seed)))?;

    let logs = Array2::from_shape_fn((fits.len(), trees.len()), |(model, tree)| {
        weighed[model].1[tree]
    });
    let ratios = bridge::ratios(&logs).ok_or(Error::NoMarginal(
        "the runs' trees differ too much to bridge; add a run whose prior lies between theirs",
    ))?;
    let centred = weighed.iter().zip(ratios.logs);
    let marginals = centred.map(|((centre, _), log)| MarginalLikelihood { log, ..*centre });
    Ok(evidence(&Vec::from_iter(marginals), &ratios.errors))
}

/// Under one fit's model: the marginal likelihood of the mean counts, and the log of each tree's.
fn weigh(fit: &Fit, trees: &[&[Events]], seed: Seed) -> Result<(MarginalLikelihood, Vec<f64>)> {
    let (prior, extensions) = fit.proper_terms()?;
    let mean = likelihood(mean_counts(trees.iter().copied(), fit.ploidy(), fit.grid()))?.0;
    let mut centre = stepping_stones(&prior, &extensions, &mean, seed)?;

    let seeds: Vec<Seed> = (0..CHAINS as u64)
        .map(|chain| seed.child("trees").index(chain))
        .collect();
    let target = Target::new(&prior, &mean).with(&extensions);
    let mut chains = target.start(&Collapsed, &seeds, WARMUP)?;
    (0..WARMUP).try_for_each(|_| chains.sweep())?;
    let central = draws(&mut *chains, &mean, CENTRAL_SWEEPS)?;
    let log = |loci: &&[Events]| {
        let own = likelihood(CellCounts::of_loci(loci, fit.ploidy(), fit.grid()))?.0;
        let (log_ratio, is_near) = walk(&mut *chains, [&mean, &own], &central)?;
        centre.converged &= is_near;
        Ok(centre.log + log_ratio)
    };
    let logs = trees.iter().map(log).collect::<Result<_>>()?;
    Ok((centre, logs))
}

/// The log ratio of the marginal likelihoods of two sets of counts, given draws under the first,
/// and whether they were near enough to be joined in the steps allowed.
///
/// Each step is a geometric bridge, which has a finite variance even where only one side has exposure.
fn walk(
    chains: &mut dyn Chains,
    [from, to]: [&Likelihood; 2],
    first: &[Vec<f64>],
) -> Result<(f64, bool)> {
    let gains = |draws: &[Vec<f64>]| -> Vec<f64> {
        let gain = |log_ne: &Vec<f64>| to.log_density(log_ne) - from.log_density(log_ne);
        draws.iter().map(gain).collect()
    };
    let mut before = gains(first);
    before.sort_unstable_by(f64::total_cmp);
    let spread = (quantile(&before, 0.84) - quantile(&before, 0.16)) / 2.0;
    let steps = spread.ceil().max(STEPS.0).min(STEPS.1);
    let halfway = |gains: &[f64], sign: f64| {
        log_mean_exp(&Vec::from_iter(
            gains.iter().map(|gain| sign * gain / (2.0 * steps)),
        ))
    };

    let mut log_ratio = 0.0;
    for step in 1..=steps as u32 {
        let share = f64::from(step) / steps;
        let mix = |from: &[f64], to: &[f64]| {
            let pairs = from.iter().zip(to);
            pairs
                .map(|(from, to)| (1.0 - share) * from + share * to)
                .collect()
        };
        let between = Likelihood::new(
            mix(from.events(), to.events()),
            mix(from.exposure(), to.exposure()),
        )?;
        let after = gains(&draws(chains, &between, STEP_SWEEPS)?);
        log_ratio += halfway(&before, 1.0) - halfway(&after, -1.0);
        before = after;
    }
    Ok((log_ratio, spread <= 2.0 * steps))
}

/// Log Ne in every chain, at every second sweep under these counts.
fn draws(chains: &mut dyn Chains, counts: &Likelihood, sweeps: usize) -> Result<Vec<Vec<f64>>> {
    chains.set_likelihood(counts)?;
    (0..SETTLING).try_for_each(|_| chains.sweep())?;
    let mut draws = vec![vec![0.0; counts.cells()]; CHAINS * sweeps / 2];
    for rows in draws.chunks_mut(CHAINS) {
        (0..2).try_for_each(|_| chains.sweep())?;
        for (chain, row) in rows.iter_mut().enumerate() {
            chains.read(chain, row);
        }
    }
    Ok(draws)
}
