//! Everything that a user can choose about a fit, as plain data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skyshoe_priors::{Family, Order};
use skyshoe_samplers::{Collapsed, Elliptical, FieldSampler, Schedule};
use skyshoe_sequence::Discretization;
use strum::{Display, EnumString};

use crate::phylogeny::{Ancestors, SequencePriors, SubstitutionModel};
use crate::{Covariate, Preferential, Result, TermPriors};

// Stored studies know a fit by a hash of these, serialised. So a new field needs `skip_serializing_if`
// for its default, or their rows would all count as missing.
/// The model and how to sample it. `None` leaves a choice to the program.
///
/// ```
/// use skyshoe_inference::{Family, Order, Settings};
/// let smooth = Settings { prior: Family::Gmrf, order: Order::Second, ..Settings::default() };
/// assert_eq!(smooth.chains, 4);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The prior on log Ne.
    pub prior: Family,
    /// The order of the differences that the prior shrinks.
    pub order: Order,
    /// The number of cells; 100 by default.
    pub cells: Option<usize>,
    /// The age at which the last, open cell starts. By default the cells end at the root.
    pub cutoff: Option<f64>,
    /// How the cells are spaced. By default equally, unless at order 1 nothing else about the grid is set and nine
    /// tenths of the coalescences would fall in the youngest five cells: then they widen with age.
    pub spacing: Option<Spacing>,
    /// The ages at which cells end, in place of `cells`, `cutoff` and `spacing`. An open cell follows.
    pub boundaries: Option<Vec<f64>>,
    /// The scale of the prior on the global scale; calibrated on the data by default.
    pub zeta: Option<f64>,
    /// The prior mean of log Ne in the youngest cell; by default the best constant.
    pub level_mean: Option<f64>,
    /// The prior standard deviation of log Ne in the youngest cell.
    pub level_sd: f64,
    /// The sampler of the field.
    pub sampler: SamplerKind,
    /// The number of chains.
    pub chains: usize,
    /// Sweeps of warm-up.
    pub warmup: Option<usize>,
    /// Sweeps per kept draw.
    pub thin: Option<usize>,
    /// Draws kept per chain. By default the run goes on until it converges.
    pub draws: Option<usize>,
    /// The seed of every random stream; by default a random one, which the fit records.
    pub seed: Option<u64>,
    /// How to read a node with more than two children.
    pub polytomies: Polytomies,
    /// Mutations per lineage per unit of time, for soft polytomies; estimated by default.
    pub mutation_rate: Option<f64>,
    /// Whether, and how, the sampling times are modelled as depending on Ne.
    pub preferential: Option<Preferential>,
    /// Series that may explain log Ne or the intensity of sampling.
    pub covariates: Vec<Covariate>,
    /// The priors of those two extensions.
    pub term_priors: TermPriors,
    /// For an alignment: the substitution model.
    pub substitution: SubstitutionModel,
    /// For an alignment: substitutions per site per unit of time; estimated from the dates by default.
    pub clock_rate: Option<f64>,
    /// For an alignment: which rate stands for each gamma category.
    pub gamma_rates: Discretization,
    /// For an alignment: how the likelihood is computed. It changes the speed, not the posterior.
    pub ancestors: Ancestors,
    /// For an alignment: the priors of the substitution model and the clock.
    pub priors: SequencePriors,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            prior: Family::default(),
            order: Order::default(),
            cells: None,
            cutoff: None,
            spacing: None,
            boundaries: None,
            zeta: None,
            level_mean: None,
            level_sd: 10.0,
            sampler: SamplerKind::default(),
            chains: Schedule::default().chains,
            warmup: None,
            thin: None,
            draws: None,
            seed: None,
            polytomies: Polytomies::default(),
            mutation_rate: None,
            preferential: None,
            covariates: Vec::new(),
            term_priors: TermPriors::default(),
            substitution: SubstitutionModel::default(),
            clock_rate: None,
            gamma_rates: Discretization::default(),
            ancestors: Ancestors::default(),
            priors: SequencePriors::default(),
        }
    }
}

impl Settings {
    pub(crate) fn schedule(&self) -> Schedule {
        Schedule {
            chains: self.chains,
            warmup: self.warmup,
            thin: self.thin,
            draws: self.draws,
        }
    }
}

/// How cells are spaced.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Spacing {
    /// Cells of one width.
    #[default]
    Equal,
    /// Cells that widen geometrically into the past.
    Log,
}

/// The built-in samplers of the field.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum SamplerKind {
    /// The fast one; see [`Collapsed`].
    #[default]
    Collapsed,
    /// Elliptical slice sampling within Gibbs; see [`Elliptical`].
    Elliptical,
    /// The No-U-Turn sampler of nuts-rs, for fixed trees. It needs the `nuts` feature.
    Nuts,
}

impl SamplerKind {
    /// The sampler itself, if this build has it.
    pub fn sampler(self) -> Result<Arc<dyn FieldSampler>> {
        match self {
            Self::Collapsed => Ok(Arc::new(Collapsed)),
            Self::Elliptical => Ok(Arc::new(Elliptical)),
            #[cfg(feature = "nuts")]
            Self::Nuts => Ok(Arc::new(skyshoe_samplers::Nuts::default())),
            #[cfg(not(feature = "nuts"))]
            Self::Nuts => Err(crate::Error::Settings(
                "this build has no nuts sampler; enable the `nuts` feature, or use the collapsed sampler".into(),
            )),
        }
    }
}

/// How to read a node with more than two children.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Polytomies {
    /// As coalescences that no mutation resolved, whose order and times are sampled.
    #[default]
    Soft,
    /// Literally, as simultaneous coalescences.
    Hard,
}
