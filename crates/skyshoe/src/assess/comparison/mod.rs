//! Several runs on one data set, side by side.

mod files;
mod page;

use skyshoe_inference::{Fit, Genealogies, weigh_models};
use skyshoe_stats::Seed;

use super::ranking::rank;
use super::{Assessment, CheckOptions, Evidence, Standing};
use crate::{Error, Run};

/// Runs on the same data, each checked and, where the times are observed, scored.
#[derive(Debug)]
pub struct Comparison<'a> {
    labels: Vec<&'a str>,
    assessments: Vec<Assessment<'a>>,
    standings: Option<Vec<Standing>>,
    /// `None` until it is asked for.
    evidence: Option<skyshoe_inference::Result<Vec<Evidence>>>,
}

impl<'a> Comparison<'a> {
    /// Checks and scores labelled runs, on the current rayon pool.
    ///
    /// # Errors
    /// If the runs are not all on the same data, or as [`Assessment::new`].
    pub fn new(runs: &[(&'a str, &'a Run)], options: &CheckOptions) -> Result<Self, Error> {
        if let Some([a, b]) = runs.array_windows().find(|[a, b]| !same_data(a.1, b.1)) {
            return Err(Error::DifferentData(a.0.into(), b.0.into()));
        }
        let assessments = runs.iter().map(|(_, run)| Assessment::new(run, options));
        let assessments = assessments.collect::<Result<_, _>>()?;
        let fits: Vec<_> = runs.iter().map(|(_, run)| run.fit()).collect();
        let observed = !fits.iter().any(|fit| fit.samples_times());
        Ok(Self {
            labels: runs.iter().map(|&(label, _)| label).collect(),
            assessments,
            standings: observed.then(|| rank(&fits)).transpose()?,
            evidence: None,
        })
    }

    /// Adds marginal likelihoods, at the cost of ten fits a run or more. By default each run's own
    /// seed is used. If a run has none to give, [`describe`](Self::describe) says why.
    #[must_use]
    pub fn with_evidence(mut self, seed: Option<u64>) -> Self {
        let fits = self.assessments.iter().map(|each| each.run().fit());
        // Runs that share a seed must still have independent errors.
        let own = |fit: &Fit| Seed::new(seed.unwrap_or(fit.seed())).child("marginal");
        let seeded = (0..)
            .zip(fits)
            .map(|(index, fit)| (fit, own(fit).index(index)));
        self.evidence = Some(weigh_models(&Vec::from_iter(seeded)));
        self
    }

    /// Each run's marginal likelihood and probability, in the order given.
    pub fn evidence(&self) -> Option<&[Evidence]> {
        self.evidence.as_ref()?.as_deref().ok()
    }

    /// Each run's checks, in the order given.
    pub fn assessments(&self) -> &[Assessment<'a>] {
        &self.assessments
    }

    /// Each run's WAIC and LOO, in the order given. `None` if any run sampled its tree.
    pub fn standings(&self) -> Option<&[Standing]> {
        self.standings.as_deref()
    }
}

/// Observed times are compared directly, so a tree matches the event table written from it.
fn same_data(first: &Run, second: &Run) -> bool {
    let (Genealogies::Fixed(a), Genealogies::Fixed(b)) =
        (first.fit().genealogies(), second.fit().genealogies())
    else {
        return first.provenance().hash == second.provenance().hash;
    };
    let rounding = 1e-9 * a.root_height();
    let agree = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= rounding);
    a.tips() == b.tips()
        && agree(a.samples(), b.samples())
        && agree(a.coalescences(), b.coalescences())
}
