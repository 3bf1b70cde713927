//! What is recorded about each fit.

use std::fmt::Debug;

use skyshoe_checks::{Posterior, Window, standard_discrepancies};
use skyshoe_inference::{Fit, Genealogies};
use skyshoe_stats::Seed;

use crate::error::ensure;
use crate::{Recovery, Result, Scenario};

/// The values of a [`Measure`], or the reason why the fit counts as failed.
pub type MeasureResult = Result<Vec<f64>, Box<dyn std::error::Error>>;

/// Numbers computed from each fit of a study, which become columns of its results.
///
/// The `Debug` text is recorded to detect a changed design, so it should show every setting.
pub trait Measure: Debug + Send + Sync {
    /// The names of the columns.
    fn columns(&self) -> Vec<String>;

    /// One value for each column. NaN leaves the field empty, and out of every mean.
    fn measure(&self, trial: &Trial) -> MeasureResult;
}

/// A fit to simulated data.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// The truth.
    pub scenario: &'a Scenario,
    /// The estimate.
    pub fit: &'a Fit,
    /// The CPU time of the fit, warm-up and diagnostics included.
    pub seconds: f64,
    /// A stream of this fit's own, for measures that simulate.
    pub seed: Seed,
}

impl Trial<'_> {
    /// The estimate beside the truth.
    pub fn recovery(&self) -> Recovery {
        Recovery::new(
            self.fit.grid(),
            self.fit.trajectory(),
            self.scenario.demography(),
        )
    }
}

/// The measures that every study takes.
#[derive(Debug)]
pub(super) struct Standard;

const WAIC_DRAWS: usize = 4000;

impl Measure for Standard {
    fn columns(&self) -> Vec<String> {
        let names = "mad mciw envelope masv tmasv roughness waic p_eff max_r_hat min_ess \
                     sampling_seconds fit_seconds ess_per_second";
        names.split(' ').map(String::from).collect()
    }

    fn measure(&self, trial: &Trial) -> MeasureResult {
        let (fit, accuracy) = (trial.fit, trial.recovery().accuracy());
        let waic = match fit.genealogies() {
            Genealogies::Fixed(_) => {
                Posterior::new(fit.grid(), &fit.paired_draws(WAIC_DRAWS))?
                    .waic()?
                    .estimate()
                    .value
            }
            Genealogies::Sampled(_) | Genealogies::Loci(_) => f64::NAN,
        };
        let summaries = fit.summaries();
        let p_eff = fit.p_eff();
        // A frozen parameter has no diagnostics. It leaves R-hat empty, and makes the ESS 0.
        let max_r_hat = summaries
            .iter()
            .map(|s| s.r_hat.min(f64::INFINITY))
            .fold(0.0, f64::max);
        let min_ess = summaries
            .iter()
            .map(|s| s.ess_bulk.max(0.0))
            .fold(f64::INFINITY, f64::min);
        Ok(vec![
            accuracy.mad,
            accuracy.mciw,
            accuracy.envelope,
            accuracy.masv,
            accuracy.tmasv,
            accuracy.roughness,
            waic,
            p_eff,
            max_r_hat,
            min_ess,
            fit.sampling_seconds(),
            trial.seconds,
            min_ess / fit.sampling_seconds(),
        ])
    }
}

/// `mad`, `mciw`, `envelope` and `roughness` on the cells whose middle is in a window.
#[derive(Debug, Clone, Copy)]
pub struct WindowAccuracy(pub Window);

impl Measure for WindowAccuracy {
    fn columns(&self) -> Vec<String> {
        let names = ["mad", "mciw", "envelope", "roughness"];
        names.map(|name| column(name, self.0)).into()
    }

    fn measure(&self, trial: &Trial) -> MeasureResult {
        let accuracy = trial
            .recovery()
            .within(self.0.start(), self.0.end())
            .accuracy();
        Ok(vec![
            accuracy.mad,
            accuracy.mciw,
            accuracy.envelope,
            accuracy.roughness,
        ])
    }
}

/// The p-values of the scan, of the overall predictive checks, and of those on some windows.
#[derive(Debug, Clone)]
pub struct PredictiveChecks {
    windows: Vec<Window>,
    draws: usize,
}

impl PredictiveChecks {
    /// Simulates one replicate for each of up to `draws` posterior draws.
    pub fn new(windows: Vec<Window>, draws: usize) -> Result<Self> {
        ensure!(draws >= 2, "checks need at least 2 draws, not {draws}");
        Ok(Self { windows, draws })
    }
}

impl Measure for PredictiveChecks {
    fn columns(&self) -> Vec<String> {
        let checks = standard_discrepancies(&self.windows).into_iter();
        let names = checks.map(|check| format!("p_{}", column(check.name(), check.window())));
        names.chain(["p_scan".into()]).collect()
    }

    fn measure(&self, trial: &Trial) -> MeasureResult {
        let draws = trial.fit.paired_draws(self.draws);
        let posterior = Posterior::new(trial.fit.grid(), &draws)?;
        let discrepancies = standard_discrepancies(&self.windows);
        let discrepancies: Vec<_> = discrepancies.iter().map(AsRef::as_ref).collect();
        let checks = posterior.check(&discrepancies, trial.seed.child("checks"))?;
        let p_values = checks.iter().map(|check| check.p_value());
        Ok(p_values.chain([posterior.scan().p_value]).collect())
    }
}

/// Can the band tell when a step happened? After Cappello, Ghosh and Palacios (2020).
///
/// The rival curve keeps the size from just before a step for a little longer. Its column is 1 if
/// the band holds the rival in as many of a window's cells as it holds the truth, and otherwise 0.
#[derive(Debug, Clone)]
pub struct ShiftTest {
    at: f64,
    shifts: Vec<f64>,
    window: Window,
}

impl ShiftTest {
    /// Moves the step at the age `at` older by each of `shifts`.
    pub fn new(at: f64, shifts: Vec<f64>, window: Window) -> Result<Self> {
        ensure!(
            at > window.start() && at < window.end(),
            "the step to shift, at {at}, must lie inside the window"
        );
        for &shift in &shifts {
            ensure!(shift > 0.0, "a shift must be positive, not {shift}");
        }
        Ok(Self { at, shifts, window })
    }
}

impl Measure for ShiftTest {
    fn columns(&self) -> Vec<String> {
        self.shifts
            .iter()
            .map(|shift| format!("confusion_{shift}"))
            .collect()
    }

    fn measure(&self, trial: &Trial) -> MeasureResult {
        let recovery = trial
            .recovery()
            .within(self.window.start(), self.window.end());
        let truth = trial.scenario.demography();
        let confused = |shift: &f64| {
            let delayed = self.at..self.at + shift;
            let rival = |time| {
                truth.size(if delayed.contains(&time) {
                    self.at.next_down()
                } else {
                    time
                })
            };
            f64::from(recovery.confuses(rival))
        };
        Ok(self.shifts.iter().map(confused).collect())
    }
}

fn column(name: &str, window: Window) -> String {
    if window == Window::ALL {
        name.to_owned()
    } else {
        format!("{name}_{}_{}", window.start(), window.end())
    }
}
