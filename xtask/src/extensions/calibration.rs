//! Simulation-based calibration of each extension.

use anyhow::{Context, Result};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};
use skyshoe::genealogy::{Grid, Piecewise, simulate_events};
use skyshoe::inference::{
    Data, Explains, Fit, Locus, MODELS, Model, Polytomies, Preferential, Settings, TermPriors,
};
use skyshoe::priors::{FieldPrior, Level};
use skyshoe::stats::{Random, Seed, variance};

use super::{VARIANTS, Variant, extended};
use crate::calibration::{
    Truth, design, ensure_uniform, is_representable, p_values, settings, simulate,
};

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
    let base = settings(family, order, 60);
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
    let (grid, prior) = design(&settings)?;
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

/// A trial on three loci, one of them a quarter of the size.
fn loci_trial(seed: Seed) -> Result<Option<(Fit, Vec<Truth>)>> {
    let rng = &mut seed.rng();
    let (family, order) = MODELS[rng.random_range(0..MODELS.len())];
    let settings = Settings {
        polytomies: Polytomies::Hard,
        seed: Some(seed.child("fit").value()),
        ..settings(family, order, 60)
    };
    let (grid, prior) = design(&settings)?;
    let (field, mut loci) = (prior.sample(rng)?, Vec::new());
    for ploidy in [1.0, 1.0, 0.25] {
        let Some(events) = simulate(&grid, &field.log_ne, ploidy, rng)? else {
            return Ok(None);
        };
        loci.push(Locus {
            ploidy,
            ..events.random_tree(rng).into()
        });
    }
    let truths = vec![
        ("log_ne_15".into(), field.log_ne[14]),
        ("global_scale".into(), field.global_scale),
    ];
    Ok(Some((
        Model::new(settings)?.fit(&Data::Loci(loci))?,
        truths,
    )))
}

pub fn run(data_sets: usize) -> Result<()> {
    let all = VARIANTS
        .iter()
        .map(|&variant| p_values(variant.0, data_sets, |seed| trial(variant, seed)));
    let all = all.chain([p_values("loci", data_sets, loci_trial)]);
    ensure_uniform(&all.collect::<Result<Vec<_>>>()?.concat())
}
