//! What modelling the sampling times gains on a seasonal population.

use anyhow::{Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use skyshoe::genealogy::{Demography, Events, Smooth, simulate_events};
use skyshoe::inference::{Fit, Model, Preferential, Settings};
use skyshoe::scenarios::Recovery;
use skyshoe::stats::{Seed, mean};

/// Four yearly cycles, in each of which Ne changes about sevenfold.
fn seasons(age: f64) -> f64 {
    2.0 * (std::f64::consts::TAU * age).sin().exp()
}

/// 300 tips over four years, sampled in proportion to a power of Ne.
pub fn seasonal_events(power: f64, seed: Seed) -> Result<Events> {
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

pub fn run(data_sets: u64) -> Result<()> {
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
        let exponent = fit.summary("sampling_exponent");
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
