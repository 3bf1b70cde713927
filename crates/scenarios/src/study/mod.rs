//! Scenarios crossed with methods and replicates.

pub(crate) mod journal;
mod measure;
mod method;
pub(crate) mod plan;
mod run;
mod shard;
mod slurm;

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

pub use journal::{Example, Row};
pub use measure::{Measure, MeasureResult, PredictiveChecks, ShiftTest, Trial, WindowAccuracy};
pub use method::Method;
pub use run::{Cost, Progress};
pub use shard::Shard;
pub use slurm::SlurmJob;

use crate::error::ensure;
use crate::results::{COMPARED, OUTCOMES};
use crate::scenario::check_name;
use crate::{Error, Result, Scenario};

/// A simulation study: every method is fitted to the same replicates of every scenario.
///
/// Each random stream is named by the seed, the scenario, its tips, the replicate and the method. So
/// a row does not depend on which other rows exist, nor on threads or shards.
#[derive(Debug, Clone)]
pub struct Study {
    seed: u64,
    replicates: usize,
    scenarios: Vec<Scenario>,
    methods: Vec<Method>,
    measures: Vec<Arc<dyn Measure>>,
}

impl Study {
    /// The most fits in one study. Running or collecting it takes 16 bytes of memory for each.
    pub const MAX_FITS: usize = 50_000_000;
    /// The most methods in one study, all pairs of which are compared.
    pub const MAX_METHODS: usize = 256;

    /// A study that takes the standard measures of accuracy, WAIC and efficiency.
    pub fn new(
        seed: u64,
        replicates: usize,
        scenarios: Vec<Scenario>,
        methods: Vec<Method>,
    ) -> Result<Self> {
        ensure!(!scenarios.is_empty(), "a study needs at least one scenario");
        Self::check_method_count(methods.len())?;
        check_distinct("scenario", scenarios.iter().map(|s| (s.name(), s.tips())))?;
        check_distinct("method", methods.iter().map(Method::name))?;
        let study = Self {
            seed,
            replicates,
            scenarios,
            methods,
            measures: vec![Arc::new(measure::Standard)],
        };
        study.with_replicates(replicates)
    }

    /// The same study with another number of data sets for each scenario.
    pub fn with_replicates(mut self, replicates: usize) -> Result<Self> {
        let most = Self::MAX_FITS / (self.scenarios.len() * self.methods.len());
        ensure!(
            (1..=most).contains(&replicates),
            "replicates must be from 1 to {most}, not {replicates}: a study has at most {} fits",
            Self::MAX_FITS
        );
        self.replicates = replicates;
        Ok(self)
    }

    /// Adds columns to every fit's row.
    pub fn with_measure(mut self, measure: impl Measure + 'static) -> Result<Self> {
        self.measures.push(Arc::new(measure));
        let columns = self.columns();
        for column in &columns {
            check_name("column", column)?;
        }
        let columns = columns.iter().map(String::as_str);
        check_distinct("column", columns.chain(OUTCOMES).chain(COMPARED))?;
        Ok(self)
    }

    /// The number of data sets: scenarios times replicates.
    pub fn data_sets(&self) -> usize {
        self.scenarios.len() * self.replicates
    }

    /// The number of fits: data sets times methods.
    pub fn fits(&self) -> usize {
        self.data_sets() * self.methods.len()
    }

    /// The seed from which every random stream derives.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The scenarios, each at one sample size.
    pub fn scenarios(&self) -> &[Scenario] {
        &self.scenarios
    }

    pub(crate) fn check_method_count(methods: usize) -> Result<()> {
        ensure!(
            (1..=Self::MAX_METHODS).contains(&methods),
            "priors, orders, grids and samplers must cross to between 1 and {} methods, not {methods}",
            Self::MAX_METHODS
        );
        Ok(())
    }

    fn columns(&self) -> Vec<String> {
        self.measures
            .iter()
            .flat_map(|measure| measure.columns())
            .collect()
    }
}

fn check_distinct<T: Hash + Eq + Debug>(kind: &str, items: impl Iterator<Item = T>) -> Result<()> {
    let mut seen = HashSet::new();
    match items.filter_map(|item| seen.replace(item)).next() {
        Some(item) => Err(Error::Invalid(format!(
            "the {kind} {item:?} appears twice; remove or rename one"
        ))),
        None => Ok(()),
    }
}
