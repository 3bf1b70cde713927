//! Means over replicates, taken in one pass.

use std::collections::BTreeMap;

use skyshoe_inference::Settings;

use super::Results;
use crate::{Result, Row};

/// A mean over data sets, with its Monte Carlo error.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Mean {
    count: usize,
    mean: f64,
    squares: f64,
}

impl Mean {
    /// Welford's update.
    fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
    }

    /// The number of data sets that have a value.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The mean: NaN if there are no values.
    pub fn value(&self) -> f64 {
        if self.count == 0 { f64::NAN } else { self.mean }
    }

    /// The standard error of the mean: NaN for fewer than two values.
    pub fn error(&self) -> f64 {
        (self.squares / (self.count * self.count.saturating_sub(1)) as f64).sqrt()
    }
}

/// The summary of one scenario at one sample size.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The scenario's name.
    pub scenario: String,
    /// Its number of tips.
    pub tips: usize,
    /// Each method, in the design's order.
    pub methods: Vec<MethodSummary>,
    /// Each method minus each earlier one.
    pub differences: Vec<Difference>,
}

/// How one method did on one scenario.
///
/// Unconverged fits count in the means: leaving them out would favour a method that fails on hard data.
#[derive(Debug, Clone, PartialEq)]
pub struct MethodSummary {
    /// The method's name.
    pub name: String,
    /// The name of its sampler.
    pub sampler: String,
    /// Its settings, before a scenario's cutoff or a seed is filled in.
    pub settings: Settings,
    /// The mean of each column, and of `converged` and `failed` as shares of the finished fits.
    pub means: BTreeMap<String, Mean>,
}

/// Differences between two methods on the same data sets.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// The later method's name.
    pub method: String,
    /// The name of the earlier method, which is subtracted.
    pub baseline: String,
    /// The mean difference in each column.
    pub means: BTreeMap<String, Mean>,
}

impl Results {
    /// The number of groups: scenarios at each sample size.
    pub fn groups(&self) -> usize {
        self.plan.scenarios.len()
    }

    /// Summarises a scenario's finished fits.
    ///
    /// # Panics
    /// If the study has no such scenario.
    pub fn group(&self, scenario: usize) -> Result<Group> {
        let columns = self.summary_columns();
        let names: Vec<&String> = self
            .plan
            .methods
            .iter()
            .map(|method| &method.name)
            .collect();
        let pairs: Vec<(usize, usize)> = (0..names.len())
            .flat_map(|baseline| (baseline + 1..names.len()).map(move |method| (method, baseline)))
            .collect();
        let mut means = vec![vec![Mean::default(); columns.len()]; names.len()];
        let mut differences = vec![vec![Mean::default(); columns.len()]; pairs.len()];
        for replicate in 1..=self.plan.replicates {
            let rows = self.rows(scenario, replicate)?.into_iter();
            let values: Vec<_> = rows
                .map(|row| row.map(with_outcome).unwrap_or_default())
                .collect();
            for (means, values) in means.iter_mut().zip(&values) {
                add(means, values.iter().copied());
            }
            for (means, &(method, baseline)) in differences.iter_mut().zip(&pairs) {
                let both = values[method].iter().zip(&values[baseline]);
                add(means, both.map(|(&a, &b)| Some(a? - b?)));
            }
        }

        let by_name =
            |means: Vec<Mean>| columns.iter().map(|&name| name.into()).zip(means).collect();
        let methods = self
            .plan
            .methods
            .iter()
            .zip(means)
            .map(|(method, means)| MethodSummary {
                name: method.name.clone(),
                sampler: method.sampler.clone(),
                settings: method.settings.clone(),
                means: by_name(means),
            });
        let differences = pairs
            .iter()
            .zip(differences)
            .map(|(&(method, baseline), means)| Difference {
                method: names[method].clone(),
                baseline: names[baseline].clone(),
                means: by_name(means),
            });
        Ok(Group {
            scenario: self.plan.scenarios[scenario].name.clone(),
            tips: self.plan.scenarios[scenario].tips,
            methods: methods.collect(),
            differences: differences.collect(),
        })
    }
}

fn with_outcome(row: Row) -> Vec<Option<f64>> {
    let outcome = [row.converged, row.error.is_some()].map(|flag| Some(f64::from(flag)));
    outcome.into_iter().chain(row.values).collect()
}

fn add(means: &mut [Mean], values: impl Iterator<Item = Option<f64>>) {
    for (mean, value) in means.iter_mut().zip(values) {
        if let Some(value) = value {
            mean.add(value);
        }
    }
}
