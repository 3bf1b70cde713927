//! A fit together with what is known of its input.

mod diagnostics;
mod directory;
mod draws;
mod effects;
mod methods;
mod page;
mod phylogenies;
mod resume;
mod summary;
mod trajectory;
mod words;

use std::sync::OnceLock;

use skyshoe_checks::Scan;
use skyshoe_inference::{Fit, Model};

use self::directory::Existing;
pub use self::resume::{Destination, Earlier};
pub use self::summary::VERSION;
use crate::{Dataset, Error, Provenance, Timescale};

/// A finished analysis, which can be described, drawn, saved and opened again.
#[derive(Debug)]
pub struct Run {
    fit: Fit,
    provenance: Provenance,
    pub(crate) scan: OnceLock<Option<Scan>>,
}

impl Run {
    /// Fits a model to data, on the current rayon pool.
    pub fn new(model: &Model, dataset: &Dataset) -> Result<Self, Error> {
        Ok(Self::of(model.fit(&dataset.data)?, dataset))
    }

    fn of(fit: Fit, dataset: &Dataset) -> Self {
        Self {
            fit,
            provenance: dataset.provenance.clone(),
            scan: OnceLock::new(),
        }
    }

    /// The age that a time, which may be a date, stands for in this run.
    pub fn age(&self, time: &skyshoe_io::Time) -> Result<f64, Error> {
        self.timescale().age(time, self.fit.events().root_height())
    }

    /// The posterior.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// Where the data came from.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// The unit and the origin of ages.
    pub fn timescale(&self) -> &Timescale {
        &self.provenance.timescale
    }

    /// What the user should know of the reading, and then of the fit.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.provenance
            .notices
            .iter()
            .chain(self.fit.notices())
            .map(String::as_str)
    }
}
