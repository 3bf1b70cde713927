//! Marginal likelihoods where the tree is sampled.
//!
//! The sequences see a model of Ne only through the tree. So if each of many drawn trees has its own
//! marginal likelihood under every model, the models' ratios follow by bridge sampling, and the
//! sequences are never consulted. Each tree's value is reached from that of the trees' mean counts.

use ndarray::Array2;
use rayon::prelude::*;
use skyshoe_genealogy::{CellCounts, Events};
use skyshoe_samplers::{Collapsed, Likelihood, Target};
use skyshoe_stats::{Seed, log_mean_exp, quantile};

use super::evidence::{Evidence, evidence};
use super::stones::stepping_stones;
use super::{MarginalLikelihood, bridge};
use crate::design::likelihood;
use crate::error::in_order;
use crate::loci::mean_counts;
use crate::{Error, Fit, Result};

/// The trees taken from each run.
const TREES: usize = 128;
const CHAINS: usize = 4;
/// The draws of each chain at the mean counts, which all trees share, and at each step towards a tree.
const CENTRAL_DRAWS: usize = 1000;
const STEP_DRAWS: usize = 50;
/// Sweeps of warm-up for each draw to be kept, and sweeps per draw.
const WARMUP: usize = 3;
const THIN: usize = 2;
/// A step is halved until the median log-likelihood ratio differs by no more than this between its ends.
const LONGEST_STEP: f64 = 1.5;
const MOST_STEPS: u64 = 100;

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
    let mut centre = stepping_stones(&prior, &extensions, &mean, seed.child("stones"))?;
    let draw = |counts: &Likelihood, count: usize, seed: Seed| {
        draws(Target::new(&prior, counts).with(&extensions), count, seed)
    };
    let central = draw(&mean, CENTRAL_DRAWS, seed.child("centre"))?;
    let walks = in_order(trees.par_iter().enumerate().map(|(index, loci)| {
        let own = likelihood(CellCounts::of_loci(loci, fit.ploidy(), fit.grid()))?.0;
        let seed = seed.child("tree").index(index as u64);
        walk([&mean, &own], &central, |counts, step| {
            draw(counts, STEP_DRAWS, seed.index(step))
        })
    }))?;
    // The bridge weighs each tree by at most one, so a few poor walks do little harm.
    centre.converged &= walks.iter().filter(|walk| !walk.is_sound).count() <= trees.len() / 50;
    Ok((
        centre,
        walks
            .iter()
            .map(|walk| centre.log + walk.log_ratio)
            .collect(),
    ))
}

/// The way from one set of counts to another.
struct Walk {
    /// Of their marginal likelihoods.
    log_ratio: f64,
    /// Whether every chain moved, and the end was reached.
    is_sound: bool,
}

/// A place on the way: its share of the second counts, and the log-likelihood ratios of its draws.
struct Stop {
    share: f64,
    gains: Vec<f64>,
    median: f64,
}

/// Takes draws under the first counts, and a way to draw under others at each step.
///
/// Each step is a geometric bridge, which has a finite variance even where only one side has exposure.
fn walk(
    [from, to]: [&Likelihood; 2],
    first: &[Vec<f64>],
    draw: impl Fn(&Likelihood, u64) -> Result<Vec<Vec<f64>>>,
) -> Result<Walk> {
    let gains = |draws: &[Vec<f64>]| -> Vec<f64> {
        let gain = |log_ne: &Vec<f64>| to.log_density(log_ne) - from.log_density(log_ne);
        draws.iter().map(gain).collect()
    };
    let stop = |share: f64, draws: &[Vec<f64>]| {
        let mut gains = gains(draws);
        gains.sort_unstable_by(f64::total_cmp);
        Stop {
            share,
            median: quantile(&gains, 0.5),
            gains,
        }
    };
    let halfway = |gains: &[f64], length: f64| {
        log_mean_exp(&Vec::from_iter(
            gains.iter().map(|gain| 0.5 * length * gain),
        ))
    };

    let mut walk = Walk {
        log_ratio: 0.0,
        is_sound: true,
    };
    let (mut here, mut ahead) = (stop(0.0, first), Vec::new());
    let mut share = 1.0;
    for step in 0..MOST_STEPS {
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
        let draws = draw(&between, step)?;
        walk.is_sound &=
            (0..CHAINS).all(|chain| draws[chain] != draws[draws.len() - CHAINS + chain]);
        ahead.push(stop(share, &draws));
        while let Some(next) = ahead.pop_if(|next| {
            (next.share - here.share) * (next.median - here.median).abs() <= LONGEST_STEP
        }) {
            walk.log_ratio += halfway(&here.gains, next.share - here.share)
                - halfway(&next.gains, here.share - next.share);
            here = next;
        }
        match ahead.last() {
            Some(next) => share = here.share.midpoint(next.share),
            None => return Ok(walk),
        }
    }
    Ok(Walk {
        is_sound: false,
        ..walk
    })
}

/// This many draws of log Ne from every chain, with the chains taking turns.
///
/// The chains are always new: those that were tuned to other counts stick.
fn draws(target: Target<'_>, count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
    let seeds: Vec<Seed> = (0..CHAINS as u64).map(|chain| seed.index(chain)).collect();
    let mut chains = target.start(&Collapsed, &seeds, WARMUP * count)?;
    (0..WARMUP * count).try_for_each(|_| chains.sweep())?;
    let mut draws = vec![vec![0.0; target.prior().cells()]; CHAINS * count];
    for rows in draws.chunks_mut(CHAINS) {
        (0..THIN).try_for_each(|_| chains.sweep())?;
        for (chain, row) in rows.iter_mut().enumerate() {
            chains.read(chain, row);
        }
    }
    Ok(draws)
}

#[cfg(test)]
mod tests {
    use skyshoe_genealogy::{Grid, LogLinear, simulate_events};

    use super::*;
    use crate::{Model, Order, Settings};

    /// Bursts of coalescences at different ages are far from each other, and from their mean.
    #[test]
    fn walks_to_unlike_trees_agree_with_their_own_stepping_stones() {
        let rng = &mut Seed::new(1).rng();
        let trees = [0.4, 0.5, 0.7].map(|age| {
            let history = LogLinear::new(&[(age, 50.0), (age + 0.1, 0.2), (1.5, 1.0)]).unwrap();
            [simulate_events(&[0.0; 50], &history, rng).unwrap()]
        });
        let settings = Settings {
            order: Order::Second,
            boundaries: Some(Grid::equal(40, 1.5).unwrap().boundaries().to_vec()),
            draws: Some(4),
            seed: Some(1),
            ..Settings::default()
        };
        let fit = Model::new(settings)
            .unwrap()
            .fit(&trees[0][0].clone().into())
            .unwrap();
        let (centre, logs) =
            weigh(&fit, &trees.each_ref().map(|loci| &loci[..]), Seed::new(2)).unwrap();
        assert!(centre.converged);
        let (prior, extensions) = fit.prior_terms().unwrap();
        for ([events], log) in trees.iter().zip(logs) {
            let own = likelihood(CellCounts::new(events, fit.grid())).unwrap().0;
            let direct = stepping_stones(&prior, &extensions, &own, Seed::new(3)).unwrap();
            assert!((log - direct.log).abs() < 1.0, "{log} against {direct:?}");
        }
    }
}
