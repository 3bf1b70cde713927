//! Fitting one dated tree, whether or not it is resolved.

use skyshoe_genealogy::{CellCounts, Events, Grid, Tree};
use skyshoe_samplers::Effort;
use skyshoe_stats::Seed;

use super::{Resolution, Unresolved};
use crate::design::{Design, grid};
use crate::{Error, Fit, LatentTree, Model, Polytomies, Result, Settings};

/// The most coalescences that may have unknown times.
const MAX_UNKNOWN_TIMES: usize = 100_000;

/// The pilot run, which finds a resolution to calibrate the prior on, has this many cells and sweeps.
const PILOT_CELLS: usize = 20;
const PILOT_SWEEPS: usize = 100;

/// A tree as the model takes it.
#[derive(Debug)]
pub(crate) enum Reading {
    /// Its times are exact.
    Exact(Events),
    /// Some of its times are sampled.
    Soft(Unresolved),
}

impl Reading {
    /// The age of the root, as the input gives it.
    pub fn root_height(&self) -> f64 {
        match self {
            Self::Exact(events) => events.root_height(),
            Self::Soft(unresolved) => unresolved.root_height(),
        }
    }
}

/// Refuses a mutation rate that is impossible, or that would be ignored whatever the data.
pub(crate) fn check_mutation_rate(settings: &Settings) -> Result<()> {
    match settings.mutation_rate {
        Some(rate) if !(rate.is_finite() && rate > 0.0) => Err(Error::Settings(format!(
            "the mutation rate must be positive and finite, not {rate}"
        ))),
        Some(_) if settings.polytomies == Polytomies::Hard => Err(Error::Settings(
            "hard polytomies use no mutation rate; leave it out, or make them soft".into(),
        )),
        _ => Ok(()),
    }
}

impl Model {
    pub(crate) fn fit_tree(&self, tree: &Tree) -> Result<Fit> {
        let reading = self.read(tree, 0.0)?;
        self.fit_reading(self.design(&reading)?, &reading)
    }

    /// Reads a tree whose youngest tip has the age `offset`.
    pub(crate) fn read(&self, tree: &Tree, offset: f64) -> Result<Reading> {
        let soft = self.settings.polytomies == Polytomies::Soft;
        let Some(unresolved) = soft.then(|| Unresolved::find(tree)).flatten() else {
            return Ok(Reading::Exact(tree.events()?.shifted(offset)?));
        };
        if unresolved.unknown_times() > MAX_UNKNOWN_TIMES {
            return Err(Error::Settings(format!(
                "the tree leaves the times of {} coalescences unresolved, and soft polytomies can \
                 sample at most {MAX_UNKNOWN_TIMES}; fit a random subset of the tips",
                unresolved.unknown_times()
            )));
        }
        Ok(Reading::Soft(unresolved.shifted(offset)))
    }

    /// Chooses the grid and calibrates the prior, on a resolved tree.
    pub(crate) fn design(&self, reading: &Reading) -> Result<Design> {
        match reading {
            Reading::Exact(events) => Design::new(&self.settings, events),
            Reading::Soft(unresolved) => {
                let events = self.pilot(unresolved)?;
                let grid = grid(&self.settings, &events, unresolved.root_height())?;
                Design::on(grid, &self.settings, &events)
            }
        }
    }

    /// Samples the posterior given one tree.
    pub(crate) fn fit_reading(&self, design: Design, reading: &Reading) -> Result<Fit> {
        let unresolved = match reading {
            Reading::Exact(events) => return self.fit_fixed(design, events.clone(), self.seed),
            Reading::Soft(unresolved) => unresolved,
        };
        let (grid, rate) = (design.grid.clone(), self.settings.mutation_rate);
        let effort: Effort = self.sampler.effort(&design.prior);
        let start = |seed: Seed| Ok(Resolution::new(unresolved, &grid, rate, &mut seed.rng()));
        let mut fit = self.fit_sampled(design, effort, start)?;
        fit.notice(notice(unresolved));
        Ok(fit)
    }

    /// A plausible resolution, sampled under a coarse skyline that follows it.
    fn pilot(&self, unresolved: &Unresolved) -> Result<Events> {
        let grid = Grid::equal(PILOT_CELLS, unresolved.root_height())?;
        let rng = &mut self.seed.child("pilot").rng();
        let mut chain = Resolution::new(unresolved, &grid, self.settings.mutation_rate, rng);
        for _ in 0..PILOT_SWEEPS {
            chain.update(&grid, &skyline(&chain.counts(&grid)), true, rng);
        }
        Ok(chain.events())
    }
}

/// Log Ne in each cell, with one coalescence's worth of the overall estimate added to keep it finite.
fn skyline(counts: &CellCounts) -> Vec<f64> {
    let overall = counts.exposure.iter().sum::<f64>() / counts.coalescences.iter().sum::<f64>();
    let cells = counts.exposure.iter().zip(&counts.coalescences);
    cells
        .map(|(exposure, coalescences)| ((exposure + overall) / (coalescences + 1.0)).ln())
        .collect()
}

fn notice(unresolved: &Unresolved) -> String {
    let (hidden, freed) = (unresolved.hidden_coalescences(), unresolved.freed_nodes());
    let causes = [
        (
            hidden,
            "hidden in polytomies or inner branches of length zero",
        ),
        (freed, "placed at the very time of a tip"),
    ];
    let causes: Vec<String> = (causes.iter().filter(|(count, _)| *count > 0))
        .map(|(count, cause)| format!("{count} {cause}"))
        .collect();
    format!(
        "the times of {} of the {} coalescences were sampled with the population (soft polytomies): {}",
        hidden + freed,
        unresolved.coalescences(),
        causes.join(", and ")
    )
}
