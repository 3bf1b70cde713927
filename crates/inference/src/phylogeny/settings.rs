//! The settings that apply only to alignments.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use skyshoe_sequence::SiteRates;

use super::AlignmentError;
use crate::Settings;

/// What to do about the unseen sequences at a tree's inner nodes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ancestors {
    /// Sample them for long, near-identical sequences, and otherwise sum over them.
    #[default]
    Auto,
    /// Sum over them, by pruning.
    Summed,
    /// Sample them, as differences from the consensus.
    Sampled,
}

/// A substitution model by name, such as `hky+g4` or `gtr+g4+i`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SubstitutionModel {
    pub(super) process: Process,
    pub(super) gamma_categories: Option<usize>,
    pub(super) invariant_sites: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Process {
    Jc,
    Hky,
    Gtr,
}

impl Default for SubstitutionModel {
    fn default() -> Self {
        Self {
            process: Process::Hky,
            gamma_categories: Some(4),
            invariant_sites: false,
        }
    }
}

impl FromStr for SubstitutionModel {
    type Err = AlignmentError;

    fn from_str(name: &str) -> Result<Self, AlignmentError> {
        let unknown = || AlignmentError::Substitution(name.into());
        let lower = name.to_ascii_lowercase();
        let mut parts = lower.split('+').map(str::trim);
        let process = parts
            .next()
            .and_then(|part| part.parse().ok())
            .ok_or_else(unknown)?;
        let mut model = Self {
            process,
            gamma_categories: None,
            invariant_sites: false,
        };
        for part in parts {
            match part.strip_prefix('g') {
                Some(count) if model.gamma_categories.is_none() => {
                    let count = if count.is_empty() {
                        Some(4)
                    } else {
                        count.parse().ok()
                    };
                    let allowed =
                        count.filter(|count| (2..=SiteRates::MAX_CATEGORIES).contains(count));
                    model.gamma_categories = Some(allowed.ok_or_else(unknown)?);
                }
                None if part == "i" && !model.invariant_sites => model.invariant_sites = true,
                _ => return Err(unknown()),
            }
        }
        Ok(model)
    }
}

impl fmt::Display for SubstitutionModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gamma = self
            .gamma_categories
            .map(|count| format!("+g{count}"))
            .unwrap_or_default();
        write!(
            f,
            "{}{gamma}{}",
            self.process,
            if self.invariant_sites { "+i" } else { "" }
        )
    }
}

impl TryFrom<String> for SubstitutionModel {
    type Error = AlignmentError;

    fn try_from(name: String) -> Result<Self, AlignmentError> {
        name.parse()
    }
}

impl From<SubstitutionModel> for String {
    fn from(model: SubstitutionModel) -> Self {
        model.to_string()
    }
}

/// The priors of the substitution model and the clock. Those that the model lacks are ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SequencePriors {
    /// HKY's ratio of transition to transversion rates.
    pub kappa: Distribution,
    /// The shape of the gamma distribution of rates, which is also kept between 0.001 and 1000.
    pub gamma_shape: Distribution,
    /// The share of sites that cannot change.
    pub invariant_share: Distribution,
    /// By default log-normal, with a `log_sd` of 3 about a root-to-tip estimate.
    pub clock_rate: Option<Distribution>,
    /// The concentration of a symmetric Dirichlet prior on the base frequencies; 1 is uniform.
    pub frequencies: f64,
    /// The same for GTR's six exchange rates, which sum to 1.
    pub exchange_rates: f64,
}

impl Default for SequencePriors {
    fn default() -> Self {
        Self {
            kappa: Distribution::LogNormal {
                median: std::f64::consts::E,
                log_sd: 1.25,
            },
            gamma_shape: Distribution::Exponential { mean: 0.5 },
            invariant_share: Distribution::Uniform {
                lower: 0.0,
                upper: 1.0,
            },
            clock_rate: None,
            frequencies: 1.0,
            exchange_rates: 1.0,
        }
    }
}

/// The prior of one positive number. It is cut off where the number makes no sense.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "distribution", rename_all = "snake_case", deny_unknown_fields)]
pub enum Distribution {
    /// The number's log is normal.
    LogNormal {
        /// The number's median.
        median: f64,
        /// The standard deviation of its log.
        log_sd: f64,
    },
    /// A gamma distribution, whose mean is `shape * scale`.
    Gamma {
        /// The shape.
        shape: f64,
        /// One over the rate.
        scale: f64,
    },
    /// An exponential distribution.
    Exponential {
        /// One over the rate.
        mean: f64,
    },
    /// A flat density between two bounds.
    Uniform {
        /// The lower bound, which may be 0.
        lower: f64,
        /// The upper bound.
        upper: f64,
    },
    /// The number is known, and not sampled.
    Fixed {
        /// The number.
        value: f64,
    },
}

impl Distribution {
    pub(super) fn fixed(self) -> Option<f64> {
        match self {
            Self::Fixed { value } => Some(value),
            _ => None,
        }
    }

    /// A typical value, or `None` if the distribution's own parameters are out of range.
    pub(super) fn centre(self) -> Option<f64> {
        let (centre, spread) = match self {
            Self::LogNormal { median, log_sd } => (median, log_sd),
            Self::Gamma { shape, scale } => (shape * scale, scale),
            Self::Exponential { mean: value } | Self::Fixed { value } => (value, 1.0),
            Self::Uniform { lower, upper } if lower >= 0.0 => {
                (0.5 * (lower + upper), upper - lower)
            }
            Self::Uniform { .. } => return None,
        };
        [centre, spread]
            .iter()
            .all(|value| *value > 0.0 && value.is_finite())
            .then_some(centre)
    }

    /// The log density of the number's log, up to a constant.
    pub(super) fn log_density_of_log(self, value: f64) -> f64 {
        match self {
            Self::LogNormal { median, log_sd } => -0.5 * ((value / median).ln() / log_sd).powi(2),
            Self::Gamma { shape, scale } => shape * value.ln() - value / scale,
            Self::Exponential { mean } => value.ln() - value / mean,
            Self::Uniform { lower, upper } if (lower..=upper).contains(&value) => value.ln(),
            Self::Uniform { .. } => f64::NEG_INFINITY,
            Self::Fixed { .. } => 0.0,
        }
    }
}

impl Settings {
    /// Checks the priors of the substitution model, and the clock.
    pub(crate) fn check_sequence_priors(&self) -> Result<(), AlignmentError> {
        let priors = &self.priors;
        if self.clock_rate.is_some() && priors.clock_rate.is_some() {
            return Err(AlignmentError::ClockTwice);
        }
        let fixed = |value| Distribution::Fixed { value };
        let anything = f64::MIN_POSITIVE..f64::INFINITY;
        for (name, prior, range) in [
            ("kappa", priors.kappa, anything.clone()),
            ("gamma_shape", priors.gamma_shape, 0.002..900.0),
            ("invariant_share", priors.invariant_share, 0.0..1.0),
            (
                "clock_rate",
                self.clock_prior().unwrap_or(fixed(1.0)),
                anything.clone(),
            ),
            ("frequencies", fixed(priors.frequencies), anything.clone()),
            ("exchange_rates", fixed(priors.exchange_rates), anything),
        ] {
            prior
                .centre()
                .filter(|centre| range.contains(centre))
                .ok_or(AlignmentError::Prior(name))?;
        }
        Ok(())
    }

    /// What the user has said about the clock rate.
    pub(super) fn clock_prior(&self) -> Option<Distribution> {
        self.clock_rate
            .map(|value| Distribution::Fixed { value })
            .or(self.priors.clock_rate)
    }
}
