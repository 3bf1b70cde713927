//! Other default grids, where equal cells put nearly all coalescences in a few cells.

use anyhow::Result;
use rayon::prelude::*;
use skyshoe::genealogy::{CellCounts, Demography, Events, Grid, LogLinear};
use skyshoe::inference::{Fit, Model, Settings, Spacing};
use skyshoe::stats::{Seed, mean, quantile};

use crate::awkward::Kind;

const DATA_SETS: usize = 120;
const CELLS: usize = 100;

/// Each grid, as the settings that give it for some times.
type Candidate = (&'static str, fn(&Events) -> Settings);

const CANDIDATES: [Candidate; 5] = [
    ("The default", |_| Settings::default()),
    ("Equal", |_| Settings {
        cells: Some(CELLS),
        ..Settings::default()
    }),
    ("Log", |_| Settings {
        spacing: Some(Spacing::Log),
        ..Settings::default()
    }),
    ("Equal to the 90% point, then open", |events| Settings {
        cutoff: Some(quantile(events.coalescences(), 0.9)),
        ..Settings::default()
    }),
    ("Half equal to the 90% point, half log", |events| {
        let (knee, half) = (quantile(events.coalescences(), 0.9), (CELLS / 2) as f64);
        let end = |cell: usize| match cell as f64 / half {
            share @ ..=1.0 => knee * share,
            share => knee * (events.root_height() / knee).powf(share - 1.0),
        };
        Settings {
            boundaries: Some((1..CELLS).map(end).collect()),
            ..Settings::default()
        }
    }),
];

/// Whether five of the equal cells hold nine tenths of the coalescences.
fn is_crowded(events: &Events) -> Result<bool> {
    let grid = Grid::equal(CELLS, events.root_height())?;
    let mut counts = CellCounts::new(events, &grid).coalescences;
    counts.sort_by(|a, b| b.total_cmp(a));
    Ok(counts[..5].iter().sum::<f64>() >= 0.9 * events.coalescences().len() as f64)
}

/// The mean error of log Ne, the mean width of its band and its coverage, at some ages.
fn score(fit: &Fit, truth: &LogLinear, ages: &[f64]) -> [f64; 3] {
    let at = |&age: &f64| {
        let (cell, truth) = (
            fit.trajectory()[fit.grid().cell_of(age)],
            truth.size(age).ln(),
        );
        let is_covered = (cell.lower95..=cell.upper95).contains(&truth);
        [
            (cell.median - truth).abs(),
            cell.upper95 - cell.lower95,
            is_covered.into(),
        ]
    };
    let scores: Vec<[f64; 3]> = ages.iter().map(at).collect();
    [0, 1, 2].map(|index| mean(&Vec::from_iter(scores.iter().map(|score| score[index]))))
}

pub fn run() -> Result<()> {
    let (mut sets, rng) = (Vec::new(), &mut Seed::new(2027).child("grids").rng());
    while sets.len() < DATA_SETS {
        let kind = Kind::draw(rng);
        let (events, truth) = kind.simulate(rng)?;
        // An outlying root has no true Ne to cover, and a few tips are always in a few cells.
        if kind.shape != "outlying root" && kind.tips >= 40 && is_crowded(&events)? {
            sets.push((events, truth));
        }
    }
    println!(
        "| Grid | Converged | At the coalescences: error, width, coverage | Evenly through time |"
    );
    for (name, settings) in CANDIDATES {
        let trial = |(seed, (events, truth)): (usize, &(Events, LogLinear))| {
            let settings = Settings {
                seed: Some(seed as u64),
                ..settings(events)
            };
            let fit = Model::new(settings)?.fit(&events.clone().into())?;
            let even = Grid::equal(1000, events.root_height())?.midpoints();
            let scores = [events.coalescences(), &even].map(|ages| score(&fit, truth, ages));
            Ok((fit.converged(), scores))
        };
        let trials: Vec<_> = sets
            .par_iter()
            .enumerate()
            .map(trial)
            .collect::<Result<_>>()?;
        print!(
            "| {name} | {} |",
            trials.iter().filter(|trial| trial.0).count()
        );
        for (ages, index) in [0, 1]
            .into_iter()
            .flat_map(|ages| [0, 1, 2].map(|index| (ages, index)))
        {
            print!(
                " {:.3} |",
                mean(&Vec::from_iter(
                    trials.iter().map(|trial| trial.1[ages][index])
                ))
            );
        }
        println!();
    }
    Ok(())
}
