//! The checks and the scan over many simulated data sets.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use skyshoe::checks::{Check, Posterior, Scan};
use skyshoe::inference::{Family, MODELS, Order};
use skyshoe::report::Table;
use skyshoe::scenarios::Scenario;
use skyshoe::stats::{Seed, quantile};

use super::{CHECK_NAMES, CUTOFF, DRAWS, STEP, checks, fit};

/// Median p-values of the rejoinder's three checks under each model, from a separate implementation
/// of the sampler and the checks on 200 other data sets.
const REFERENCE_MEDIANS: [[f64; 4]; 3] = [
    [0.52, 0.55, 0.30, 0.51],
    [0.97, 0.53, 1.00, 0.85],
    [0.04, 0.57, 0.01, 0.16],
];

pub fn medians(data_sets: usize) -> Result<()> {
    let mut by_model = Vec::new();
    for model in MODELS {
        by_model.push(over_data_sets(
            STEP,
            model,
            CUTOFF,
            data_sets,
            |posterior, seed| {
                Ok(Vec::from_iter(
                    checks(posterior, seed)?.iter().map(Check::p_value),
                ))
            },
        )?);
    }
    let (mut table, mut farthest) = (table("Median p (beyond 0.05 or 0.95)"), 0.0_f64);
    for (check, name) in CHECK_NAMES.into_iter().enumerate() {
        let mut row = vec![name.to_owned()];
        for (model, results) in by_model.iter().enumerate() {
            let mut p_values: Vec<f64> = results.iter().map(|result| result[check]).collect();
            p_values.sort_by(f64::total_cmp);
            let median = quantile(&p_values, 0.5);
            let extreme = share(&p_values, |p| !(0.05..=0.95).contains(p));
            row.push(format!("{median:.2} ({:.0}%)", 100.0 * extreme));
            if let Some(reference) = REFERENCE_MEDIANS.get(check) {
                farthest = farthest.max((median - reference[model]).abs());
            }
        }
        table = table.row(row);
    }
    println!("{table}\nLargest distance from a reference median: {farthest:.3}");
    ensure!(
        farthest <= 0.1,
        "a median is more than 0.1 from the reference"
    );
    Ok(())
}

pub fn power(data_sets: usize) -> Result<()> {
    let at_step = |scan: &Scan| {
        let windows = scan
            .failures()
            .iter()
            .take(1)
            .flat_map(|worst| &worst.windows);
        let mut ends = windows.flat_map(|window| [window.start, window.end]);
        ends.any(|age| (age - 4.0).abs() <= 0.25)
    };
    let mut table = table("Rejected at the step (anywhere)");
    let mut least = 1.0_f64;
    for (grid, cutoff) in [("cutoff 7.92", CUTOFF), ("default grid", None)] {
        let mut row = vec![grid.to_owned()];
        for model in MODELS {
            let scans = scans(STEP, model, cutoff, data_sets)?;
            let (found, failed) = (share(&scans, at_step), share(&scans, Scan::failed));
            row.push(format!("{:.1}% ({:.1}%)", 100.0 * found, 100.0 * failed));
            if model == (Family::Gmrf, Order::Second) {
                least = least.min(found);
            }
        }
        table = table.row(row);
    }
    println!("{table}");
    ensure!(
        least >= 0.8,
        "the scan finds the step under GMRF-2 in under 80% of data sets"
    );
    Ok(())
}

pub fn alarms(data_sets: usize) -> Result<()> {
    let suited = [
        ("constant", None, [true; 4]),
        ("linear", None, [false, false, true, true]),
        (STEP, CUTOFF, [false, true, false, false]),
    ];
    let (mut table, mut most) = (table("False alarms"), 0.0_f64);
    for (scenario, cutoff, suits) in suited {
        let mut row = vec![String::new(); 1 + MODELS.len()];
        row[0] = scenario.into();
        for model in (0..MODELS.len()).filter(|&model| suits[model]) {
            let alarms = share(
                &scans(scenario, MODELS[model], cutoff, data_sets)?,
                Scan::failed,
            );
            row[1 + model] = format!("{:.2}%", 100.0 * alarms);
            most = most.max(alarms);
        }
        table = table.row(row);
    }
    println!("{table}");
    ensure!(
        most <= 0.08,
        "the scan raises a false alarm in over 8% of data sets"
    );
    Ok(())
}

fn scans(
    scenario: &str,
    model: (Family, Order),
    cutoff: Option<f64>,
    data_sets: usize,
) -> Result<Vec<Scan>> {
    over_data_sets(scenario, model, cutoff, data_sets, |posterior, _| {
        Ok(posterior.scan())
    })
}

/// Measures the posterior of each data set. Every model sees the same data sets.
fn over_data_sets<T: Send>(
    scenario: &str,
    model: (Family, Order),
    cutoff: Option<f64>,
    data_sets: usize,
    measure: impl Fn(&Posterior, Seed) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let scenario = Scenario::named(scenario)?;
    let one = |replicate| {
        let seed = scenario.replicate_seed(1, replicate);
        let fit = fit(scenario.simulate(seed)?, model, cutoff, seed.child("fit"))?;
        measure(&Posterior::new(fit.grid(), &fit.paired_draws(DRAWS))?, seed)
    };
    (1..=data_sets).into_par_iter().map(one).collect()
}

fn table(title: &str) -> Table {
    let models = MODELS.map(|(prior, order)| prior.name(order));
    Table::new([title.to_owned()].into_iter().chain(models))
}

fn share<T>(items: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| counts(item)).count() as f64 / items.len() as f64
}
