//! Distribution tests of the simulator.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use skyshoe::genealogy::{Events, Tree};
use skyshoe::report::{Table, probability};
use skyshoe::scenarios::{Sampling, Scenario};
use skyshoe::stats::Seed;
use statrs::distribution::Exp;
use statrs::stats_tests::NaNPolicy;
use statrs::stats_tests::chisquare::chisquare;
use statrs::stats_tests::ks_test::{
    KSOneSampleAlternativeMethod, KSTwoSampleAlternativeMethod, ks_onesample, ks_twosample,
};

use crate::workspace::{python, stdout};

const SEED: Seed = Seed::new(1);

/// In every scenario, the hazard between successive coalescences must be Exp(1). It is integrated
/// here from the size alone, and so shares no code with the simulator.
pub fn theory(data_sets: u64) -> Result<()> {
    let mut tests = Vec::new();
    for name in Scenario::names() {
        let scenario = Scenario::named(name)?;
        let mut hazards = Vec::new();
        for index in 0..data_sets {
            let events = scenario.simulate(SEED.child(name).index(index))?;
            hazards.extend(rescale(&events, |time| scenario.demography().size(time)));
        }
        let test = format!("{name}: {} rescaled waits are Exp(1)", hazards.len());
        let method = KSOneSampleAlternativeMethod::TwoSidedAsymptotic;
        tests.push((
            test,
            ks_onesample(hazards, &Exp::new(1.0)?, method, NaNPolicy::Error)?.1,
        ));
    }
    tests.push(topologies(data_sets * 2_000)?);
    judge(&tests)
}

fn rescale(events: &Events, size: impl Fn(f64) -> f64) -> Vec<f64> {
    let (mut hazards, mut hazard) = (Vec::new(), 0.0);
    for interval in events.intervals() {
        let steps = ((interval.end - interval.start) / 2e-4).ceil().max(1.0);
        let width = (interval.end - interval.start) / steps;
        let midpoints =
            (0..steps as u32).map(|step| interval.start + (f64::from(step) + 0.5) * width);
        hazard += interval.pairs() * width * midpoints.map(|time| size(time).recip()).sum::<f64>();
        if interval.ends_in_coalescence {
            hazards.push(std::mem::take(&mut hazard));
        }
    }
    hazards
}

fn topologies(trees: u64) -> Result<(String, f64)> {
    let events = Events::new(
        vec![0.0, 0.0, 0.0, 0.0, 1.5, 2.5],
        vec![1.0, 2.0, 3.0, 4.0, 5.0],
    )?;
    let joins = events
        .intervals()
        .filter(|interval| interval.ends_in_coalescence);
    let histories = joins.map(|interval| interval.pairs()).product::<f64>() as usize;
    let mut rng = SEED.child("topologies").rng();
    let mut seen = HashMap::new();
    for _ in 0..trees {
        let tree = events.random_tree(&mut rng);
        let history: Vec<_> = (0..tree.len()).map(|node| tree.parent(node)).collect();
        *seen.entry(history).or_insert(0) += 1;
    }
    ensure!(
        seen.len() == histories,
        "{} of {histories} histories appeared",
        seen.len()
    );
    let counts: Vec<usize> = seen.into_values().collect();
    let test = format!("{trees} trees are uniform on {histories} histories");
    Ok((test, chisquare(&counts, None, None)?.1))
}

const STATISTICS: [&str; 5] = [
    "first coalescence",
    "middle coalescence",
    "root",
    "total length",
    "length of tip branches",
];

pub fn msprime() -> Result<()> {
    let trees = 20_000;
    let times: Vec<f64> = (0..40)
        .map(|tip| f64::from((tip - 9).max(0)) * 0.19)
        .collect();
    let mut tests = Vec::new();
    for name in ["bottleneck", "broken-exponential", "boom-bust"] {
        let scenario = Scenario::named(name)?.with_sampling(Sampling::at_times(times.clone())?)?;
        let ours: Vec<[f64; 5]> = (0..trees)
            .map(|index| statistics(&scenario.simulate_tree(SEED.child(name).index(index))?))
            .collect::<Result<_>>()?;
        let mut oracle = python("msprime_trees.py");
        oracle
            .args([name, &trees.to_string()])
            .args(times.iter().map(f64::to_string));
        let theirs: Vec<f64> = stdout(&mut oracle)?
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        for (column, statistic) in STATISTICS.into_iter().enumerate() {
            let values = |rows: &[[f64; 5]]| rows.iter().map(|row| row[column]).collect();
            let method = KSTwoSampleAlternativeMethod::TwoSidedAsymptotic;
            let (_, p) = ks_twosample(
                values(&ours),
                values(theirs.as_chunks().0),
                method,
                NaNPolicy::Error,
            )?;
            tests.push((format!("{name}: {statistic}, in {trees} trees of each"), p));
        }
    }
    judge(&tests)
}

fn statistics(tree: &Tree) -> Result<[f64; 5]> {
    let events = tree.events()?;
    let joins = events.coalescences();
    let external = tree.tips().map(|tip| tree.branch_length(tip)).sum();
    Ok([
        joins[0],
        joins[joins.len() / 2],
        tree.root_height(),
        tree.total_length(),
        external,
    ])
}

/// Fails if any test does, at 1% for the whole family.
fn judge(tests: &[(String, f64)]) -> Result<()> {
    let rows = tests
        .iter()
        .map(|(test, p)| [test.clone(), probability(*p)]);
    println!("{}", Table::new(["test", "result"]).rows(rows));
    let level = 0.01 / tests.len() as f64;
    ensure!(
        tests.iter().all(|(_, p)| *p > level),
        "a p-value is below {level:.1e}"
    );
    Ok(())
}
