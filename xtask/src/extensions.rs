//! Covariates, preferential sampling and loci: calibration, what they gain, and what they cost.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};
use rayon::prelude::*;
use skyshoe::genealogy::{Demography, Events, Grid, Piecewise, Smooth, simulate_events};
use skyshoe::inference::{
    Covariate, Data, Explains, Fit, MODELS, Model, Preferential, Settings, TermPriors,
};
use skyshoe::priors::{FieldPrior, Level};
use skyshoe::samplers::Collapsed;
use skyshoe::scenarios::Recovery;
use skyshoe::stats::{Random, Seed, mean, variance};

use crate::calibration::{self, Truth, ensure_uniform, is_representable, p_values};
use crate::speed::rate;

/// Calibrate, score and time covariates and preferential sampling
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Simulation-based calibration of each extension; the four models take turns
    Calibration {
        #[arg(long, default_value_t = 1000)]
        data_sets: usize,
    },
    /// Accuracy on a seasonal population, under preferential and under uniform sampling
    Seasonal {
        #[arg(long, default_value_t = 100)]
        data_sets: u64,
    },
    /// ESS per CPU second, as a share of the plain model's
    Speed,
}

/// A name, the form of sampling, and what the covariates explain.
type Variant = (&'static str, Option<Preferential>, &'static [Explains]);

const VARIANTS: [Variant; 4] = [
    ("covariate", None, &[Explains::Size]),
    ("preferential", Some(Preferential::Plain), &[]),
    ("adaptive", Some(Preferential::Adaptive), &[]),
    (
        "preferential with covariates",
        Some(Preferential::Plain),
        &[Explains::Size, Explains::Sampling],
    ),
];

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Calibration { data_sets } => calibrate(data_sets),
            Task::Seasonal { data_sets } => seasonal(data_sets),
            Task::Speed => speed(),
        }
    }
}

pub fn validate() -> Result<()> {
    calibrate(300)
}

/// `settings` with a variant's terms. The covariates are waves of different lengths.
fn extended(settings: Settings, (_, preferential, roles): Variant) -> Result<Settings> {
    let wave = |(index, &role): (usize, &Explains)| {
        let point = |step| {
            (
                0.05 * f64::from(step),
                (0.11 * (index + 2) as f64 * f64::from(step)).sin(),
            )
        };
        Covariate::new("wave", role, (0..400).map(point).collect())
    };
    Ok(Settings {
        preferential,
        covariates: roles
            .iter()
            .enumerate()
            .map(wave)
            .collect::<Result<_, _>>()?,
        ..settings
    })
}

/// Sampling times from a Poisson process with these rates, and one sample at each end of the window.
fn poisson_samples(grid: &Grid, log_rates: &[f64], rng: &mut Random) -> Option<Vec<f64>> {
    let mut samples = vec![0.0, grid.end(log_rates.len() - 1)];
    for (cell, log_rate) in log_rates.iter().enumerate() {
        let (start, end) = (grid.start(cell), grid.end(cell));
        // Any count that this cap changes is far too large to be kept.
        let count = rng
            .sample(Poisson::new((log_rate.exp() * (end - start)).clamp(1e-300, 1e6)).ok()?)
            as usize;
        if samples.len() + count > 5000 {
            return None;
        }
        samples.extend((0..count).map(|_| rng.random_range(start..end)));
    }
    (samples.len() > 2).then_some(samples)
}

fn trial(variant: Variant, seed: Seed) -> Result<Option<(Fit, Vec<Truth>)>> {
    const SAMPLED_CELLS: usize = 24;
    let rng = &mut seed.rng();
    let (family, order) = MODELS[rng.random_range(0..MODELS.len())];
    let base = calibration::settings(family, order, 60);
    let priors = TermPriors {
        effect_sd: 0.4,
        exponent_sd: 0.8,
        sampling_rate: Some(25.0),
        sampling_rate_sd: 0.3,
        sampling_zeta: base.zeta,
    };
    let settings = extended(
        Settings {
            term_priors: priors,
            seed: Some(seed.child("fit").value()),
            ..base
        },
        variant,
    )?;
    let (grid, prior) = calibration::design(&settings)?;
    let normal = |sd: f64, rng: &mut Random| sd * rng.sample::<f64, _>(StandardNormal);

    let mut truths = Vec::new();
    let add_effects = |role, values: &mut [f64], truths: &mut Vec<Truth>, rng: &mut Random| {
        for covariate in settings
            .covariates
            .iter()
            .filter(|covariate| covariate.explains() == role)
        {
            let means = &covariate.cell_means(&grid)[..values.len()];
            let effect = normal(priors.effect_sd / variance(means).sqrt(), rng);
            values
                .iter_mut()
                .zip(means)
                .for_each(|(value, x)| *value += effect * (x - means[0]));
            truths.push((covariate.column(), effect));
        }
    };
    let mut field = prior.sample(rng)?;
    add_effects(Explains::Size, &mut field.log_ne, &mut truths, rng);
    let sampled = &field.log_ne[..SAMPLED_CELLS];
    let mut log_rates: Vec<f64> = match settings.preferential {
        None => vec![25.0_f64.ln(); SAMPLED_CELLS],
        Some(Preferential::Plain) => {
            let (exponent, intercept) = (
                normal(priors.exponent_sd, rng),
                25.0_f64.ln() + normal(priors.sampling_rate_sd, rng),
            );
            truths.extend([
                ("sampling_exponent".into(), exponent),
                ("sampling_intercept".into(), intercept),
            ]);
            sampled
                .iter()
                .map(|log_ne| intercept + exponent * log_ne)
                .collect()
        }
        Some(Preferential::Adaptive) => {
            let level = Level::new(-25.0_f64.ln(), priors.sampling_rate_sd)?;
            let zeta = priors.sampling_zeta.context("ζ is fixed")?;
            let second = FieldPrior::new(
                family,
                order,
                &grid.midpoints()[..SAMPLED_CELLS],
                level,
                zeta,
            )?
            .sample(rng)?;
            truths.extend([
                ("sampling_scale".into(), second.global_scale),
                (
                    "log_sampling_rate_12".into(),
                    sampled[11] - second.log_ne[11],
                ),
            ]);
            sampled
                .iter()
                .zip(second.log_ne)
                .map(|(size, per_sample)| size - per_sample)
                .collect()
        }
    };
    add_effects(Explains::Sampling, &mut log_rates, &mut truths, rng);

    let Some(samples) = poisson_samples(&grid, &log_rates, rng) else {
        return Ok(None);
    };
    let finite: Vec<f64> = field
        .log_ne
        .iter()
        .map(|log_ne| log_ne.clamp(-300.0, 300.0))
        .collect();
    let events = simulate_events(&samples, &Piecewise::new(&grid, &finite)?, rng)?;
    if !is_representable(&events, &grid) {
        return Ok(None);
    }
    truths.extend([
        ("log_ne_15".into(), field.log_ne[14]),
        ("global_scale".into(), field.global_scale),
    ]);
    Ok(Some((
        Model::new(settings)?.fit(&Data::from(events))?,
        truths,
    )))
}

fn calibrate(data_sets: usize) -> Result<()> {
    let all = VARIANTS
        .iter()
        .map(|&variant| p_values(variant.0, data_sets, |seed| trial(variant, seed)));
    let all = all.chain([p_values("loci", data_sets, calibration::loci_trial)]);
    ensure_uniform(&all.collect::<Result<Vec<_>>>()?.concat())
}

/// Four yearly cycles, in each of which Ne changes about sevenfold.
fn seasons(age: f64) -> f64 {
    2.0 * (std::f64::consts::TAU * age).sin().exp()
}

/// 300 tips over four years, sampled in proportion to a power of Ne.
fn seasonal_events(power: f64, seed: Seed) -> Result<Events> {
    let (rng, mut samples) = (&mut seed.rng(), vec![0.0]);
    while samples.len() < 300 {
        let age = rng.random_range(0.0..4.0);
        if rng.random_bool((seasons(age) / seasons(0.25)).powf(power).min(1.0)) {
            samples.push(age);
        }
    }
    Ok(simulate_events(
        &samples,
        &Smooth::new(100.0, seasons)?,
        rng,
    )?)
}

fn seasonal(data_sets: u64) -> Result<()> {
    let truth = Smooth::new(100.0, seasons)?;
    let fits = |power: f64, preferential, measure: &(dyn Fn(&Fit) -> [f64; 2] + Sync)| {
        let fit = |index| {
            let seed = Seed::new(7).child("seasonal").index(index);
            let settings = Settings {
                cutoff: Some(4.0),
                preferential,
                seed: Some(seed.value()),
                ..Settings::default()
            };
            let fit = Model::new(settings)?.fit(&seasonal_events(power, seed)?.into())?;
            Ok((measure(&fit), f64::from(fit.converged())))
        };
        let rows = (0..data_sets)
            .into_par_iter()
            .map(fit)
            .collect::<Result<Vec<_>>>()?;
        let column =
            |value: fn(&([f64; 2], f64)) -> f64| mean(&rows.iter().map(value).collect::<Vec<_>>());
        anyhow::Ok([
            column(|row| row.0[0]),
            column(|row| row.0[1]),
            column(|row| row.1),
        ])
    };
    let accuracy = |fit: &Fit| {
        let accuracy =
            Recovery::new(fit.grid(), fit.trajectory(), &truth as &dyn Demography).accuracy();
        [accuracy.mad, accuracy.envelope]
    };
    let (plain, preferential) = (
        fits(1.5, None, &accuracy)?,
        fits(1.5, Some(Preferential::Plain), &accuracy)?,
    );
    for (name, [mad, envelope, converged]) in [("without", plain), ("with", preferential)] {
        println!(
            "sampling in proportion to Ne^1.5, {name} --preferential: mad {mad:.3}, envelope {envelope:.3}, converged {converged:.2}"
        );
    }
    let covers_zero = |fit: &Fit| {
        let exponent = fit
            .draws()
            .position("sampling_exponent")
            .map(|column| fit.summaries()[column]);
        exponent.map_or([f64::NAN; 2], |exponent| {
            [
                f64::from(exponent.lower95 < 0.0 && 0.0 < exponent.upper95),
                exponent.median,
            ]
        })
    };
    let [covered, median, converged] = fits(0.0, Some(Preferential::Plain), &covers_zero)?;
    println!(
        "uniform sampling: the exponent's interval covers 0 in {covered:.2}, mean median {median:.3}, converged {converged:.2}"
    );
    ensure!(
        preferential[0] <= 0.8 * plain[0] && preferential[1] >= 0.9,
        "preferential sampling gains too little"
    );
    Ok(())
}

fn speed() -> Result<()> {
    let data = Data::from(seasonal_events(1.5, Seed::new(2027))?);
    let locus = |index| {
        Ok(seasonal_events(1.5, Seed::new(2027 + index))?
            .random_tree(&mut Seed::new(index).rng())
            .into())
    };
    let loci = Data::Loci((0..3).map(locus).collect::<Result<_>>()?);
    let rate = |settings: &Settings, data| rate(settings, &(Arc::new(Collapsed) as _), data, 0.6);
    println!(
        "| Model | ESS per second | {} | three loci |",
        VARIANTS.map(|variant| variant.0).join(" | ")
    );
    for (prior, order) in MODELS {
        let settings = Settings {
            prior,
            order,
            cutoff: Some(4.0),
            seed: Some(1),
            ..Settings::default()
        };
        let plain = rate(&settings, &data)?;
        print!("| {} | {plain:.0} |", prior.name(order));
        for variant in VARIANTS {
            print!(
                " {:.2} |",
                rate(&extended(settings.clone(), variant)?, &data)? / plain
            );
        }
        println!(" {:.2} |", rate(&settings, &loci)? / plain);
    }
    Ok(())
}
