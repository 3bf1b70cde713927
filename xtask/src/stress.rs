//! The defaults on random, awkward data sets.

use anyhow::{Result, ensure};
use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;
use skyshoe::genealogy::{Events, LogLinear, simulate_events};
use skyshoe::inference::{Data, Fit, MODELS, Model, Settings};
use skyshoe::stats::{Random, Seed, quantile};

use crate::reference::{quantile_z_scores, z_limit};

const SHAPES: [&str; 6] = [
    "constant",
    "extreme growth",
    "collapse",
    "bottleneck",
    "erratic",
    "outlying root",
];
const SCHEMES: [&str; 3] = ["one time", "serial", "long gaps"];

/// Fit random data sets under defaults, and repeat some at twenty times the length
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 500)]
    data_sets: u64,
    /// Repeat one fit in this many
    #[arg(long, default_value_t = 1)]
    repeat_every: u64,
}

fn random_events(shape: &str, scheme: &str, tips: usize, rng: &mut Random) -> Result<Events> {
    let knots = match shape {
        "constant" => vec![(0.0, 1.0)],
        "extreme growth" => vec![(0.0, 1e4), (3.0, 1e-2)],
        "collapse" => vec![(0.0, 1e-2), (1.0, 30.0)],
        "bottleneck" => vec![(1.0, 3.0), (1.001, 0.03), (1.3, 0.03), (1.301, 3.0)],
        _ => (0..6)
            .map(|knot| {
                (
                    0.5 * f64::from(knot) + rng.random_range(0.0..0.49),
                    rng.random_range(-3.0..4.0_f64).exp(),
                )
            })
            .collect(),
    };
    let sample = |tip: usize| match scheme {
        "serial" if tip > 1 => rng.random_range(0.0..3.0),
        "long gaps" if tip > 1 => [0.0, 2.5, 6.0][tip % 3] + rng.random_range(0.0..0.1),
        _ => 0.0,
    };
    let samples: Vec<f64> = (0..tips).map(sample).collect();
    let mut coalescences = simulate_events(&samples, &LogLinear::new(&knots)?, rng)?
        .coalescences()
        .to_vec();
    if shape == "outlying root" {
        coalescences[tips - 2] *= 20.0;
    }
    Ok(Events::new(samples, coalescences)?)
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

struct Outcome {
    name: String,
    converged: bool,
    sweeps: f64,
    z_scores: Vec<f64>,
}

impl Args {
    fn trial(&self, index: u64) -> Result<Outcome> {
        let seed = Seed::new(2027).child("stress").index(index);
        let rng = &mut seed.rng();
        let (shape, scheme) = (
            SHAPES[rng.random_range(0..SHAPES.len())],
            SCHEMES[rng.random_range(0..SCHEMES.len())],
        );
        let tips = [5, 12, 40, 150, 600, 3000, 30_000]
            .choose(rng)
            .copied()
            .unwrap_or(5);
        let cells = [10, 100, 100, 100, 100, 100, 100, 100, 100, 500]
            .choose(rng)
            .copied()
            .unwrap_or(100);
        let (prior, order) = MODELS[rng.random_range(0..MODELS.len())];
        let data = Data::from(random_events(shape, scheme, tips, rng)?);
        let settings = Settings {
            prior,
            order,
            cells: Some(cells),
            seed: Some(seed.child("fit").value()),
            ..Settings::default()
        };
        let fit = Model::new(settings)?.fit(&data)?;
        let repeat = fit.converged() && index.is_multiple_of(self.repeat_every);
        Ok(Outcome {
            name: format!(
                "{index}: {shape}, {scheme}, {tips} tips, {cells} cells, {}",
                fit.name()
            ),
            converged: fit.converged(),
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
        ensure!(
            100 * unconverged <= outcomes.len() && disagreeing == 0,
            "the defaults are not robust enough"
        );
        Ok(())
    }
}
