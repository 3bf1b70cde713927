//! The priors on the field's level and on its global scale.

use crate::{Error, error::within};

/// A normal prior, as on log Ne in the youngest cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Level {
    mean: f64,
    precision: f64,
}

impl Level {
    /// The prior on a field's level, with this mean and standard deviation.
    pub fn new(mean: f64, sd: f64) -> Result<Self, Error> {
        Ok(Self {
            mean: within("level_mean", mean, -500.0, 500.0)?,
            precision: within("level_sd", sd, 1e-6, 1e4)?.powi(-2),
        })
    }

    /// The prior on a coefficient, whose unit may make its numbers very large or small.
    pub fn normal(mean: f64, sd: f64) -> Result<Self, Error> {
        Ok(Self {
            mean: within("a prior's mean", mean, -1e100, 1e100)?,
            precision: within("a prior's standard deviation", sd, 1e-100, 1e100)?.powi(-2),
        })
    }

    /// The same centre, with no information in it.
    pub(crate) fn flattened(self) -> Self {
        Self {
            precision: 0.0,
            ..self
        }
    }

    /// The mean.
    pub fn mean(self) -> f64 {
        self.mean
    }

    /// One over the variance; zero for the Skygrid's flat prior.
    pub fn precision(self) -> f64 {
        self.precision
    }
}

/// The prior on the global scale γ, which multiplies every increment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GlobalScale {
    /// γ is half-Cauchy.
    HalfCauchy {
        /// The scale, which is also the median.
        zeta: f64,
    },
    /// 1/γ² is gamma distributed.
    GammaPrecision {
        /// The gamma distribution's shape.
        shape: f64,
        /// The gamma distribution's rate.
        rate: f64,
    },
}

impl GlobalScale {
    /// The log density of log γ, up to a constant.
    pub fn log_density(self, log_scale: f64) -> f64 {
        match self {
            Self::HalfCauchy { zeta } => {
                log_scale - ((2.0 * log_scale).exp() / (zeta * zeta)).ln_1p()
            }
            Self::GammaPrecision { shape, rate } => {
                -2.0 * shape * log_scale - rate * (-2.0 * log_scale).exp()
            }
        }
    }

    /// The derivative of [`log_density`](Self::log_density).
    pub fn slope(self, log_scale: f64) -> f64 {
        match self {
            Self::HalfCauchy { zeta } => (zeta.ln() - log_scale).tanh(),
            Self::GammaPrecision { shape, rate } => 2.0 * (rate * (-2.0 * log_scale).exp() - shape),
        }
    }
}
