//! Fitting where the tree is sampled too.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{Events, Grid};
use skyshoe_samplers::{Chains, Effort, Likelihood, Process, Snapshot, record_field, run};
use skyshoe_stats::{Random, Seed};

use crate::design::{Design, likelihood};
use crate::{Error, Fit, Genealogies, LatentTree, Model, Result};

/// Fewer trees than this are kept, over all chains: enough for a thousand predictive draws.
const KEPT_TREES: usize = 2000;

/// Large trees are kept more sparsely, to stay within this many event times (80 MB).
const KEPT_TIMES: usize = 10_000_000;

/// How many trees of this size a fit may keep.
pub(crate) fn most_trees(tips: usize) -> usize {
    (KEPT_TREES - 1).min(KEPT_TIMES / (2 * tips))
}

/// One chain on a tree and its field.
pub(crate) struct Joint<'a, T> {
    pub tree: T,
    field: Box<dyn Chains>,
    grid: &'a Grid,
    likelihood: Likelihood,
    log_ne: Vec<f64>,
    /// Sweeps of warm-up still to come.
    warmup: usize,
    most_trees: usize,
    rng: Random,
}

impl<'a, T: LatentTree> Joint<'a, T> {
    pub fn new(
        model: &Model,
        design: &'a Design,
        tree: T,
        seed: Seed,
        warmup: usize,
    ) -> Result<Self> {
        let likelihood = likelihood(tree.counts(&design.grid))?.0;
        let seeds = &[seed.child("field")];
        let field_warmup = warmup * tree.rounds() * T::FIELD_SWEEPS;
        let field = design
            .target(&likelihood)
            .start(&*model.sampler, seeds, field_warmup)?;
        let tips = likelihood.events().iter().sum::<f64>() as usize + 1;
        Ok(Self {
            tree,
            field,
            grid: &design.grid,
            likelihood,
            log_ne: vec![0.0; design.grid.cells()],
            warmup,
            most_trees: (most_trees(tips) / model.settings.chains).max(1),
            rng: seed.child("tree").rng(),
        })
    }
}

/// All of a [`Joint`] after warm-up but its tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedField {
    field: Snapshot,
    rng: Random,
}

impl<T> Joint<'_, T> {
    /// `None` if the field's sampler cannot be saved.
    pub fn save_field(&self) -> Option<SavedField> {
        Some(SavedField {
            field: self.field.save()?,
            rng: self.rng.clone(),
        })
    }

    /// Skips warm-up in a chain that was made with the tree that it had when it was saved.
    pub fn restore_field(&mut self, saved: &SavedField) -> Result<()> {
        (self.warmup, self.rng) = (0, saved.rng.clone());
        Ok(self.field.restore(&saved.field)?)
    }
}

impl<T: LatentTree> Process for Joint<'_, T> {
    type Attachment = Events;
    type Error = Error;

    fn chains(&self) -> usize {
        1
    }

    fn step(&mut self) -> Result<()> {
        for round in 0..self.tree.rounds() {
            self.tree.begin_round(round, &mut self.rng);
            (0..T::FIELD_SWEEPS).try_for_each(|_| self.field.sweep())?;
            self.field.read(0, &mut self.log_ne);
            self.tree
                .update(self.grid, &self.log_ne, self.warmup > 0, &mut self.rng);
            self.tree
                .update_jointly(self.grid, &mut *self.field, &mut self.rng);
            self.likelihood = likelihood(self.tree.counts(self.grid))?.0;
            self.field.set_likelihood(&self.likelihood)?;
        }
        self.warmup = self.warmup.saturating_sub(1);
        Ok(())
    }

    fn record(&self, chain: usize, row: &mut [f64]) {
        record_field(&*self.field, chain, &self.likelihood, row)
            .copy_from_slice(&self.tree.parameters());
    }

    fn attachment(&self, _chain: usize) -> Events {
        self.tree.events()
    }

    fn most_attachments(&self) -> usize {
        self.most_trees
    }
}

impl Model {
    /// Samples a tree with the field. `start` makes each chain's first tree from that chain's seed.
    pub(crate) fn fit_sampled<T: LatentTree>(
        &self,
        design: Design,
        effort: Effort,
        start: impl Fn(Seed) -> Result<T> + Sync,
    ) -> Result<Fit> {
        let (chains, names) = self.start_chains(&design, effort, start)?;
        let schedule = self.settings.schedule();
        let mut run = run(chains, names, &schedule, effort, &*self.progress)?;
        let genealogies = Genealogies::Sampled(std::mem::take(&mut run.attachments));
        Fit::new(self, design, run, genealogies)
    }

    /// The chains before warm-up, and the names of the columns that they record.
    pub(crate) fn start_chains<'a, T: LatentTree>(
        &self,
        design: &'a Design,
        effort: Effort,
        start: impl Fn(Seed) -> Result<T> + Sync,
    ) -> Result<(Vec<Joint<'a, T>>, Vec<String>)> {
        let schedule = self.settings.schedule();
        let chain = |index| {
            let seed = self.seed.child("chain").index(index as u64);
            Joint::new(
                self,
                design,
                start(seed.child("start"))?,
                seed,
                schedule.warmup(effort),
            )
        };
        let chains = (0..schedule.chains)
            .into_par_iter()
            .map(chain)
            .collect::<Result<Vec<_>>>()?;
        let mut names = design.names();
        names.extend(chains[0].tree.parameter_names());
        Ok((chains, names))
    }
}
