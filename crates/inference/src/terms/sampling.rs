//! Preferential sampling: the sampling times as data about Ne.

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::Grid;
use skyshoe_priors::{Family, FieldPrior, calibrate_zeta};
use skyshoe_samplers::{Covariate, Likelihood, Response, Sampling};
use skyshoe_stats::quantile;
use strum::{Display, EnumString};

use super::{Explains, covariate, normal};
use crate::{Error, Fit, Result, Settings};

/// How the intensity of sampling is taken to depend on Ne.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Preferential {
    /// As an unknown power of Ne.
    Plain,
    /// As Ne times an effort that changes through time, with a field prior of its own.
    Adaptive,
}

/// The sampling times, counted in the cells from the youngest sample to the oldest.
///
/// The samples at those two ends define the window, so they are taken as given and not counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SamplingTimes {
    /// The samples in each cell.
    pub counts: Vec<f64>,
    /// The part of each cell that lies in the window.
    pub durations: Vec<f64>,
    /// The samples at the window's ends.
    pub given: usize,
    /// The ζ of the adaptive form's second field.
    pub zeta: f64,
}

impl SamplingTimes {
    /// Counts sorted `samples`, if the settings model them.
    pub(crate) fn new(settings: &Settings, grid: &Grid, samples: &[f64]) -> Result<Option<Self>> {
        if settings.preferential.is_none() {
            return Ok(None);
        }
        let [youngest, oldest] = [samples.first(), samples.last()].map(|age| *age.unwrap_or(&0.0));
        let inside: Vec<f64> = samples
            .iter()
            .copied()
            .filter(|&age| youngest < age && age < oldest)
            .collect();
        if inside.is_empty() {
            return Err(Error::Settings(
                "preferential sampling needs samples from at least three different times, known exactly; fit these data without it".into(),
            ));
        }
        let cells = grid.cell_of(oldest) + 1;
        let duration =
            |cell| (grid.reach(cell).min(oldest) - grid.start(cell).max(youngest)).max(0.0);
        let durations: Vec<f64> = (0..cells).map(duration).collect();
        let mut counts = vec![0.0; cells];
        inside
            .iter()
            .for_each(|&age| counts[grid.cell_of(age)] += 1.0);
        let waits: Vec<f64> = samples
            .array_windows()
            .map(|[before, after]| after - before)
            .collect();
        refuse_coarse_dates(&inside, &durations)?;
        let zeta = (settings.term_priors.sampling_zeta)
            .unwrap_or_else(|| calibrate_zeta(&waits, cells, settings.order));
        Ok(Some(Self {
            counts,
            durations,
            given: samples.len() - inside.len(),
            zeta,
        }))
    }

    pub(super) fn term(
        &self,
        settings: &Settings,
        grid: &Grid,
        level_mean: f64,
    ) -> Result<Sampling> {
        let counts = Likelihood::new(self.counts.clone(), self.durations.clone())?;
        let (priors, cells) = (settings.term_priors, counts.cells());
        let midpoints = grid.midpoints();
        let Some(midpoints) = midpoints.get(..cells) else {
            return Err(Error::Inconsistent(
                "the sampling times cover more cells than the grid has".into(),
            ));
        };
        let log_rate = priors
            .sampling_rate
            .map_or(-counts.pooled_estimate(), f64::ln);
        let mut covariates = covariate::terms(settings, Explains::Sampling, grid, cells)?;
        let response = if settings.preferential == Some(Preferential::Adaptive) {
            let family = if settings.prior == Family::Skygrid {
                Family::Gmrf
            } else {
                settings.prior
            };
            let level = normal(level_mean - log_rate, priors.sampling_rate_sd)?;
            Response::Adaptive(FieldPrior::new(
                family,
                settings.order,
                midpoints,
                level,
                self.zeta,
            )?)
        } else {
            let prior = normal(log_rate, priors.sampling_rate_sd)?;
            covariates.insert(
                0,
                Covariate {
                    name: "sampling_intercept".into(),
                    values: vec![1.0; cells],
                    prior,
                },
            );
            Response::Power {
                reference: level_mean,
                exponent: normal(0.0, priors.exponent_sd)?,
            }
        };
        Ok(Sampling {
            counts,
            response,
            covariates,
        })
    }

    pub(super) fn notice(&self) -> Option<String> {
        (self.given > 2).then(|| {
            format!("the {} samples at the youngest and the oldest sampling time were taken as fixed by design, and not as preferential", self.given)
        })
    }
}

/// Dates rounded more coarsely than the cells pile up in a few of them, which the model would read as spikes of Ne.
fn refuse_coarse_dates(sorted: &[f64], durations: &[f64]) -> Result<()> {
    let widest = durations.iter().copied().fold(0.0, f64::max);
    // Ages computed from a tree's branch lengths differ a little even where the dates are equal.
    let rounding = 1e-3 * widest / sorted.len() as f64;
    let mut gaps: Vec<f64> = sorted
        .array_windows()
        .map(|[before, after]| after - before)
        .filter(|&gap| gap > rounding)
        .collect();
    gaps.sort_by(f64::total_cmp);
    let times = gaps.len() + 1;
    if 3 * times <= sorted.len() && (gaps.is_empty() || quantile(&gaps, 0.5) > widest) {
        return Err(Error::Settings(format!(
            "{} samples fall on only {times} different time(s), which lie further apart than the cells are wide, so \
             preferential sampling would read each as a spike of Ne; use fewer cells or finer dates, or fit without it",
            sorted.len()
        )));
    }
    let ties: Vec<&[f64]> = sorted.chunk_by(|a, b| b - a <= rounding).collect();
    let piles: Vec<&[f64]> = (0..ties.len())
        .filter(|&at| is_pile(&ties, at, widest))
        .map(|at| ties[at])
        .collect();
    let piled: usize = piles.iter().map(|pile| pile.len()).sum();
    if let Some(largest) = piles.iter().max_by_key(|pile| pile.len())
        && 10 * piled >= sorted.len()
    {
        let (most, age) = (largest.len(), largest[0]);
        return Err(Error::Settings(format!(
            "{piled} samples are piled on {} time(s), {most} of them at age {age:.4}, as when only a year or a month is known \
             or one isolate is repeated. Preferential sampling would read each pile as a spike of Ne; give those tips finer \
             dates or drop them, use fewer cells, or fit without it",
            piles.len()
        )));
    }
    Ok(())
}

/// Whether one tie dwarfs all others within a cell's width, and adds half as much again to its cell.
fn is_pile(ties: &[&[f64]], at: usize, width: f64) -> bool {
    let (size, time) = (ties[at].len(), ties[at][0]);
    let is_near = |tie: &&&[f64]| (tie[0] - time).abs() <= width;
    let mut near = ties[..at]
        .iter()
        .rev()
        .take_while(is_near)
        .chain(ties[at + 1..].iter().take_while(is_near));
    let mut others = 0;
    size >= 5
        && near.all(|tie| {
            others += tie.len();
            size > 2 * tie.len() + 2 && 4 * size > others
        })
}

/// The posterior of the sampling process.
#[derive(Debug, Clone)]
pub struct SamplingModel<'a> {
    fit: &'a Fit,
    term: Sampling,
    /// The draws' columns that give the rates: the exponent and the effects, or else the rates themselves.
    columns: Vec<usize>,
}

impl Fit {
    /// The model of the sampling times, if they were modelled.
    pub fn sampling(&self) -> Option<SamplingModel<'_>> {
        let term = self.prior_terms().ok()?.1.sampling?;
        let names: Vec<String> = match term.response {
            Response::Power { .. } => ["sampling_exponent".to_owned()]
                .into_iter()
                .chain(term.covariates.iter().map(|one| one.name.clone()))
                .collect(),
            Response::Adaptive(_) => (1..=term.counts.cells())
                .map(|cell| format!("log_sampling_rate_{cell}"))
                .collect(),
        };
        let columns = names
            .iter()
            .map(|name| self.draws().position(name))
            .collect::<Option<_>>()?;
        Some(SamplingModel {
            fit: self,
            term,
            columns,
        })
    }
}

impl SamplingModel<'_> {
    /// The samples in each cell of the sampling window, youngest first.
    pub fn counts(&self) -> &[f64] {
        self.term.counts.events()
    }

    /// The part of each of those cells that lies in the window.
    pub fn durations(&self) -> &[f64] {
        self.term.counts.exposure()
    }

    /// The log of the samples per unit of time in each of those cells, at one draw.
    ///
    /// # Panics
    /// If there is no such draw. They count through one chain after another.
    pub fn log_rates(&self, draw: usize) -> Vec<f64> {
        let draws = self.fit.draws();
        let place = [draw / draws.per_chain(), draw % draws.per_chain()];
        let values: Vec<f64> = self
            .columns
            .iter()
            .map(|&column| draws.parameter(column)[place])
            .collect();
        let Response::Power { reference, .. } = self.term.response else {
            return values;
        };
        let effects = |cell: usize| {
            self.term
                .covariates
                .iter()
                .zip(&values[1..])
                .map(|(one, effect)| one.values[cell] * effect)
                .sum::<f64>()
        };
        let log_ne = self.fit.log_ne(draw).into_iter().take(self.counts().len());
        log_ne
            .enumerate()
            .map(|(cell, log_ne)| values[0] * (log_ne - reference) + effects(cell))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(mut ages: Vec<f64>) -> bool {
        ages.sort_by(f64::total_cmp);
        refuse_coarse_dates(&ages, &[0.1]).is_err()
    }

    #[test]
    fn years_among_exact_dates_are_refused_but_busy_days_are_not() {
        let exact = || (0..300).map(|tip| f64::from(tip) * 8.0 / 300.0);
        let years = (0..80).map(|tip| f64::from(tip % 8) + 0.501);
        assert!(!is_refused(exact().collect()));
        assert!(is_refused(exact().chain(years).collect()));
        assert!(!is_refused(
            (0..9000).map(|tip| f64::from(tip % 300) / 365.0).collect()
        ));
    }
}
