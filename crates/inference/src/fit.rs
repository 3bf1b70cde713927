//! The result of fitting, whatever the data were.

use std::slice::from_ref;

use ndarray::s;
use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_samplers::{Run, field_names};
use skyshoe_stats::{Draws, Summary};

use crate::loci::mean_counts;
use crate::phylogeny::Phylogenies;
use crate::{Error, FittedLoci, Model, Result, SamplingTimes, Settings, design::Design};

/// All of a [`Fit`] but its draws and its trees: what is stored as text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FitRecord {
    /// The settings, with the seed filled in.
    pub settings: Settings,
    /// The name of the sampler that ran.
    pub sampler: String,
    /// The cells.
    pub grid: Grid,
    /// The scale of the prior on the global scale. The Skygrid has none.
    pub zeta: Option<f64>,
    /// The prior mean of log Ne in the youngest cell.
    pub level_mean: f64,
    /// The sampling times as they were modelled, under preferential sampling.
    pub sampling_times: Option<SamplingTimes>,
    /// Sweeps of warm-up per chain.
    pub warmup: usize,
    /// Sweeps per kept draw.
    pub thin: usize,
    /// Whether every parameter met the criteria of [`Summary::converged`].
    pub converged: bool,
    /// For an alignment, the largest standard deviation of a clade's frequency between chains.
    /// Convergence then also needs it to be at most [`MOST_CLADE_SPREAD`](crate::phylogeny::MOST_CLADE_SPREAD).
    pub clade_spread: Option<f64>,
    /// For a posterior sample of trees, how many were fitted and pooled.
    pub pooled_trees: Option<usize>,
    /// Time spent sampling after warm-up, summed over the threads that sampled.
    pub sampling_seconds: f64,
    /// What the user should know about how the data were treated.
    pub notices: Vec<String>,
    /// A summary of each column of the draws.
    pub summaries: Vec<Summary>,
}

/// The coalescent times behind the draws.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Genealogies {
    /// The same for every draw.
    Fixed(Events),
    /// Those of some draws, each with its draw's index, counting through one chain after another.
    Sampled(Vec<(usize, Events)>),
    /// Several at once, or one whose ploidy factor is not 1.
    Loci(FittedLoci),
}

/// A sample from the posterior, with its diagnostics.
#[derive(Debug, Clone)]
pub struct Fit {
    record: FitRecord,
    draws: Draws,
    genealogies: Genealogies,
    counts: CellCounts,
    phylogenies: Option<Phylogenies>,
}

impl Fit {
    pub(crate) fn new<A>(
        model: &Model,
        design: Design,
        run: Run<A>,
        genealogies: Genealogies,
    ) -> Result<Self> {
        let record = FitRecord {
            settings: model.settings.clone(),
            sampler: model.sampler.name().to_owned(),
            level_mean: design.prior.level().mean(),
            notices: design.notices(&model.settings),
            sampling_times: design.sampling_times,
            grid: design.grid,
            zeta: design.zeta,
            warmup: run.warmup,
            thin: run.thin,
            converged: run.converged(),
            clade_spread: None,
            pooled_trees: None,
            sampling_seconds: run.sampling_seconds,
            summaries: run.summaries,
        };
        let mut fit = Self::from_parts(record, run.draws, genealogies)?;
        if run.divergences > 0 {
            fit.notice(format!(
                "{} transitions diverged, which can bias the draws; the collapsed sampler has no such failure",
                run.divergences
            ));
        }
        Ok(fit)
    }

    /// Puts a stored fit together again, after checking that the parts belong together.
    pub fn from_parts(record: FitRecord, draws: Draws, genealogies: Genealogies) -> Result<Self> {
        let inconsistent = |cause: &str| Err(Error::Inconsistent(cause.to_owned()));
        if !draws.names().starts_with(&field_names(record.grid.cells())) {
            return inconsistent("the draws do not have a column for each cell of the grid");
        }
        if record.summaries.len() != draws.names().len() || record.settings.seed.is_none() {
            return inconsistent("the summary does not describe these draws");
        }
        let total = draws.total();
        let mut counts = match &genealogies {
            Genealogies::Fixed(events) => CellCounts::new(events, &record.grid),
            Genealogies::Sampled(trees)
                if trees.is_empty() || trees.iter().any(|(draw, _)| *draw >= total) =>
            {
                return inconsistent("the sampled trees do not belong to these draws");
            }
            Genealogies::Sampled(trees) => {
                let trees = trees.iter().map(|(_, events)| from_ref(events));
                mean_counts(trees, &[1.0], &record.grid)
            }
            Genealogies::Loci(loci) if loci.belong_to(&record.grid, total) => loci.counts.clone(),
            Genealogies::Loci(_) => return inconsistent("the loci do not belong to these draws"),
        };
        counts.move_unexposed()?;
        Ok(Self {
            record,
            draws,
            genealogies,
            counts,
            phylogenies: None,
        })
    }

    /// Adds the alignment and the trees of a stored fit of sequences.
    pub fn with_phylogenies(self, phylogenies: Phylogenies) -> Result<Self> {
        let total = self.draws.total();
        if phylogenies.draws().any(|draw| draw >= total) {
            return Err(Error::Inconsistent(
                "the trees do not belong to these draws".into(),
            ));
        }
        Ok(Self {
            phylogenies: Some(phylogenies),
            ..self
        })
    }

    /// The alignment and its sampled trees, if the data were sequences.
    pub fn phylogenies(&self) -> Option<&Phylogenies> {
        self.phylogenies.as_ref()
    }

    pub(crate) fn judge_clades(&mut self, spread: f64, agree: bool) {
        self.record.clade_spread = Some(spread);
        self.record.converged &= agree;
    }

    pub(crate) fn notice(&mut self, notice: String) {
        self.record.notices.push(notice);
    }

    /// All but the draws and the trees.
    pub fn record(&self) -> &FitRecord {
        &self.record
    }

    /// The settings, with the seed filled in.
    pub fn settings(&self) -> &Settings {
        &self.record.settings
    }

    /// The model's short name, such as `HSMRF-1`.
    pub fn name(&self) -> String {
        self.settings().prior.name(self.settings().order)
    }

    /// The seed that reproduces the fit.
    pub fn seed(&self) -> u64 {
        self.settings().seed.unwrap_or_default()
    }

    /// The cells.
    pub fn grid(&self) -> &Grid {
        &self.record.grid
    }

    /// The coalescences and exposure in each cell; their posterior means where the tree was sampled.
    pub fn counts(&self) -> &CellCounts {
        &self.counts
    }

    /// The scale of the prior on the global scale. The Skygrid has none.
    pub fn zeta(&self) -> Option<f64> {
        self.record.zeta
    }

    /// Whether the draws can be trusted to describe the posterior.
    pub fn converged(&self) -> bool {
        self.record.converged
    }

    /// What the user should know about how the data were treated.
    pub fn notices(&self) -> &[String] {
        &self.record.notices
    }

    /// Time spent sampling after warm-up, summed over the threads that sampled.
    pub fn sampling_seconds(&self) -> f64 {
        self.record.sampling_seconds
    }

    /// The draws: `log_ne_1` to `log_ne_H`, `global_scale`, `log_likelihood`, then any others.
    pub fn draws(&self) -> &Draws {
        &self.draws
    }

    /// A summary of each column of the draws.
    pub fn summaries(&self) -> &[Summary] {
        &self.record.summaries
    }

    /// The summary of the column with this name.
    pub fn summary(&self, name: &str) -> Option<&Summary> {
        Some(&self.record.summaries[self.draws.position(name)?])
    }

    /// The effective number of parameters: twice the posterior variance of the log-likelihood.
    pub fn p_eff(&self) -> f64 {
        self.summary("log_likelihood")
            .map_or(f64::NAN, |summary| 2.0 * summary.sd.powi(2))
    }

    /// A summary of log Ne in each cell, youngest first.
    pub fn trajectory(&self) -> &[Summary] {
        &self.record.summaries[..self.grid().cells()]
    }

    /// The coalescent times behind the draws.
    pub fn genealogies(&self) -> &Genealogies {
        &self.genealogies
    }

    /// The observed times or, where the tree was sampled, one draw of them.
    ///
    /// Of several loci this is only the one with the oldest root: see [`loci`](Self::loci).
    pub fn events(&self) -> &Events {
        match &self.genealogies {
            Genealogies::Fixed(events) => events,
            Genealogies::Sampled(trees) => &trees[trees.len() - 1].1,
            Genealogies::Loci(loci) => (loci.events.iter())
                .max_by(|a, b| a.root_height().total_cmp(&b.root_height()))
                .expect("a fit has at least one locus"),
        }
    }

    /// As [`events`](Self::events), for every locus. Most fits have one.
    pub fn loci(&self) -> &[Events] {
        match &self.genealogies {
            Genealogies::Loci(loci) => &loci.events,
            _ => from_ref(self.events()),
        }
    }

    /// Each locus's size as a multiple of Ne.
    pub fn ploidy(&self) -> &[f64] {
        match &self.genealogies {
            Genealogies::Loci(loci) => &loci.ploidy,
            _ => &[1.0],
        }
    }

    /// Whether any coalescent times differ between draws.
    pub fn samples_times(&self) -> bool {
        match &self.genealogies {
            Genealogies::Fixed(_) => false,
            Genealogies::Sampled(_) => true,
            Genealogies::Loci(loci) => loci.sampled,
        }
    }

    /// The number of tips, over all loci.
    pub fn tips(&self) -> usize {
        self.loci().iter().map(Events::tips).sum()
    }

    /// Log Ne in each cell at one draw, counting through one chain after another.
    ///
    /// # Panics
    /// If there is no such draw.
    pub fn log_ne(&self, draw: usize) -> Vec<f64> {
        let per_chain = self.draws.per_chain();
        self.draws
            .values()
            .slice(s![
                ..self.grid().cells(),
                draw / per_chain,
                draw % per_chain
            ])
            .to_vec()
    }

    /// The numbers of up to `count` evenly spaced draws, shared evenly among any pooled trees.
    pub fn spaced_indices(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let available = self.draws.total();
        let count = count.min(available);
        // Pooled draws take the trees in turn, so a plain stride could meet only some of them.
        let trees = self
            .record
            .pooled_trees
            .unwrap_or(1)
            .clamp(1, available.max(1));
        (0..count).map(move |rank| {
            let tree = if count < trees {
                rank * trees / count
            } else {
                rank % trees
            };
            let draw = rank * available / count / trees * trees + tree;
            if draw < available { draw } else { draw - trees }
        })
    }

    /// Log Ne at each of the [spaced indices](Self::spaced_indices).
    pub fn spaced_draws(&self, count: usize) -> Vec<Vec<f64>> {
        self.spaced_indices(count)
            .map(|draw| self.log_ne(draw))
            .collect()
    }

    /// Up to `count` evenly spaced draws of log Ne, each with the times that it was drawn with.
    ///
    /// A fit of [loci](Genealogies::Loci) has none: see [`paired_loci`](Self::paired_loci).
    pub fn paired_draws(&self, count: usize) -> Vec<(Vec<f64>, &Events)> {
        let is_single = !matches!(self.genealogies, Genealogies::Loci(_));
        let draws = self.paired_loci(if is_single { count } else { 0 });
        draws
            .into_iter()
            .map(|(log_ne, loci)| (log_ne, &loci[0]))
            .collect()
    }

    /// Up to `count` evenly spaced draws of log Ne, each with the times of every locus.
    pub fn paired_loci(&self, count: usize) -> Vec<(Vec<f64>, &[Events])> {
        let kept: Vec<(usize, &[Events])> = match &self.genealogies {
            Genealogies::Sampled(trees) => trees
                .iter()
                .map(|(draw, events)| (*draw, from_ref(events)))
                .collect(),
            Genealogies::Loci(loci) if loci.sampled => loci
                .drawn
                .iter()
                .map(|(draw, loci)| (*draw, &loci[..]))
                .collect(),
            _ => {
                let draws = self.spaced_draws(count).into_iter();
                return draws.map(|log_ne| (log_ne, self.loci())).collect();
            }
        };
        let count = count.min(kept.len());
        let spaced = (0..count).map(|rank| kept[rank * kept.len() / count]);
        spaced
            .map(|(draw, loci)| (self.log_ne(draw), loci))
            .collect()
    }
}
