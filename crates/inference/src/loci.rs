//! Unlinked loci: independent genealogies of one population, whose counts add.

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{CellCounts, Events, Grid, Tree};
use skyshoe_samplers::{Process, run};
use skyshoe_stats::{Random, Seed, mean};

use crate::design::{Design, grid};
use crate::polytomies::{MAX_UNKNOWN_TIMES, Reading, Resolution, effort};
use crate::sampled::Joint;
use crate::{Error, Fit, Genealogies, LatentTree, Model, Result};

/// The tree of one locus, placed on the time axis of all.
#[derive(Debug, Clone)]
pub struct Locus {
    /// The tree, whose own ages count from its youngest tip.
    pub tree: Tree,
    /// The age of that tip on the common axis.
    pub offset: f64,
    /// The locus's effective size as a multiple of Ne: 0.25 for mitochondria beside autosomes.
    pub ploidy: f64,
}

impl From<Tree> for Locus {
    fn from(tree: Tree) -> Self {
        Self {
            tree,
            offset: 0.0,
            ploidy: 1.0,
        }
    }
}

/// What a fit keeps of its loci.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FittedLoci {
    /// The times of each locus; those of one draw, where they were sampled.
    pub events: Vec<Events>,
    /// The ploidy factor of each.
    pub ploidy: Vec<f64>,
    /// Their counts added up, each exposure over its factor; posterior means where times were sampled.
    pub counts: CellCounts,
    /// Whether any times were sampled.
    pub sampled: bool,
    /// If so, those of some draws, each with its draw's index.
    #[serde(default)]
    pub drawn: Vec<(usize, Vec<Events>)>,
}

impl FittedLoci {
    pub(crate) fn belong_to(&self, grid: &Grid, draws: usize) -> bool {
        let cells = [self.counts.coalescences.len(), self.counts.exposure.len()];
        !self.events.is_empty()
            && self.events.len() == self.ploidy.len()
            && cells == [grid.cells(); 2]
            && (self.drawn.iter())
                .all(|(draw, loci)| *draw < draws && loci.len() == self.ploidy.len())
    }
}

impl Model {
    pub(crate) fn read_loci(&self, loci: &[Locus]) -> Result<Vec<Reading>> {
        let refuse = |problem: String| Err(Error::Settings(problem));
        if loci.is_empty() {
            return refuse("there are no loci".into());
        }
        if loci.len() > 1 && self.settings.preferential.is_some() {
            return refuse(
                "preferential sampling cannot go with several loci, as one sample may be a tip of many and would be counted in each; leave it out, or fit one locus".into(),
            );
        }
        for (number, Locus { offset, ploidy, .. }) in (1..).zip(loci) {
            if !((0.0..f64::MAX).contains(offset) && ploidy.is_normal() && *ploidy > 0.0) {
                return refuse(format!(
                    "locus {number} has the offset {offset} and the ploidy factor {ploidy}; both must be finite, the offset at least 0 and the factor positive"
                ));
            }
        }
        let readings = loci.iter().map(|one| self.read(&one.tree, one.offset));
        let readings = readings.collect::<Result<Vec<_>>>()?;
        match unknown_times(&readings) {
            ..=MAX_UNKNOWN_TIMES => Ok(readings),
            unknown => refuse(format!(
                "the loci leave the times of {unknown} coalescences unresolved, and soft polytomies can sample at most {MAX_UNKNOWN_TIMES}; fit fewer loci"
            )),
        }
    }

    pub(crate) fn fit_loci(&self, loci: &[Locus]) -> Result<Fit> {
        let readings = self.read_loci(loci)?;
        let ploidy: Vec<f64> = loci.iter().map(|locus| locus.ploidy).collect();
        if ploidy == [1.0] {
            return self.fit_reading(self.design(&readings[0])?, &readings[0]);
        }
        let pilot =
            |(index, reading)| self.pilot(reading, self.seed.child("pilot").index(index as u64));
        let events = readings.iter().enumerate().map(pilot);
        let events = events.collect::<Result<Vec<_>>>()?;
        let root = readings
            .iter()
            .map(Reading::root_height)
            .fold(0.0, f64::max);
        let design = self.design_for_loci(&events, &ploidy, root)?;

        let mut fit = match unknown_times(&readings) {
            0 => {
                let counts = CellCounts::of_loci(&events, &ploidy, &design.grid);
                let fitted = FittedLoci {
                    events,
                    ploidy,
                    counts: counts.clone(),
                    sampled: false,
                    drawn: Vec::new(),
                };
                self.fit_counts(design, counts, Genealogies::Loci(fitted), self.seed)?
            }
            _ => self.fit_soft_loci(design, &readings, ploidy)?,
        };
        if loci.len() > 1 {
            fit.notice(format!(
                "{} trees were taken as unlinked loci of one population; linked loci, or posterior trees of one locus, make the band too narrow; \
                 if they are separate introductions, Ne is the size per introduction; if they are clades cut from one mixing population, it is underestimated",
                loci.len()
            ));
        }
        Ok(fit)
    }

    /// A grid that by default ends at `root`, and a prior calibrated on the pooled skylines.
    fn design_for_loci(&self, events: &[Events], ploidy: &[f64], root: f64) -> Result<Design> {
        let mut times: Vec<f64> = events
            .iter()
            .flat_map(Events::coalescences)
            .copied()
            .collect();
        times.sort_unstable_by(f64::total_cmp);
        let grid = grid(&self.settings, &times, root)?;
        let skyline = events.iter().zip(ploidy).flat_map(|(events, factor)| {
            (events.skyline().into_iter()).map(move |size| size / factor)
        });
        let skyline: Vec<f64> = skyline.collect();
        let counts = CellCounts::of_loci(events, ploidy, &grid);
        // Sampling times are modelled only where there is a single locus.
        Design::calibrated(grid, &self.settings, counts, &skyline, events[0].samples())
    }

    fn fit_soft_loci(&self, design: Design, readings: &[Reading], ploidy: Vec<f64>) -> Result<Fit> {
        let unknown = unknown_times(readings);
        let effort = effort(self.sampler.effort(&design.prior), unknown);
        let start = |seed| Ok(Forest::new(self, readings, &ploidy, &design.grid, seed));
        let (chains, names) = self.start_chains(&design, effort, start)?;
        let soft = chains[0].tree.soft.len();
        let chains = chains.into_iter().map(Chain).collect();
        let schedule = self.settings.schedule();
        let mut run = run(chains, names, &schedule, effort, &*self.progress)?;

        let drawn: Vec<(usize, Vec<Events>)> = std::mem::take(&mut run.attachments);
        let fitted = FittedLoci {
            events: drawn
                .last()
                .map(|(_, loci)| loci.clone())
                .unwrap_or_default(),
            counts: mean_counts(
                drawn.iter().map(|(_, loci)| &loci[..]),
                &ploidy,
                &design.grid,
            ),
            ploidy,
            sampled: true,
            drawn,
        };
        let mut fit = Fit::new(self, design, run, Genealogies::Loci(fitted))?;
        fit.notice(format!(
            "the times of {unknown} coalescence(s), in {soft} of the {} loci, were sampled with the population (soft polytomies)",
            readings.len()
        ));
        Ok(fit)
    }
}

fn unknown_times(readings: &[Reading]) -> usize {
    let unknown = |reading: &Reading| match reading {
        Reading::Exact(_) => 0,
        Reading::Soft(unresolved) => unresolved.unknown_times(),
    };
    readings.iter().map(unknown).sum()
}

/// The total counts of loci, averaged over draws of them.
pub(crate) fn mean_counts<'a>(
    draws: impl ExactSizeIterator<Item = &'a [Events]>,
    ploidy: &[f64],
    grid: &Grid,
) -> CellCounts {
    let (mut mean, share) = (CellCounts::zero(grid), 1.0 / draws.len() as f64);
    draws.for_each(|loci| mean.add(&CellCounts::of_loci(loci, ploidy, grid), share, 1.0));
    mean
}

/// One chain's trees: a resolution of each locus that needs one, and the others as they are.
struct Forest<'a> {
    readings: &'a [Reading],
    /// The counts of the exact loci, which never change.
    exact: CellCounts,
    /// Each with its ploidy factor, in the order of the loci.
    soft: Vec<(Resolution<'a>, f64)>,
}

impl<'a> Forest<'a> {
    fn new(
        model: &Model,
        readings: &'a [Reading],
        ploidy: &[f64],
        grid: &Grid,
        seed: Seed,
    ) -> Self {
        let (mut exact, mut soft) = (CellCounts::zero(grid), Vec::new());
        for (index, (reading, &factor)) in (0..).zip(readings.iter().zip(ploidy)) {
            match reading {
                Reading::Exact(events) => {
                    exact.add(&CellCounts::new(events, grid), 1.0, factor);
                }
                Reading::Soft(unresolved) => {
                    soft.push((model.settled(unresolved, grid, seed.index(index)), factor));
                }
            }
        }
        Self {
            readings,
            exact,
            soft,
        }
    }

    fn every_locus(&self) -> Vec<Events> {
        let mut resolved = self.soft.iter().map(|(tree, _)| tree.events());
        let events = self.readings.iter().filter_map(|reading| match reading {
            Reading::Exact(events) => Some(events.clone()),
            Reading::Soft(_) => resolved.next(),
        });
        events.collect()
    }
}

impl LatentTree for Forest<'_> {
    const FIELD_SWEEPS: usize = Resolution::FIELD_SWEEPS;

    fn update(&mut self, grid: &Grid, log_ne: &[f64], tuning: bool, rng: &mut Random) {
        for (tree, factor) in &mut self.soft {
            let shift = factor.ln();
            let own: Vec<f64> = log_ne.iter().map(|log_ne| log_ne + shift).collect();
            tree.update(grid, &own, tuning, rng);
        }
    }

    fn counts(&self, grid: &Grid) -> CellCounts {
        let mut sum = self.exact.clone();
        for (tree, factor) in &self.soft {
            sum.add(&tree.counts(grid), 1.0, *factor);
        }
        sum
    }

    /// Those of the first soft locus. A [`Chain`] keeps every locus instead.
    fn events(&self) -> Events {
        self.soft[0].0.events()
    }

    /// Each locus has a rate of its own, but a column for each would swamp the draws.
    fn parameter_names(&self) -> Vec<String> {
        let names = self.soft[0].0.parameter_names();
        names.iter().map(|name| format!("mean_{name}")).collect()
    }

    fn parameters(&self) -> Vec<f64> {
        let each: Vec<Vec<f64>> = (self.soft.iter().map(|(tree, _)| tree.parameters())).collect();
        let column = |index: usize| mean(&Vec::from_iter(each.iter().map(|row| row[index])));
        (0..each[0].len()).map(column).collect()
    }
}

/// A chain that keeps the times of every locus with some of its draws.
struct Chain<'a>(Joint<'a, Forest<'a>>);

impl Process for Chain<'_> {
    type Attachment = Vec<Events>;
    type Error = Error;

    fn chains(&self) -> usize {
        self.0.chains()
    }

    fn step(&mut self) -> Result<()> {
        self.0.step()
    }

    fn record(&self, chain: usize, row: &mut [f64]) {
        self.0.record(chain, row);
    }

    fn attachment(&self, _chain: usize) -> Vec<Events> {
        self.0.tree.every_locus()
    }

    fn most_attachments(&self) -> usize {
        self.0.most_attachments()
    }
}
