//! WAIC and PSIS-LOO, after Vehtari, Gelman and Gabry (2017).
//!
//! Both are sums over observations, and are built one observation at a time, so the matrix of
//! log-likelihoods by draw and observation need never exist.

use crate::Error;
use crate::moments::{log_mean_exp, log_sum_exp, normalise_logs, variance};
use crate::pareto::smooth;

/// One observation's part in a [`Criterion`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Term {
    /// The estimated log density of the observation, had it been left out of the fit.
    pub elpd: f64,
    /// How much higher the log density is with the observation in the fit.
    pub penalty: f64,
}

impl Term {
    /// The term of WAIC, from the observation's log-likelihood under each posterior draw.
    pub fn waic(log_likelihoods: &[f64]) -> Self {
        let penalty = variance(log_likelihoods);
        let elpd = log_mean_exp(log_likelihoods) - penalty;
        Self { elpd, penalty }
    }
}

/// One observation's part in leave-one-out cross-validation, with its diagnostic.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LooTerm {
    /// The estimate.
    pub term: Term,
    /// The shape of the importance weights' tail; see [`pareto_k_limit`]. Infinite if the draws
    /// are too few or too alike to tell.
    pub pareto_k: f64,
}

impl LooTerm {
    /// Estimates the term by Pareto smoothed importance sampling, from the observation's
    /// log-likelihood under each posterior draw. The tail's length is that for independent draws.
    pub fn new(log_likelihoods: &[f64]) -> Self {
        let mut logs: Vec<f64> = log_likelihoods.iter().map(|value| -value).collect();
        let pareto_k = smooth(&mut logs);
        let total_weight = log_sum_exp(&logs);
        for (log, log_likelihood) in logs.iter_mut().zip(log_likelihoods) {
            *log += log_likelihood;
        }
        let elpd = log_sum_exp(&logs) - total_weight;
        let penalty = log_mean_exp(log_likelihoods) - elpd;
        let term = Term { elpd, penalty };
        Self { term, pareto_k }
    }
}

/// The largest Pareto k at which a [`LooTerm`] from this many draws is reliable.
pub fn pareto_k_limit(draws: usize) -> f64 {
    (1.0 - 1.0 / (draws as f64).log10()).min(0.7)
}

/// A sum over observations, with its standard error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The sum.
    pub value: f64,
    /// Its standard error over data sets; NaN for a single observation.
    pub se: f64,
}

impl Estimate {
    /// Sums log densities on the deviance scale.
    fn deviance(log_densities: impl Iterator<Item = f64>) -> Self {
        let terms: Vec<f64> = log_densities.map(|log| 0.0 - 2.0 * log).collect();
        Self {
            value: terms.iter().sum(),
            se: (terms.len() as f64 * variance(&terms)).sqrt(),
        }
    }
}

/// An information criterion, collected from one [`Term`] per observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Criterion {
    terms: Vec<Term>,
}

impl FromIterator<Term> for Criterion {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let terms = terms.into_iter().collect();
        Self { terms }
    }
}

impl Criterion {
    /// The pointwise terms.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The criterion: -2 times the expected log predictive density. Smaller is better.
    pub fn estimate(&self) -> Estimate {
        Estimate::deviance(self.terms.iter().map(|term| term.elpd))
    }

    /// The effective number of parameters.
    pub fn penalty(&self) -> f64 {
        self.terms.iter().map(|term| term.penalty).sum()
    }

    /// This criterion minus `other`, paired by observation.
    ///
    /// # Errors
    /// If the two have different numbers of terms.
    pub fn minus(&self, other: &Self) -> Result<Estimate, Error> {
        if self.terms.len() != other.terms.len() {
            return Err(Error::TermCount(self.terms.len(), other.terms.len()));
        }
        let pairs = self.terms.iter().zip(&other.terms);
        Ok(Estimate::deviance(pairs.map(|(a, b)| a.elpd - b.elpd)))
    }
}

/// Weights proportional to exp(-criterion / 2), which sum to one.
pub fn model_weights(criteria: &[f64]) -> Vec<f64> {
    let logs: Vec<f64> = criteria.iter().map(|value| -value / 2.0).collect();
    normalise_logs(&logs)
}
