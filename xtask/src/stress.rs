//! The defaults on random, awkward data sets.

use anyhow::{Result, ensure};
use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;
use skyshoe::genealogy::{Demography, LogLinear};
use skyshoe::inference::{Data, Fit, MODELS, Model, Settings};
use skyshoe::stats::{Seed, mean, quantile};

use crate::awkward::{Kind, SHAPES};
use crate::reference::{quantile_z_scores, z_limit};

/// Fit random data sets under defaults, and repeat each at twenty times the length
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 500)]
    data_sets: u64,
    /// Leave out the long runs
    #[arg(long)]
    no_repeats: bool,
    /// Only the data sets with these numbers
    #[arg(long, value_delimiter = ',')]
    only: Vec<u64>,
}

/// How far each quantile of a run twenty times as long is from `fit`'s, in standard errors.
fn disagreement(fit: &Fit, data: &Data, seed: Seed) -> Result<Vec<f64>> {
    let (thin, draws) = (5 * fit.record().thin, 4 * fit.draws().per_chain());
    let settings = Settings {
        thin: Some(thin),
        draws: Some(draws),
        seed: Some(seed.value()),
        ..fit.settings().clone()
    };
    let long = Model::new(settings)?.fit(data)?;
    let scores = long.summaries()[..=fit.grid().cells()]
        .iter()
        .enumerate()
        .flat_map(|(column, long)| {
            let quantiles = [
                long.lower95,
                long.lower50,
                long.median,
                long.upper50,
                long.upper95,
            ];
            quantile_z_scores(
                fit.draws().parameter(column),
                quantiles,
                long.ess_bulk.min(long.ess_tail),
            )
        });
    Ok(scores.collect())
}

/// The share of cells with coalescences whose band holds a size that Ne took within the cell.
fn coverage(fit: &Fit, truth: &LogLinear) -> f64 {
    let occupied = (0..fit.grid().cells()).filter(|&cell| fit.counts().coalescences[cell] > 0.0);
    let covers = |cell: usize| {
        let (start, end, band) = (
            fit.grid().start(cell),
            fit.grid().end(cell),
            fit.trajectory()[cell],
        );
        let mut sizes = (0..=100).map(|step| {
            truth
                .size(start + (end - start) * f64::from(step) / 100.0)
                .ln()
        });
        sizes.clone().any(|size| size >= band.lower95) && sizes.any(|size| size <= band.upper95)
    };
    mean(&Vec::from_iter(
        occupied.map(|cell| f64::from(covers(cell))),
    ))
}

struct Outcome {
    name: String,
    converged: bool,
    shape: &'static str,

    coverage: f64,
    sweeps: f64,
    z_scores: Vec<f64>,
}

impl Args {
    fn trial(&self, index: u64) -> Result<Outcome> {
        let seed = Seed::new(2027).child("stress").index(index);
        let rng = &mut seed.rng();
        let kind = Kind::draw(rng);
        let cells = [10, 100, 100, 100, 100, 100, 100, 100, 100, 500]
            .choose(rng)
            .copied()
            .unwrap_or(100);
        let (prior, order) = MODELS[rng.random_range(0..MODELS.len())];
        let (events, truth) = kind.simulate(rng)?;
        let data = Data::from(events);
        let settings = Settings {
            prior,
            order,
            cells: Some(cells).filter(|&cells| cells != 100),
            seed: Some(seed.child("fit").value()),
            ..Settings::default()
        };
        let fit = Model::new(settings)?.fit(&data)?;
        let repeat = fit.converged() && !self.no_repeats;
        Ok(Outcome {
            name: format!(
                "{index}: {}, {}, {} tips, {cells} cells, {}",
                kind.shape,
                kind.scheme,
                kind.tips,
                fit.name()
            ),
            converged: fit.converged(),
            shape: kind.shape,
            coverage: coverage(&fit, &truth),
            sweeps: (fit.record().thin * fit.draws().per_chain()) as f64,
            z_scores: if repeat {
                disagreement(&fit, &data, seed.child("long"))?
            } else {
                Vec::new()
            },
        })
    }

    pub fn run(self) -> Result<()> {
        let outcomes = (0..self.data_sets)
            .into_par_iter()
            .filter(|index| self.only.is_empty() || self.only.contains(index))
            .map(|index| self.trial(index))
            .collect::<Result<Vec<_>>>()?;
        let limit = z_limit(
            outcomes
                .iter()
                .map(|outcome| outcome.z_scores.len())
                .sum::<usize>()
                .max(1),
        );
        let count = |fault: &str, has: &dyn Fn(&Outcome) -> bool| {
            outcomes
                .iter()
                .filter(|outcome| has(outcome))
                .inspect(|outcome| println!("{fault}: {}", outcome.name))
                .count()
        };
        let unconverged = count("not converged", &|outcome| !outcome.converged);
        let disagreeing = count("disagrees with its long run", &|outcome| {
            outcome.z_scores.iter().any(|&z| z > limit)
        });
        let repeated = outcomes
            .iter()
            .filter(|outcome| !outcome.z_scores.is_empty())
            .count();
        let mut sweeps: Vec<f64> = outcomes.iter().map(|outcome| outcome.sweeps).collect();
        sweeps.sort_by(f64::total_cmp);
        println!(
            "{unconverged} of {} fits did not converge; sweeps: median {}, 95% {}",
            outcomes.len(),
            quantile(&sweeps, 0.5),
            quantile(&sweeps, 0.95)
        );
        println!(
            "{disagreeing} of {repeated} disagree with a run twenty times as long (|z| over {limit:.2})"
        );
        for shape in SHAPES {
            let own = outcomes.iter().filter(|outcome| outcome.shape == shape);
            let coverage = mean(&Vec::from_iter(own.map(|outcome| outcome.coverage)));
            println!("coverage under {shape}: {coverage:.3}");
        }
        ensure!(
            100 * unconverged <= outcomes.len() && disagreeing == 0,
            "the defaults are not robust enough"
        );
        Ok(())
    }
}
