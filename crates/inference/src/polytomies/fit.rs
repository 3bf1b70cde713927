//! Fitting one dated tree, whether or not it is resolved.

use skyshoe_genealogy::{CellCounts, Events, Grid, Tree};
use skyshoe_samplers::Effort;
use skyshoe_stats::Seed;

use super::{Resolution, Unresolved};
use crate::design::{Design, grid};
use crate::{Error, Fit, LatentTree, Model, Polytomies, Result, Settings};

/// The most coalescences that may have unknown times.
pub(crate) const MAX_UNKNOWN_TIMES: usize = 100_000;

/// The least number of updates of the tree in warm-up.
const MIN_WARMUP: usize = 300;

/// A chain that has not converged gives up after about this many moves, but no fewer updates.
const MAX_MOVES: usize = 100_000_000;
const MIN_CAP: usize = 8000;

/// The pieces of the skyline under which a resolution settles.
const SKYLINE_EPOCHS: usize = 8;

/// The updates in each of the two stages of settling.
const SETTLING_UPDATES: usize = 60;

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
                 sample at most {MAX_UNKNOWN_TIMES}; fit a random subset of the tips or, if the zero \
                 lengths come only from rounding, read the polytomies as hard",
                unresolved.unknown_times()
            )));
        }
        Ok(Reading::Soft(unresolved.shifted(offset)))
    }

    /// Chooses the grid and calibrates the prior, on a resolved tree.
    pub(crate) fn design(&self, reading: &Reading) -> Result<Design> {
        let events = self.pilot(reading, self.seed.child("pilot"))?;
        let grid = grid(&self.settings, events.coalescences(), reading.root_height())?;
        Design::on(grid, &self.settings, &events)
    }

    /// The times of a tree if they are exact, and otherwise those of a plausible resolution.
    pub(crate) fn pilot(&self, reading: &Reading, seed: Seed) -> Result<Events> {
        match reading {
            Reading::Exact(events) => Ok(events.clone()),
            Reading::Soft(unresolved) => {
                let coarse = Grid::equal(SKYLINE_EPOCHS, unresolved.root_height())?;
                Ok(self.settled(unresolved, &coarse, seed).events())
            }
        }
    }

    /// Samples the posterior given one tree.
    pub(crate) fn fit_reading(&self, design: Design, reading: &Reading) -> Result<Fit> {
        let unresolved = match reading {
            Reading::Exact(events) => return self.fit_fixed(design, events.clone(), self.seed),
            Reading::Soft(unresolved) => unresolved,
        };
        let grid = design.grid.clone();
        let effort = effort(
            self.sampler.effort(&design.prior),
            unresolved.unknown_times(),
        );
        let start = |seed| Ok(self.settled(unresolved, &grid, seed));
        let mut fit = self.fit_sampled(design, effort, start)?;
        fit.notice(notice(unresolved));
        if 10 * unresolved.shown_branches() < unresolved.hidden_coalescences() {
            fit.notice(format!(
                "only {} inner branch(es) have any length, so the tree says little about when its \
                 lineages coalesced: the estimate leans on the priors, and the chains mix slowly",
                unresolved.shown_branches()
            ));
        }
        Ok(fit)
    }

    /// A plausible resolution, sampled under a constant size and then under a coarse skyline.
    ///
    /// A random one will not do to start from. The field would follow its bursts of coalescences,
    /// and where polytomies are large the two would then hold each other there.
    pub(crate) fn settled<'a>(
        &self,
        unresolved: &'a Unresolved,
        grid: &Grid,
        seed: Seed,
    ) -> Resolution<'a> {
        let rng = &mut seed.rng();
        let mut chain = Resolution::new(unresolved, grid, self.settings.mutation_rate, rng);
        for epochs in [1, SKYLINE_EPOCHS] {
            for _ in 0..SETTLING_UPDATES {
                chain.update(grid, &skyline(&chain.counts(grid), epochs), true, rng);
            }
        }
        chain
    }
}

/// How long to run, in updates of the tree, given how long the field needs by itself.
pub(crate) fn effort(field: Effort, unknown_times: usize) -> Effort {
    let updates = |sweeps: usize| sweeps.div_ceil(Resolution::FIELD_SWEEPS);
    let affordable = MAX_MOVES / unknown_times;
    Effort {
        warmup: updates(field.warmup).max(MIN_WARMUP),
        thin: updates(field.thin),
        cap: updates(field.cap).min(affordable.max(MIN_CAP)),
    }
}

/// Log Ne in each cell, constant within each of about `epochs` runs of cells.
fn skyline(counts: &CellCounts, epochs: usize) -> Vec<f64> {
    let total = |values: &[f64]| values.iter().sum::<f64>();
    let overall = total(&counts.exposure) / total(&counts.coalescences);
    let width = counts.exposure.len().div_ceil(epochs);
    let runs = (counts.exposure.chunks(width)).zip(counts.coalescences.chunks(width));
    runs.flat_map(|(exposure, coalescences)| {
        // One more coalescence, at the overall size, keeps an empty epoch finite.
        let size = (total(exposure) + overall) / (total(coalescences) + 1.0);
        std::iter::repeat_n(size.ln(), exposure.len())
    })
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
