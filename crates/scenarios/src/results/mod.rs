//! Reading a study's directory.

mod summary;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use summary::{Difference, Group, Mean, MethodSummary};

use crate::study::journal::Index;
use crate::study::plan::{Plan, Slot};
use crate::{Error, Example, Progress, Result, Row, Shard};

/// Columns that compare a fit with the others of its data set, and so are filled in on reading.
pub(crate) const COMPARED: [&str; 2] = ["waic_weight", "best_by_waic"];

/// How a fit ended, as columns of a summary.
pub(crate) const OUTCOMES: [&str; 2] = ["converged", "failed"];

/// The fits that a study's directory holds. Rows are read when needed, a data set at a time.
///
/// Scenarios and methods are numbered from 0 in the design's order, and replicates from 1.
#[derive(Debug)]
pub struct Results {
    directory: PathBuf,
    plan: Plan,
    index: Index,
}

/// The unfinished part of a scenario.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Missing {
    /// The scenario's name.
    pub scenario: String,
    /// Its number of tips.
    pub tips: usize,
    /// The replicates that lack a fit, in order.
    pub replicates: Vec<usize>,
}

impl Results {
    /// Finds the finished fits. The study may still be running.
    pub fn open(directory: &Path) -> Result<Self> {
        let plan = Plan::read(directory)?.ok_or_else(|| {
            Error::Invalid(format!(
                "{} is not a study's directory: it has no study.json",
                directory.display()
            ))
        })?;
        Ok(Self {
            index: Index::scan(directory, &plan)?,
            directory: directory.to_owned(),
            plan,
        })
    }

    /// The study's directory.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The seed of the study.
    pub fn seed(&self) -> u64 {
        self.plan.seed
    }

    /// The number of data sets for each scenario.
    pub fn replicates(&self) -> usize {
        self.plan.replicates
    }

    /// The names of each row's values.
    pub fn columns(&self) -> Vec<&str> {
        self.plan
            .columns
            .iter()
            .map(String::as_str)
            .chain(COMPARED)
            .collect()
    }

    /// The names of each summary's means: `converged` and `failed`, then the [columns](Self::columns).
    pub fn summary_columns(&self) -> Vec<&str> {
        OUTCOMES.into_iter().chain(self.columns()).collect()
    }

    /// How many fits have finished, and how.
    pub fn progress(&self) -> Progress {
        Progress::of(self.index.entries().iter())
    }

    /// The scenarios that are not complete.
    pub fn missing(&self) -> Vec<Missing> {
        let mut replicates = vec![Vec::new(); self.plan.scenarios.len()];
        for slot in self.unfinished().map(|position| self.plan.slot(position)) {
            replicates[slot.scenario].push(slot.replicate + 1);
        }
        let scenarios = self.plan.scenarios.iter().zip(replicates);
        scenarios
            .filter(|(_, replicates)| !replicates.is_empty())
            .map(|(scenario, replicates)| Missing {
                scenario: scenario.name.clone(),
                tips: scenario.tips,
                replicates,
            })
            .collect()
    }

    /// For each number of shards that the study has been run in, those that are not complete.
    pub fn missing_shards(&self) -> Vec<(usize, Vec<usize>)> {
        let counts: BTreeSet<usize> = self.index.shards().map(Shard::count).collect();
        let unfinished = |count| {
            let owner = |position| Shard::owner(self.plan.data_set(position), count);
            let shards: BTreeSet<usize> = self.unfinished().map(owner).collect();
            (count, shards.into_iter().collect())
        };
        counts.into_iter().map(unfinished).collect()
    }

    /// The position of the first fit of each data set that lacks one.
    fn unfinished(&self) -> impl Iterator<Item = usize> {
        let methods = self.plan.methods.len();
        let data_sets = self.index.entries().chunks(methods).enumerate();
        data_sets
            .filter(|(_, entries)| entries.iter().any(Option::is_none))
            .map(move |(data_set, _)| data_set * methods)
    }

    /// Each method's row for one data set, if it has finished.
    ///
    /// # Panics
    /// If the study has no such scenario or replicate.
    pub fn rows(&self, scenario: usize, replicate: usize) -> Result<Vec<Option<Row>>> {
        assert!(
            (1..=self.plan.replicates).contains(&replicate),
            "no replicate {replicate}"
        );
        let replicate = replicate - 1;
        let position = |method| {
            self.plan.position(Slot {
                scenario,
                replicate,
                method,
            })
        };
        let mut rows = self
            .index
            .rows((0..self.plan.methods.len()).map(position))?;
        self.compare(&mut rows);
        Ok(rows)
    }

    /// Each method's estimate from a scenario's first data set, if it has one.
    pub fn examples(&self, scenario: usize) -> Result<Vec<Option<Example>>> {
        Ok(self
            .rows(scenario, 1)?
            .into_iter()
            .map(|row| row?.example)
            .collect())
    }

    /// Appends the [`COMPARED`] values. Two samplers of one model are not rival models, so a fit is
    /// compared with those of its own sampler, and only if all of them have a WAIC.
    fn compare(&self, rows: &mut [Option<Row>]) {
        let column = self.plan.columns.iter().position(|name| name == "waic");
        let methods = &self.plan.methods;
        let samplers: BTreeSet<&str> = methods.iter().map(|method| &*method.sampler).collect();
        for sampler in samplers {
            let rivals = || (0..methods.len()).filter(|&method| methods[method].sampler == sampler);
            let waics: Option<Vec<f64>> = rivals()
                .map(|method| rows[method].as_ref()?.values[column?])
                .collect();
            let weights = skyshoe_stats::model_weights(&waics.unwrap_or_default());
            let best = weights.iter().copied().fold(0.0, f64::max);
            for (rival, method) in rivals().enumerate() {
                if let Some(row) = &mut rows[method] {
                    let weight = weights.get(rival).copied();
                    row.values
                        .extend([weight, weight.map(|weight| f64::from(weight == best))]);
                }
            }
        }
    }
}
