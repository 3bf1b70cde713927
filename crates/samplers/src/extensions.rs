//! Terms that can be added to the basic model.

use skyshoe_priors::{FieldPrior, Level};

use crate::{Error, Likelihood};

/// Covariates of log Ne, and a model of the sampling times. The default has neither.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extensions {
    /// Log Ne is the field plus each of these times its effect.
    pub covariates: Vec<Covariate>,
    /// Sampling times that depend on Ne.
    pub sampling: Option<Sampling>,
}

/// A known value in each cell, whose effect is estimated.
#[derive(Debug, Clone, PartialEq)]
pub struct Covariate {
    /// The name of the effect's column in the draws.
    pub name: String,
    /// The value in each cell.
    pub values: Vec<f64>,
    /// The normal prior on the effect.
    pub prior: Level,
}

/// Sampling times as a Poisson process, whose log intensity is a response to log Ne plus covariates.
#[derive(Debug, Clone, PartialEq)]
pub struct Sampling {
    /// The samples in each of the youngest cells, with the time for which it was sampled as its exposure.
    pub counts: Likelihood,
    /// How the intensity depends on Ne.
    pub response: Response,
    /// Covariates of the log intensity, on the cells of `counts`. An intercept is a covariate of ones.
    pub covariates: Vec<Covariate>,
}

/// How the intensity of sampling depends on Ne.
#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    /// As a power of Ne (Karcher et al. 2016).
    Power {
        /// The log Ne at which the response is zero.
        reference: f64,
        /// The normal prior on the power.
        exponent: Level,
    },
    /// As Ne over a second field, the log Ne per sample (Cappello and Palacios 2022).
    Adaptive(FieldPrior),
}

impl Extensions {
    /// Whether this is the basic model.
    pub fn is_empty(&self) -> bool {
        self.covariates.is_empty() && self.sampling.is_none()
    }

    /// The columns that these terms add to the draws.
    ///
    /// After the effects of the covariates of log Ne come, if sampling is modelled:
    /// `sampling_exponent` or `sampling_scale`, the effects on the intensity,
    /// `sampling_log_likelihood`, and for the adaptive response `log_sampling_rate_1` onwards.
    pub fn names(&self) -> Vec<String> {
        let effects = |covariates: &[Covariate]| {
            covariates
                .iter()
                .map(|covariate| covariate.name.clone())
                .collect::<Vec<_>>()
        };
        let mut names = effects(&self.covariates);
        if let Some(sampling) = &self.sampling {
            let (response, rates) = match sampling.response {
                Response::Power { .. } => ("sampling_exponent", 0),
                Response::Adaptive(_) => ("sampling_scale", sampling.counts.cells()),
            };
            names.push(response.to_owned());
            names.extend(effects(&sampling.covariates));
            names.push("sampling_log_likelihood".to_owned());
            names.extend((1..=rates).map(|cell| format!("log_sampling_rate_{cell}")));
        }
        names
    }

    /// Checks that every part fits the field.
    pub(crate) fn check(&self, field: &FieldPrior) -> Result<(), Error> {
        let cells = field.cells();
        let covers = |covariates: &[Covariate], cells| {
            covariates.iter().try_for_each(|covariate| {
                Error::same_cells(cells, covariate.values.len())?;
                let finite = covariate.values.iter().all(|value| value.is_finite());
                finite
                    .then_some(())
                    .ok_or_else(|| Error::Covariate(covariate.name.clone()))
            })
        };
        covers(&self.covariates, cells)?;
        let Some(sampling) = &self.sampling else {
            return Ok(());
        };
        let sampled = sampling.counts.cells();
        Error::same_cells(sampled.min(cells), sampled)?;
        if let Response::Adaptive(prior) = &sampling.response {
            Error::same_cells(sampled, prior.cells())?;
            if prior.order() > field.order() {
                return Err(Error::SecondFieldOrder);
            }
        }
        covers(&sampling.covariates, sampled)
    }
}
