//! Fitting an alignment: a pilot run that settles the grid and the prior, and then the run itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use skyshoe_genealogy::{CellCounts, Events, Tree};
use skyshoe_samplers::{Effort, Kept, Process, Progress, Run, Stage, run_with_pauses};
use skyshoe_sequence::SiteModel;
use skyshoe_stats::Seed;

use super::chain::{PhylogenyChain, Problem};
use super::checkpoint::{Checkpoint, Checkpoints, SavedChain, mismatch};
use super::parameters::site_model;
use super::phylogenies::{MOST_CLADE_SPREAD, clade_spread};
use super::{DatedAlignment, Distribution, Phylogenies};
use crate::design::{Design, grid};
use crate::sampled::Joint;
use crate::tree::BinaryTree;
use crate::{Data, Error, Fit, Genealogies, LatentTree, Model, Result, Settings};

/// The trees that each chain's pilot keeps from its second half.
const PILOT_TREES: usize = 25;

/// A 95% interval for the clock rate that is wider than this factor gets a notice.
const VAGUE_CLOCK: f64 = 10.0;

/// Larger trees take longer to leave their start.
fn effort(tips: usize) -> Effort {
    Effort {
        warmup: (4 * tips).max(500),
        thin: 1,
        cap: 128_000,
    }
}

impl Model {
    /// As [`fit`](Self::fit), but a fit of sequences saves checkpoints, and can start from one that
    /// was saved under the same settings and data. Other fits are too quick to need them.
    pub fn fit_resumably(
        &self,
        data: &Data,
        from: Option<Checkpoint>,
        checkpoints: &mut dyn Checkpoints,
    ) -> Result<Fit> {
        match data {
            Data::Sequences(sequences) => self.fit_sequences(sequences, from, Some(checkpoints)),
            _ => self.fit(data),
        }
    }

    pub(crate) fn fit_sequences(
        &self,
        data: &DatedAlignment,
        from: Option<Checkpoint>,
        mut checkpoints: Option<&mut dyn Checkpoints>,
    ) -> Result<Fit> {
        let problem = Arc::new(Problem::new(
            data,
            &self.settings,
            self.seed.child("clock"),
        )?);
        let (schedule, effort) = (self.settings.schedule(), effort(data.alignment().tips()));
        let warmup = schedule.warmup(effort);
        let seeds: Vec<Seed> = (0..schedule.chains as u64)
            .map(|chain| self.seed.child("chain").index(chain))
            .collect();
        let start =
            |seed: &Seed| PhylogenyChain::new(problem.clone(), &mut seed.child("start").rng());
        let chains: Vec<_> = seeds.par_iter().map(start).collect::<Result<_, _>>()?;

        let (chains, typical) = match &from {
            None => self.pilot_all(chains, &seeds, warmup / 2)?,
            Some(from) if from.chains.len() != chains.len() => return Err(mismatch()),
            Some(from) => {
                let restored = from
                    .chains
                    .iter()
                    .zip(chains)
                    .map(|(saved, chain)| saved.restore(chain));
                (restored.collect::<Result<_>>()?, from.typical.clone())
            }
        };
        let design = design(&self.settings, data, &typical)?;
        let mut names = design.names();
        names.extend(chains[0].parameter_names());
        let join = |(chain, &seed)| Joint::new(self, &design, chain, seed, warmup).map(Sampler);
        let mut samplers = chains
            .into_iter()
            .zip(&seeds)
            .map(join)
            .collect::<Result<Vec<_>>>()?;
        for (sampler, saved) in samplers
            .iter_mut()
            .zip(from.iter().flat_map(|from| &from.chains))
        {
            sampler.0.restore_field(&saved.field)?;
        }

        let mut pause = |samplers: &[Sampler], kept: &Kept<BinaryTree>| {
            if let Some(store) = checkpoints.as_mut().filter(|store| store.is_due())
                && let Some(chains) = samplers
                    .iter()
                    .map(|sampler| SavedChain::of(&sampler.0))
                    .collect()
            {
                store
                    .save(Checkpoint {
                        typical: typical.clone(),
                        chains,
                        kept: kept.clone(),
                    })
                    .map_err(Error::Checkpoint)?;
            }
            Ok(())
        };
        let kept = from.map(|from| from.kept);
        let run = run_with_pauses(
            samplers,
            names,
            &schedule,
            effort,
            &*self.progress,
            kept,
            Some(&mut pause),
        )?;
        self.conclude(data, design, run)
    }

    fn conclude(
        &self,
        data: &DatedAlignment,
        design: Design,
        mut run: Run<BinaryTree>,
    ) -> Result<Fit> {
        let trees = std::mem::take(&mut run.attachments);
        let events = trees
            .iter()
            .map(|(draw, tree)| Ok((*draw, tree.events()?)))
            .collect::<Result<_>>()?;
        let spread = clade_spread(
            &trees.iter().map(|(_, tree)| tree).collect::<Vec<_>>(),
            self.settings.chains,
        );
        let mut fit = Fit::new(self, design, run, Genealogies::Sampled(events))?;
        fit.judge_clades(spread, spread <= MOST_CLADE_SPREAD);
        let partial = data.ages().len() - data.exact_ages().len();
        if partial > 0 && self.settings.preferential.is_some() {
            fit.notice(format!(
                "the {partial} partial date(s) were left out of the model of sampling times; that is safe if dates are as \
                 often partial in one period as in another, and otherwise use the adaptive form"
            ));
        }
        if let Some(notice) = vague_clock(&fit) {
            fit.notice(notice);
        }
        fit.with_phylogenies(Phylogenies::new(data.alignment().clone(), trees))
    }

    /// Gives the chains as their pilots leave them, and the pilots' tree of median height.
    fn pilot_all(
        &self,
        chains: Vec<PhylogenyChain>,
        seeds: &[Seed],
        sweeps: usize,
    ) -> Result<(Vec<PhylogenyChain>, Events)> {
        let done = AtomicUsize::new(0);
        let pilot =
            |(chain, seed): (_, &Seed)| self.pilot_chain(chain, seed.child("pilot"), sweeps, &done);
        let (chains, trees): (Vec<_>, Vec<_>) = chains
            .into_par_iter()
            .zip(seeds)
            .map(pilot)
            .collect::<Result<_>>()?;
        let mut trees: Vec<Events> = trees.into_iter().flatten().collect();
        trees.sort_by(|a, b| a.root_height().total_cmp(&b.root_height()));
        Ok((chains, trees.swap_remove(trees.len() / 2)))
    }

    /// Runs one chain under a grid and a prior that suit its starting tree. Gives the chain as it
    /// ends, and some of its later trees.
    fn pilot_chain(
        &self,
        chain: PhylogenyChain,
        seed: Seed,
        sweeps: usize,
        done: &AtomicUsize,
    ) -> Result<(PhylogenyChain, Vec<Events>)> {
        let design = design(&self.settings, &chain.problem.data, &chain.events())?;
        let mut joint = Joint::new(self, &design, chain, seed, sweeps)?;
        let stride = sweeps / (2 * PILOT_TREES);
        let mut trees = Vec::new();
        for _ in 0..2 * PILOT_TREES {
            (0..stride).try_for_each(|_| joint.step())?;
            trees.push(joint.tree.events());
            let (done, total) = (
                done.fetch_add(stride, Ordering::Relaxed) + stride,
                sweeps * self.settings.chains,
            );
            (self.progress)(Progress {
                stage: Stage::Warmup,
                done,
                total,
            });
        }
        Ok((joint.tree, trees.split_off(PILOT_TREES)))
    }
}

impl Fit {
    /// Up to `count` evenly spaced trees, each with the model of evolution that it was drawn with.
    /// There are none unless the data were sequences.
    pub fn paired_phylogenies(&self, count: usize) -> Result<Vec<(Tree, SiteModel)>> {
        let Some(phylogenies) = self.phylogenies() else {
            return Ok(Vec::new());
        };
        let (kept, draws): (Vec<usize>, _) = (phylogenies.draws().collect(), self.draws());
        // Any prior but a fixed one says that the rate is among the draws.
        let clock = self
            .settings()
            .clock_prior()
            .unwrap_or(Distribution::Exponential { mean: 1.0 });
        let count = count.min(kept.len());
        let pair = |index: usize| {
            let place = [
                kept[index] / draws.per_chain(),
                kept[index] % draws.per_chain(),
            ];
            let mut value = |name: &str| Some(draws.parameter(draws.position(name)?)[place]);
            let model = site_model(self.settings(), clock, &mut value);
            let model = model.ok_or_else(|| {
                Error::Inconsistent("the draws do not fit the substitution model".into())
            })?;
            Ok((phylogenies.tree(index), model))
        };
        (0..count)
            .map(|rank| pair(rank * kept.len() / count))
            .collect()
    }
}

/// The root moves, so the last cell is always open. By default it starts at this tree's root.
fn design(settings: &Settings, data: &DatedAlignment, events: &Events) -> Result<Design> {
    let root = events.root_height();
    let open = Settings {
        cutoff: settings.cutoff.or(Some(root)),
        ..settings.clone()
    };
    let grid = grid(&open, events.coalescences(), root)?;
    let counts = CellCounts::new(events, &grid);
    Design::calibrated(
        grid,
        settings,
        counts,
        &events.skyline(),
        &data.exact_ages(),
    )
}

fn vague_clock(fit: &Fit) -> Option<String> {
    let clock = fit.summary("clock_rate")?;
    let factor = clock.upper95 / clock.lower95;
    (factor > VAGUE_CLOCK).then(|| {
        format!(
            "the dates say little about the clock rate, whose 95% interval spans a factor of {factor:.0}, so the scales \
             of time and of Ne rest on its prior; give --clock-rate, or a prior for it, if you know one"
        )
    })
}

/// A chain that keeps whole trees, where others keep only their times.
struct Sampler<'a>(Joint<'a, PhylogenyChain>);

impl Process for Sampler<'_> {
    type Attachment = BinaryTree;
    type Error = Error;

    fn chains(&self) -> usize {
        1
    }

    fn step(&mut self) -> Result<()> {
        self.0.step()
    }

    fn record(&self, chain: usize, row: &mut [f64]) {
        self.0.record(chain, row);
    }

    fn attachment(&self, _chain: usize) -> BinaryTree {
        self.0.tree.state.tree.clone()
    }

    fn most_attachments(&self) -> usize {
        self.0.most_attachments()
    }

    fn attachments_agree(trees: &[&BinaryTree], chains: usize) -> bool {
        clade_spread(trees, chains) <= MOST_CLADE_SPREAD
    }
}
