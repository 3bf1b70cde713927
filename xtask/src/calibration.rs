//! Simulation-based calibration: a truth drawn from the prior must rank uniformly among its posterior draws.

use anyhow::{Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use skyshoe::genealogy::{CellCounts, Events, Grid, Piecewise, simulate_events};
use skyshoe::inference::{Data, Fit, MODELS, Model, Order, SamplerKind, Settings};
use skyshoe::priors::{FieldPrior, Level};
use skyshoe::stats::{Random, Seed};
use statrs::distribution::{ChiSquared, ContinuousCDF};

const CELLS: usize = 30;
const CUTOFF: f64 = 3.0;
const TIPS: usize = 60;

/// Draws that the truth is ranked among; with it, they fill ten bins of ten ranks.
const RANKED: usize = 99;
const BINS: usize = 10;

/// A p-value below this calls for more data sets.
const SUSPECT: f64 = 0.001;

/// Simulation-based calibration of the four models
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 1000)]
    data_sets: usize,
    #[arg(long, default_value_t)]
    sampler: SamplerKind,
    /// Sweeps between the draws that are ranked
    #[arg(long, default_value_t = 100)]
    thin: usize,
    /// Only the models whose name holds this text
    #[arg(long, default_value = "")]
    only: String,
}

/// A true value's name, as a column of the draws, and the value.
pub type Truth = (String, f64);

/// Settings whose prior does not depend on the data, and whose draws are nearly independent.
pub fn settings(prior: skyshoe::inference::Family, order: Order, thin: usize) -> Settings {
    Settings {
        prior,
        order,
        cells: Some(CELLS),
        cutoff: Some(CUTOFF),
        zeta: Some(if order == Order::First { 0.1 } else { 0.01 }),
        level_mean: Some(0.0),
        level_sd: 0.5,
        warmup: Some(400),
        thin: Some(thin),
        draws: Some(RANKED.div_ceil(4)),
        ..Settings::default()
    }
}

/// The grid and the prior of [`settings`].
pub fn design(settings: &Settings) -> Result<(Grid, FieldPrior)> {
    let grid = Grid::open_ended(CELLS, CUTOFF)?;
    let level = Level::new(0.0, settings.level_sd)?;
    let prior = FieldPrior::new(
        settings.prior,
        settings.order,
        &grid.midpoints(),
        level,
        settings.zeta.unwrap_or_default(),
    )?;
    Ok((grid, prior))
}

/// Whether floating point can hold these times: a rule on the data alone, so it biases nothing.
pub fn is_representable(events: &Events, grid: &Grid) -> bool {
    let waits = events
        .intervals()
        .filter(|interval| interval.ends_in_coalescence);
    let mut waits = waits.map(|wait| wait.end - wait.start.max(grid.start(grid.cell_of(wait.end))));
    events.root_height() < 1e12 && waits.all(|wait| wait > 1e-11)
}

/// The times of a genealogy whose size is `ploidy` times Ne; `None` if floating point cannot hold them.
pub fn simulate(
    grid: &Grid,
    log_ne: &[f64],
    ploidy: f64,
    rng: &mut Random,
) -> Result<Option<Events>> {
    let samples: Vec<f64> = (0..TIPS)
        .map(|tip| {
            if tip < 10 {
                0.0
            } else {
                rng.random_range(0.0..CUTOFF)
            }
        })
        .collect();
    // Beyond these sizes, a wait is lost in rounding or never ends, just as it is at them.
    let finite: Vec<f64> = log_ne
        .iter()
        .map(|log_ne| log_ne.clamp(-300.0, 300.0) + ploidy.ln())
        .collect();
    let events = simulate_events(&samples, &Piecewise::new(grid, &finite)?, rng)?;
    Ok(is_representable(&events, grid).then_some(events))
}

/// Draws a truth and a data set from it, and fits them; `None` if the data set is discarded.
fn trial(settings: &Settings, seed: Seed) -> Result<Option<(Fit, Vec<Truth>)>> {
    let ((grid, prior), mut rng) = (design(settings)?, seed.rng());
    let field = prior.sample(&mut rng)?;
    let Some(events) = simulate(&grid, &field.log_ne, 1.0, &mut rng)? else {
        return Ok(None);
    };
    let mut truths: Vec<Truth> = [1, CELLS / 2, CELLS]
        .map(|cell| (format!("log_ne_{cell}"), field.log_ne[cell - 1]))
        .into();
    truths.push(("global_scale".into(), field.global_scale));
    truths.push((
        "log_likelihood".into(),
        CellCounts::new(&events, &grid).log_likelihood(&field.log_ne),
    ));
    let model = Model::new(Settings {
        seed: Some(seed.child("fit").value()),
        ..settings.clone()
    })?;
    Ok(Some((model.fit(&Data::from(events))?, truths)))
}

/// Runs trials, and prints and returns the p-value of a chi-squared test of each truth's ranks.
///
/// A suspect result is judged on ten times the trials, the first ones among them. A real fault
/// grows plainer with more, and a chance one fades.
pub fn p_values(
    name: &str,
    data_sets: usize,
    trial: impl Fn(Seed) -> Result<Option<(Fit, Vec<Truth>)>> + Sync,
) -> Result<Vec<f64>> {
    let first = test_ranks(name, data_sets, &trial)?;
    match first.iter().any(|&p| p < SUSPECT) {
        true => test_ranks(name, 10 * data_sets, &trial),
        false => Ok(first),
    }
}

fn test_ranks(
    name: &str,
    data_sets: usize,
    trial: impl Fn(Seed) -> Result<Option<(Fit, Vec<Truth>)>> + Sync,
) -> Result<Vec<f64>> {
    let ranks = |(fit, truths): (Fit, Vec<Truth>)| {
        let rank = |(column, truth): Truth| {
            let draws = fit.draws().parameter(
                fit.draws()
                    .position(&column)
                    .expect("a truth is named after a column"),
            );
            (
                column,
                draws
                    .iter()
                    .take(RANKED)
                    .filter(|&&draw| draw < truth)
                    .count(),
            )
        };
        truths.into_iter().map(rank).collect::<Vec<_>>()
    };
    let (mut kept, mut tried) = (Vec::new(), 0);
    while kept.len() < data_sets {
        let batch = tried..tried + data_sets - kept.len();
        tried = batch.end;
        let trials = batch
            .into_par_iter()
            .map(|index| Ok(trial(Seed::new(1).child(name).index(index as u64))?.map(ranks)));
        kept.extend(trials.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    print!(
        "{name}: {data_sets} data sets, {:.1}% discarded;",
        100.0 * (tried - data_sets) as f64 / tried as f64
    );
    let (expected, chi_squared) = (
        data_sets as f64 / BINS as f64,
        ChiSquared::new((BINS - 1) as f64)?,
    );
    let p_value = |truth: usize| {
        let mut bins = [0.0; BINS];
        kept.iter()
            .for_each(|ranks| bins[ranks[truth].1 * BINS / (RANKED + 1)] += 1.0);
        let p = chi_squared.sf(bins
            .iter()
            .map(|count| (count - expected).powi(2) / expected)
            .sum());
        print!(" {} p = {p:.4}", kept[0][truth].0);
        // The shape tells the cause: a slope is a bias, and high ends are draws that mix slowly.
        if p < SUSPECT {
            print!(" {bins:.0?}");
        }
        p
    };
    let p_values = (0..kept[0].len()).map(p_value).collect();
    println!();
    Ok(p_values)
}

/// Fails if any p-value is smaller than chance gives once in a hundred runs.
pub fn ensure_uniform(p_values: &[f64]) -> Result<()> {
    ensure!(!p_values.is_empty(), "nothing was calibrated");
    let limit = 0.01 / p_values.len() as f64;
    ensure!(
        p_values.iter().all(|&p| p > limit),
        "some ranks are not uniform: p is below {limit:.1e}"
    );
    Ok(())
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut all = Vec::new();
        for (prior, order) in MODELS
            .into_iter()
            .filter(|(prior, order)| prior.name(*order).contains(&self.only.to_uppercase()))
        {
            let settings = Settings {
                sampler: self.sampler,
                ..settings(prior, order, self.thin)
            };
            all.extend(p_values(&prior.name(order), self.data_sets, |seed| {
                trial(&settings, seed)
            })?);
        }
        ensure_uniform(&all)
    }
}

pub fn validate() -> Result<()> {
    Args {
        data_sets: 1000,
        sampler: SamplerKind::Collapsed,
        thin: 100,
        only: String::new(),
    }
    .run()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_is_calibrated() {
        Args {
            data_sets: 150,
            sampler: SamplerKind::Collapsed,
            thin: 30,
            only: String::new(),
        }
        .run()
        .unwrap();
    }

    #[test]
    fn a_bias_of_a_third_is_caught() {
        let settings = settings(MODELS[0].0, Order::First, 10);
        let biased = |seed| {
            let shift = |(name, value): Truth| (name, value + 0.3);
            Ok(trial(&settings, seed)?
                .map(|(fit, truths)| (fit, truths.into_iter().take(3).map(shift).collect())))
        };
        assert!(ensure_uniform(&p_values("biased", 150, biased).unwrap()).is_err());
    }
}
