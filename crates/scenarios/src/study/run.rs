//! Running the fits.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Mutex;

use cpu_time::ThreadTime;
use skyshoe_inference::Fit;

use super::journal::{Entry, Index, Journal};
use super::plan::Slot;
use super::{Example, Row, Shard, Study, Trial};
use crate::{Error, Result, Scenario};

/// Steps in which an example's true curve is kept: about one for each pixel of a figure.
const TRUTH_STEPS: usize = 600;

/// How far a study, or one shard of it, has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// All its fits.
    pub fits: usize,
    /// Those that have a row, whatever their outcome.
    pub finished: usize,
    /// Those that finished without converging.
    pub unconverged: usize,
    /// Those that ended in an error.
    pub failed: usize,
}

impl Progress {
    pub(crate) fn of<'a>(entries: impl Iterator<Item = &'a Option<Entry>>) -> Self {
        let mut progress = Self::default();
        for entry in entries {
            progress.fits += 1;
            if let Some(entry) = entry {
                progress.add(entry.converged, entry.failed);
            }
        }
        progress
    }

    fn add(&mut self, converged: bool, failed: bool) {
        self.finished += 1;
        self.unconverged += usize::from(!converged && !failed);
        self.failed += usize::from(failed);
    }
}

/// What a study would take, from a trial of each method on each scenario's first data set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cost {
    /// How the trial went.
    pub trial: Progress,
    /// The CPU time that all the fits would take.
    pub seconds: f64,
}

impl Study {
    /// Runs the shard's fits that `directory` does not hold yet, on the current rayon pool.
    ///
    /// Each is saved as it ends, so an interrupted run loses only the fits in hand. `report` is
    /// called before the first and after each. A fit that fails or panics gets a row that says why.
    pub fn run(
        &self,
        directory: &Path,
        shard: Shard,
        report: impl Fn(Progress) + Sync,
    ) -> Result<Progress> {
        let plan = self.claim(directory, false)?;
        let journal = Journal::open(directory, shard)?;
        let index = Index::scan(directory, &plan)?;
        let entries = index.entries();
        let mine = (0..plan.fits()).filter(|&position| shard.holds(plan.data_set(position)));
        let progress = Progress::of(mine.clone().map(|position| &entries[position]));
        report(progress);

        let state = Mutex::new((journal, progress));
        let pending = mine.filter(|&position| entries[position].is_none());
        one_thread_each(pending.map(|position| plan.slot(position)), |slot| {
            let row = self.row(slot, plan.key(slot));
            let (journal, progress) = &mut *state.lock().expect(NO_PANIC);
            journal.append(&row)?;
            progress.add(row.converged, row.error.is_some());
            report(*progress);
            Ok(())
        })?;
        let (journal, progress) = state.into_inner().expect(NO_PANIC);
        journal.finish()?;
        Ok(progress)
    }

    /// Measures the cost without writing anything.
    pub fn cost(&self) -> Result<Cost> {
        let methods = self.methods.len();
        let fits = self.scenarios.len() * methods;
        let trial = Progress {
            fits,
            ..Progress::default()
        };
        let cost = Mutex::new(Cost {
            trial,
            seconds: 0.0,
        });
        one_thread_each(0..fits, |fit| {
            let start = ThreadTime::now();
            let slot = Slot {
                scenario: fit / methods,
                replicate: 0,
                method: fit % methods,
            };
            let row = self.row(slot, 0);
            let mut cost = cost.lock().expect(NO_PANIC);
            cost.seconds += start.elapsed().as_secs_f64() * self.replicates as f64;
            cost.trial.add(row.converged, row.error.is_some());
            Ok(())
        })?;
        Ok(cost.into_inner().expect(NO_PANIC))
    }

    fn row(&self, slot: Slot, key: u64) -> Row {
        let mut row = Row {
            key,
            replicate: slot.replicate + 1,
            cells: None,
            converged: false,
            error: None,
            values: vec![None; self.columns().len()],
            example: None,
        };
        // A user's sampler that panics on one data set should not cost the rest of the study.
        row.error = match panic::catch_unwind(AssertUnwindSafe(|| self.fill(slot, &mut row))) {
            Ok(outcome) => outcome.err().map(|error| format!("failed: {error}")),
            Err(payload) => {
                let message = payload.downcast_ref::<String>().map(String::as_str);
                let message = message.or(payload.downcast_ref::<&str>().copied());
                Some(format!("panicked: {}", message.unwrap_or_default()))
            }
        };
        row
    }

    fn fill(&self, slot: Slot, row: &mut Row) -> Result<(), Box<dyn std::error::Error>> {
        let (scenario, method) = (&self.scenarios[slot.scenario], &self.methods[slot.method]);
        let data_seed = scenario.replicate_seed(self.seed, row.replicate);
        let data = scenario.simulate_data(data_seed)?;
        let seed = data_seed.child("method").child(&method.name());
        let start = ThreadTime::now();
        let fit = method.model(scenario, seed.child("fit"))?.fit(&data)?;
        let trial = Trial {
            scenario,
            fit: &fit,
            seconds: start.elapsed().as_secs_f64(),
            seed: seed.child("measures"),
        };
        let mut values = Vec::new();
        for measure in &self.measures {
            let measured = measure.measure(&trial)?;
            if measured.len() != measure.columns().len() {
                return Err(format!("{measure:?} did not give one value for each column").into());
            }
            values.extend(
                measured
                    .into_iter()
                    .map(|value| value.is_finite().then_some(value)),
            );
        }
        row.values = values;
        row.cells = Some(fit.grid().cells());
        row.converged = fit.converged();
        row.example = (slot.replicate == 0).then(|| example(scenario, &fit));
        Ok(())
    }
}

fn example(scenario: &Scenario, fit: &Fit) -> Example {
    let end = fit
        .events()
        .root_height()
        .max(fit.grid().widths().iter().sum());
    let mut truth = scenario.truth(end, TRUTH_STEPS);
    truth.retain(|(_, size)| size.is_normal());
    Example {
        grid: fit.grid().clone(),
        counts: fit.counts().clone(),
        log_ne: fit.trajectory().to_vec(),
        truth: corners(&truth),
    }
}

/// Of evenly spaced points, those that a line on a log axis needs.
fn corners(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let bends = |[a, b, c]: &&[(f64, f64); 3]| ((a.1 / b.1) * (c.1 / b.1)).ln().abs() > 1e-12;
    let inner = points
        .array_windows()
        .filter(bends)
        .map(|[_, middle, _]| middle);
    points
        .first()
        .into_iter()
        .chain(inner)
        .chain(points.last())
        .copied()
        .collect()
}

const NO_PANIC: &str = "no worker has panicked";

/// Works through `jobs` on every thread of the current pool, stopping at the first error.
///
/// A fit uses rayon itself. Inside a shared pool, a thread that waits for its chains would start
/// other fits, which would hold memory and be counted in its time. So each gets a pool of one.
fn one_thread_each<T>(
    jobs: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let jobs = Mutex::new(Some(jobs));
    let next = || jobs.lock().expect(NO_PANIC).as_mut()?.next();
    let outcomes = rayon::broadcast(|_| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        pool.map_err(|error| Error::Invalid(format!("cannot start a thread: {error}")))
            .and_then(|pool| pool.install(|| std::iter::from_fn(next).try_for_each(&work)))
            .inspect_err(|_| *jobs.lock().expect(NO_PANIC) = None)
    });
    outcomes.into_iter().collect()
}
