use std::fmt;
use std::sync::Arc;

use skyshoe_inference::{Model, SamplerKind, Settings, Spacing};
use skyshoe_samplers::FieldSampler;
use skyshoe_stats::Seed;

use crate::error::ensure;
use crate::scenario::check_name;
use crate::{Result, Scenario};

/// One way of fitting a study's data sets: a model, a grid and a sampler.
#[derive(Clone)]
pub struct Method {
    name: Option<String>,
    pub(super) settings: Settings,
    sampler: Option<Arc<dyn FieldSampler>>,
}

impl Method {
    /// Checks the settings. Without a cutoff or boundaries of its own, it takes each scenario's cutoff.
    pub fn new(mut settings: Settings) -> Result<Self> {
        // Metrics weigh cells equally, so the spacing must not vary between data sets.
        settings.spacing.get_or_insert(Spacing::Equal);
        ensure!(
            settings.seed.is_none(),
            "a study derives the seed of each fit from its own; remove `seed` from the fit's settings"
        );
        Model::new(settings.clone())?;
        Ok(Self {
            name: None,
            settings,
            sampler: None,
        })
    }

    /// Replaces the built-in sampler. A study knows it only by its name, so change that with the code.
    pub fn with_sampler(mut self, sampler: Arc<dyn FieldSampler>) -> Result<Self> {
        check_name("sampler", sampler.name())?;
        self.sampler = Some(sampler);
        Ok(self)
    }

    /// Names the method, as is needed when it differs from another only in, say, ζ.
    pub fn with_name(mut self, name: &str) -> Result<Self> {
        check_name("method", name)?;
        self.name = Some(name.to_owned());
        Ok(self)
    }

    /// The name given, or else the model's, then any grid or sampler that was chosen.
    pub fn name(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        let Settings {
            prior,
            order,
            cells,
            cutoff,
            spacing,
            boundaries,
            ..
        } = &self.settings;
        let sampler = self.sampler_name();
        let parts = [
            Some(prior.name(*order)),
            cells.map(|cells| format!("{cells} cells")),
            (*spacing == Some(Spacing::Log)).then(|| "log spacing".into()),
            cutoff.map(|cutoff| format!("cutoff {cutoff}")),
            boundaries
                .as_ref()
                .map(|ages| format!("boundaries {ages:?}").replace(',', "")),
            (sampler != SamplerKind::default().to_string()).then_some(sampler),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" / ")
    }

    pub(super) fn sampler_name(&self) -> String {
        match &self.sampler {
            Some(sampler) => sampler.name().to_owned(),
            None => self.settings.sampler.to_string(),
        }
    }

    /// The model for one data set.
    pub(super) fn model(&self, scenario: &Scenario, seed: Seed) -> Result<Model> {
        let mut settings = self.settings.clone();
        settings.seed = Some(seed.value());
        if settings.boundaries.is_none() && settings.cells != Some(1) {
            settings.cutoff = settings.cutoff.or(scenario.cutoff());
        }
        let model = Model::new(settings)?;
        Ok(match &self.sampler {
            Some(sampler) => model.with_sampler(Arc::clone(sampler)),
            None => model,
        })
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Method").field(&self.name()).finish()
    }
}
