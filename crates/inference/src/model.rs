//! Fitting.

use std::sync::Arc;

use skyshoe_genealogy::{CellCounts, Events};
use skyshoe_samplers::{FieldSampler, Progress, sample};
use skyshoe_stats::Seed;

use crate::design::{Design, likelihood};
use crate::polytomies::check_mutation_rate;
use crate::{Data, Fit, Genealogies, Result, Settings};

/// A seed that the program chooses is below this, so that it survives being read as a double.
const SEED_LIMIT: u64 = 1 << 53;

/// Settings that have been checked, ready to fit to any data.
#[derive(Clone)]
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) sampler: Arc<dyn FieldSampler>,
    pub(crate) progress: Arc<dyn Fn(Progress) + Send + Sync>,
    pub(crate) seed: Seed,
}

impl Model {
    /// Checks the settings, and chooses a seed if they have none.
    pub fn new(mut settings: Settings) -> Result<Self> {
        settings.check_sequence_priors()?;
        settings.schedule().check()?;
        Design::check(&settings)?;
        check_mutation_rate(&settings)?;
        let seed = Seed::new(
            *settings
                .seed
                .get_or_insert_with(|| rand::random_range(0..SEED_LIMIT)),
        );
        Ok(Self {
            sampler: settings.sampler.sampler()?,
            progress: Arc::new(|_| ()),
            settings,
            seed,
        })
    }

    /// Uses a sampler of your own in place of the one that the settings name.
    #[must_use]
    pub fn with_sampler(self, sampler: Arc<dyn FieldSampler>) -> Self {
        Self { sampler, ..self }
    }

    /// Calls `progress` now and then during a fit, from any thread.
    #[must_use]
    pub fn with_progress(self, progress: Arc<dyn Fn(Progress) + Send + Sync>) -> Self {
        Self { progress, ..self }
    }

    /// The settings, with the seed filled in.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Refuses, without sampling, trees that are impossible or beyond the limits of [`Model::fit`].
    pub fn check(&self, data: &Data) -> Result<()> {
        match data {
            Data::Tree(tree) => self.read(tree, 0.0).map(drop),
            Data::Posterior(set) => self.read_set(set).map(drop),
            Data::Loci(loci) => self.read_loci(loci).map(drop),
            _ => Ok(()),
        }
    }

    /// Samples the posterior on the current rayon pool. A fit that does not converge is still returned.
    pub fn fit(&self, data: &Data) -> Result<Fit> {
        match data {
            Data::Sequences(sequences) => self.fit_sequences(sequences, None, None),
            Data::Events(events) => self.fit_events(events.clone()),
            Data::Tree(tree) => self.fit_tree(tree),
            Data::Posterior(set) => self.fit_posterior(set),
            Data::Loci(loci) => self.fit_loci(loci),
        }
    }

    fn fit_events(&self, events: Events) -> Result<Fit> {
        self.fit_fixed(Design::new(&self.settings, &events)?, events, self.seed)
    }

    /// Fits times that are taken as exact.
    pub(crate) fn fit_fixed(&self, design: Design, events: Events, seed: Seed) -> Result<Fit> {
        let counts = CellCounts::new(&events, &design.grid);
        self.fit_counts(design, counts, Genealogies::Fixed(events), seed)
    }

    /// Fits the counts of exact genealogies.
    pub(crate) fn fit_counts(
        &self,
        design: Design,
        counts: CellCounts,
        genealogies: Genealogies,
        seed: Seed,
    ) -> Result<Fit> {
        let (likelihood, moved) = likelihood(counts)?;
        let schedule = self.settings.schedule();
        let run = sample(
            &*self.sampler,
            design.target(&likelihood),
            &schedule,
            seed.child("chain"),
            &*self.progress,
        )?;
        let mut fit = Fit::new(self, design, run, genealogies)?;
        if moved > 0 {
            fit.notice(format!(
                "{moved} coalescence(s) fell in a cell where no two lineages exist for any length of time, \
                 as when the oldest tip is on a zero-length branch; each was counted in the nearest cell where some do"
            ));
        }
        Ok(fit)
    }
}
