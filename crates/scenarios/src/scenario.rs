use std::fmt;
use std::sync::Arc;

use skyshoe_genealogy::{Demography, Events, Grid, Smooth, Tree, simulate_events};
use skyshoe_inference::Data;
use skyshoe_stats::Seed;

use crate::error::ensure;
use crate::{Result, Sampling, Sequencing};

pub(crate) type Curve = Arc<dyn Demography + Send + Sync>;

/// A true population history and a way of sampling from it.
#[derive(Clone)]
pub struct Scenario {
    name: String,
    pub(crate) curve: Curve,
    sampling: Sampling,
    sampling_weights: Option<Smooth>,
    cutoff: Option<f64>,
    sequencing: Option<Sequencing>,
}

impl Scenario {
    /// A scenario of your own. For a closure, pass a [`Smooth`].
    pub fn new(
        name: &str,
        demography: impl Demography + Send + Sync + 'static,
        sampling: Sampling,
    ) -> Result<Self> {
        Self::from_curve(name, Arc::new(demography), sampling)
    }

    pub(crate) fn from_curve(name: &str, curve: Curve, sampling: Sampling) -> Result<Self> {
        check_name("scenario", name)?;
        // Two lineages outlast this intensity with a chance of exp(-40).
        ensure!(
            curve.advance(0.0, 40.0).is_finite(),
            "the population grows so fast into the past that lineages may never coalesce; make the curve level off"
        );
        Ok(Self {
            name: name.to_owned(),
            sampling_weights: sampling.weights(&curve)?,
            curve,
            sampling,
            cutoff: None,
            sequencing: None,
        })
    }

    /// The same history under another sampling scheme.
    pub fn with_sampling(mut self, sampling: Sampling) -> Result<Self> {
        self.sampling_weights = sampling.weights(&self.curve)?;
        self.sampling = sampling;
        let sequencing = self.sequencing;
        self.with_sequencing(sequencing)
    }

    /// The same scenario with another number of tips, and the same share of them at time 0.
    pub fn with_tips(self, tips: usize) -> Result<Self> {
        let sampling = self.sampling.with_tips(tips)?;
        self.with_sampling(sampling)
    }

    /// Sets where the open cell starts in fits that choose no cutoff of their own.
    ///
    /// With `None`, their cells run to the root.
    pub fn with_cutoff(mut self, cutoff: Option<f64>) -> Result<Self> {
        if let Some(cutoff) = cutoff {
            Grid::open_ended(2, cutoff)?;
        }
        self.cutoff = cutoff;
        Ok(self)
    }

    /// Evolves sequences along each tree. A study then fits those, and not the true times.
    pub fn with_sequencing(self, sequencing: Option<Sequencing>) -> Result<Self> {
        sequencing
            .map(|sequencing| sequencing.model(self.tips()))
            .transpose()?;
        Ok(Self { sequencing, ..self })
    }

    /// How sequences evolve, if the data are sequences.
    pub fn sequencing(&self) -> Option<&Sequencing> {
        self.sequencing.as_ref()
    }

    /// The name, which labels a study's rows and picks its random streams.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The true history.
    pub fn demography(&self) -> &(dyn Demography + Send + Sync) {
        self.curve.as_ref()
    }

    /// The sampling scheme.
    pub fn sampling(&self) -> &Sampling {
        &self.sampling
    }

    /// The number of tips.
    pub fn tips(&self) -> usize {
        self.sampling.tips()
    }

    /// Where the open cell starts, if fits are to have one.
    pub fn cutoff(&self) -> Option<f64> {
        self.cutoff
    }

    /// The true log Ne at the middle of each cell.
    pub fn log_truth(&self, grid: &Grid) -> Vec<f64> {
        let log_size = |time| self.curve.size(time).ln();
        grid.midpoints().into_iter().map(log_size).collect()
    }

    /// The true `(age, Ne)` at the ends of `steps` equal steps from 0 to `end`.
    pub fn truth(&self, end: f64, steps: usize) -> Vec<(f64, f64)> {
        let times = (0..=steps).map(|step| end * (step as f64 / steps as f64));
        times.map(|time| (time, self.curve.size(time))).collect()
    }

    /// The seed of a replicate, counting from 1, in any study that has this scenario and `seed`.
    pub fn replicate_seed(&self, seed: u64, replicate: usize) -> Seed {
        let scenario = Seed::new(seed).child(&self.name).index(self.tips() as u64);
        scenario.index(replicate as u64)
    }

    /// Simulates one data set's sampling and coalescent times.
    pub fn simulate(&self, seed: Seed) -> Result<Events> {
        let weights = self.sampling_weights.as_ref();
        let samples = self
            .sampling
            .draw(weights, &mut seed.child("samples").rng());
        let mut rng = seed.child("coalescences").rng();
        Ok(simulate_events(&samples, self.demography(), &mut rng)?)
    }

    /// Simulates what a study fits: sequences if the scenario has them, and otherwise the times.
    pub fn simulate_data(&self, seed: Seed) -> Result<Data> {
        Ok(match &self.sequencing {
            Some(sequencing) => sequencing
                .simulate(&self.simulate_tree(seed)?, seed)?
                .into(),
            None => self.simulate(seed)?.into(),
        })
    }

    /// Simulates a tree, whose times are those that [`Scenario::simulate`] gives for this seed.
    pub fn simulate_tree(&self, seed: Seed) -> Result<Tree> {
        Ok(self
            .simulate(seed)?
            .random_tree(&mut seed.child("topology").rng()))
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario")
            .field("name", &self.name)
            .field("sampling", &self.sampling)
            .field("cutoff", &self.cutoff)
            .finish_non_exhaustive()
    }
}

/// Names go into tables, where a leading `=` would be a formula and a tab a new column.
pub(crate) fn check_name(kind: &str, name: &str) -> Result<()> {
    ensure!(
        name.starts_with(char::is_alphanumeric) && !name.contains(char::is_control),
        "the {kind} name {name:?} must start with a letter or a digit, and have no tab or line break"
    );
    Ok(())
}
