//! A search over all of time for periods where the model fails.
//!
//! Under the true history, the coalescences in a window minus their expected number, the sum of
//! exposure / Ne, have mean 0 and a variance D equal to that expected number. A fit absorbs part of
//! this residual, which is why comparing it with replicates, draw by draw, has little power. But
//! by the law of total variance, if the residual has variance V across posterior draws, its
//! posterior mean has variance D - V across data sets. The scan standardises by that.

mod probe;
mod slices;

use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc;

use self::probe::Probe;
pub(crate) use self::probe::poisson_deviance;
use self::slices::Slices;
use crate::Posterior;

/// The outcome of a search for periods with more or fewer coalescences than the model expects.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    /// The p-value of the worst misfit, corrected for the search.
    pub p_value: f64,
    /// How many windows and pairs of windows were tested.
    pub tests: usize,
    /// The worst misfit, then any others that are significant and do not overlap a worse one.
    pub findings: Vec<Finding>,
}

/// A period that the model fits badly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The p-value, corrected for the whole search.
    pub p_value: f64,
    /// One window, or two adjacent ones between which the model misses a change. Youngest first.
    pub windows: Vec<Tally>,
}

/// The coalescences between two ages, averaged over the posterior.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The younger end.
    pub start: f64,
    /// The older end.
    pub end: f64,
    /// How many the genealogy has.
    pub observed: f64,
    /// How many the model expects of the lineages there.
    pub expected: f64,
}

impl Finding {
    /// For each window, whether it has too many coalescences, so that the model's Ne is too high
    /// there. The two windows of a pair are judged against each other.
    pub fn excess(&self) -> impl Iterator<Item = (Tally, bool)> {
        let sum = |part: fn(&Tally) -> f64| self.windows.iter().map(part).sum::<f64>();
        let factor = match self.windows.len() {
            1 => 1.0,
            _ => sum(|window| window.observed) / sum(|window| window.expected),
        };
        let judge = move |&window: &Tally| (window, window.observed > factor * window.expected);
        self.windows.iter().map(judge)
    }
}

impl Scan {
    /// The p-value at or below which a misfit is reported.
    pub const LEVEL: f64 = 0.05;

    /// Whether the model fails somewhere. Passing is only weak evidence that it is right.
    pub fn failed(&self) -> bool {
        self.p_value <= Self::LEVEL
    }

    /// The significant findings, worst first.
    pub fn failures(&self) -> &[Finding] {
        if self.failed() { &self.findings } else { &[] }
    }
}

impl Posterior<'_> {
    /// Tests windows of several widths at every position, alone and against their neighbours.
    ///
    /// Nothing is simulated. The time taken is linear in draws times cells, plus the tips of each
    /// distinct genealogy. With fewer than about a thousand draws it loses power.
    pub fn scan(&self) -> Scan {
        let slices = Slices::new(self);
        let mut scored: Vec<(f64, Probe)> = Probe::all(slices.len())
            .filter_map(|probe| Some((probe.score(&slices)?, probe)))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));

        let tests = scored.len();
        let mut reported: Vec<Probe> = Vec::new();
        let mut findings = Vec::new();
        for (score, probe) in scored {
            let p_value = corrected_p_value(score, tests);
            if p_value > Scan::LEVEL && !findings.is_empty() {
                break;
            }
            if !reported.iter().any(|worse| worse.overlaps(probe)) {
                reported.push(probe);
                let windows = probe.windows().map(|range| slices.tally(range)).collect();
                findings.push(Finding { p_value, windows });
            }
        }
        Scan {
            p_value: findings.first().map_or(1.0, |worst| worst.p_value),
            tests,
            findings,
        }
    }
}

/// Šidák's bound on the chance that one of so many normal scores is this far from zero. It holds
/// however they are correlated.
fn corrected_p_value(score: f64, tests: usize) -> f64 {
    let single = erfc(score / std::f64::consts::SQRT_2);
    -(tests as f64 * (-single).ln_1p()).exp_m1()
}
