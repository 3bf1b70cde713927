//! Covariates and preferential sampling: from what a user gives to terms of the field model.

mod covariate;
mod sampling;

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::Grid;
use skyshoe_priors::{FieldPrior, Level};
use skyshoe_samplers::Extensions;

pub use self::covariate::{Covariate, Explains};
pub use self::sampling::{Preferential, SamplingModel, SamplingTimes};
use crate::design::field_prior;
use crate::{Error, Fit, Result, Settings};

/// The most covariates that a model may have.
const MAX_COVARIATES: usize = 50;

/// The priors of covariates' effects and of the model of sampling times.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TermPriors {
    /// The standard deviation of the change in a log that one standard deviation of a covariate makes.
    pub effect_sd: f64,
    /// The standard deviation, about zero, of the power of Ne that sampling follows.
    pub exponent_sd: f64,
    /// The centre of the prior on the samples per unit of time; by default their observed mean rate.
    pub sampling_rate: Option<f64>,
    /// The standard deviation of the log of that rate.
    pub sampling_rate_sd: f64,
    /// The ζ of the adaptive form's second field; calibrated on the sampling times by default.
    pub sampling_zeta: Option<f64>,
}

impl Default for TermPriors {
    fn default() -> Self {
        Self {
            effect_sd: 2.0,
            exponent_sd: 3.0,
            sampling_rate: None,
            sampling_rate_sd: 10.0,
            sampling_zeta: None,
        }
    }
}

/// Refuses settings of these terms that no data could make valid.
pub(crate) fn check(settings: &Settings) -> Result<()> {
    let refuse = |problem: String| Err(Error::Settings(problem));
    let TermPriors {
        effect_sd,
        exponent_sd,
        sampling_rate,
        sampling_rate_sd,
        sampling_zeta,
    } = settings.term_priors;
    let numbers = [effect_sd, exponent_sd, sampling_rate_sd]
        .into_iter()
        .chain(sampling_rate)
        .chain(sampling_zeta);
    if let Some(number) = numbers
        .into_iter()
        .find(|number| !(number.is_finite() && *number > 0.0))
    {
        return refuse(format!(
            "every number in term_priors must be positive and finite, but one is {number}"
        ));
    }
    let covariates = &settings.covariates;
    if covariates.len() > MAX_COVARIATES {
        return refuse(format!(
            "there are {} covariates, and the limit is {MAX_COVARIATES}; leave some out",
            covariates.len()
        ));
    }
    for (index, covariate) in covariates.iter().enumerate() {
        let name = covariate.name();
        if covariates[..index]
            .iter()
            .any(|earlier| earlier.column() == covariate.column())
        {
            return refuse(format!("two covariates are called `{name}`; rename one"));
        }
        if covariate.explains() == Explains::Sampling && settings.preferential.is_none() {
            return refuse(format!(
                "`{name}` is a covariate of sampling, which is not modelled; turn on preferential sampling"
            ));
        }
    }
    Ok(())
}

/// The terms that `settings` add to a field on `grid` whose level has this prior mean.
pub(crate) fn extensions(
    settings: &Settings,
    grid: &Grid,
    level_mean: f64,
    times: Option<&SamplingTimes>,
) -> Result<Extensions> {
    Ok(Extensions {
        covariates: covariate::terms(settings, Explains::Size, grid, grid.cells())?,
        sampling: times
            .map(|times| times.term(settings, grid, level_mean))
            .transpose()?,
    })
}

/// What the user should know of how these terms treat the data.
pub(crate) fn notices(
    settings: &Settings,
    grid: &Grid,
    times: Option<&SamplingTimes>,
) -> Vec<String> {
    let cells = |covariate: &Covariate| match (covariate.explains(), times) {
        (Explains::Sampling, Some(times)) => times.counts.len(),
        _ => grid.cells(),
    };
    let covariates = settings
        .covariates
        .iter()
        .filter_map(|covariate| covariate.notice(grid, cells(covariate)));
    covariates
        .chain(times.and_then(SamplingTimes::notice))
        .collect()
}

/// A normal prior.
fn normal(mean: f64, sd: f64) -> Result<Level> {
    Ok(Level::normal(mean, sd)?)
}

impl Fit {
    /// The prior on the field and the further terms, as they were fitted.
    pub(crate) fn prior_terms(&self) -> Result<(FieldPrior, Extensions)> {
        let (record, settings) = (self.record(), self.settings());
        Ok((
            field_prior(
                settings,
                self.grid(),
                record.level_mean,
                record.zeta.unwrap_or_default(),
            )?,
            extensions(
                settings,
                self.grid(),
                record.level_mean,
                record.sampling_times.as_ref(),
            )?,
        ))
    }
}
