//! Runs chains in parallel until they converge.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use ndarray::{Array2, Array3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skyshoe_stats::{Draws, Summary};

use crate::{Effort, Error, Schedule, trace::Trace};

/// Draws per chain before convergence is first judged. Automatic thinning stays under twice this.
const DRAWS: usize = 1000;

/// With thinning fixed by the user, a run that has not converged stops at this many draws per chain.
const MAX_DRAWS_AT_FIXED_THINNING: usize = 32_000;

/// The most numbers that a run may keep: 4 GB.
const MAX_VALUES: usize = 500_000_000;

/// Sweeps between reports of progress.
const REPORT_EVERY: usize = 50;

/// Sweeps between pauses, at which all chains wait for one another.
const PAUSE_EVERY: usize = 250;

/// A group of chains on a whole model, as the runner sees it.
pub trait Process: Send {
    /// What is kept beside some of the draws, such as the tree that each was drawn with.
    type Attachment: Send;
    /// Why a step can fail.
    type Error: From<Error> + Send;

    /// The number of chains in the group.
    fn chains(&self) -> usize;

    /// Advances every chain by one sweep.
    fn step(&mut self) -> Result<(), Self::Error>;

    /// Writes a chain's current value of each named parameter.
    fn record(&self, chain: usize, row: &mut [f64]);

    /// A chain's current attachment.
    fn attachment(&self, chain: usize) -> Self::Attachment;

    /// The most attachments to keep for a chain. They are spaced evenly through its draws.
    fn most_attachments(&self) -> usize {
        0
    }

    /// Whether the chains agree in what only their attachments show. A run goes on until they do.
    ///
    /// The attachments are in order of chain, and each chain has as many.
    fn attachments_agree(_attachments: &[&Self::Attachment], _chains: usize) -> bool {
        true
    }

    /// Divergent transitions since warm-up.
    fn divergences(&self) -> usize {
        0
    }
}

/// The part of a run that is under way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Tuning the sampler.
    Warmup,
    /// Keeping draws. The total grows each time that the run is extended.
    Sampling,
}

/// How far a run has got, in sweeps summed over chains.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The stage.
    pub stage: Stage,
    /// Sweeps done in this stage.
    pub done: usize,
    /// Sweeps planned for this stage.
    pub total: usize,
}

/// The result of running chains.
#[derive(Debug, Clone)]
pub struct Run<A = ()> {
    /// The kept draws.
    pub draws: Draws,
    /// A summary of each parameter, in the order of the draws.
    pub summaries: Vec<Summary>,
    /// Each attachment with the index of its draw, counting through one chain after another.
    pub attachments: Vec<(usize, A)>,
    /// Sweeps of warm-up per chain.
    pub warmup: usize,
    /// Sweeps per kept draw.
    pub thin: usize,
    /// Time spent sampling after warm-up, summed over the threads that sampled.
    pub sampling_seconds: f64,
    /// Divergent transitions after warm-up.
    pub divergences: usize,
}

impl<A> Run<A> {
    /// Whether every parameter has converged.
    pub fn converged(&self) -> bool {
        self.summaries.iter().all(Summary::converged)
    }
}

/// Warms the processes up, then keeps draws of the parameters in `names` as `schedule` asks.
///
/// Processes run on the current rayon pool, and the result does not depend on its size.
pub fn run<P: Process>(
    processes: Vec<P>,
    names: Vec<String>,
    schedule: &Schedule,
    effort: Effort,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Run<P::Attachment>, P::Error> {
    run_with_pauses(processes, names, schedule, effort, progress, None, None)
}

/// What a run has kept so far. With the state of each process, it is all that is needed to go on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Kept<A> {
    /// The draws in each chain at which convergence is next judged.
    target: usize,
    thin: usize,
    groups: Vec<Group<A>>,
}

/// Is shown the processes and what they have kept, every few hundred sweeps after warm-up.
pub type Pause<'a, P> =
    dyn FnMut(&[P], &Kept<<P as Process>::Attachment>) -> Result<(), <P as Process>::Error> + 'a;

/// As [`run`], with pauses in which to save a checkpoint.
///
/// To resume, pass the processes as they were at a pause, and what they had `kept` then. The result
/// is that of a run that was never interrupted.
pub fn run_with_pauses<P: Process>(
    processes: Vec<P>,
    names: Vec<String>,
    schedule: &Schedule,
    effort: Effort,
    progress: &(dyn Fn(Progress) + Sync),
    kept: Option<Kept<P::Attachment>>,
    mut pause: Option<&mut Pause<'_, P>>,
) -> Result<Run<P::Attachment>, P::Error> {
    schedule.check()?;
    let (is_fresh, warmup) = (kept.is_none(), schedule.warmup(effort));
    let group = |process: &P| Group {
        traces: (0..process.chains())
            .map(|_| Trace::new(names.len(), process.most_attachments()))
            .collect(),
        seconds: 0.0,
    };
    let kept = kept.unwrap_or_else(|| Kept {
        target: schedule.draws.unwrap_or(DRAWS),
        thin: schedule.thin.unwrap_or(effort.thin),
        groups: processes.iter().map(group).collect(),
    });
    let mut runner = Runner {
        processes,
        kept,
        names,
        progress,
    };
    runner.check_size(runner.kept.target)?;
    if is_fresh {
        runner.warm_up(warmup)?;
    }

    // The parameter that failed last is the cheapest way to see that a run must go on.
    let mut laggard = None;
    loop {
        let Kept {
            mut target,
            mut thin,
            ..
        } = runner.kept;
        while runner.shape().1 < target {
            match &mut pause {
                Some(pause) => {
                    runner.extend_to(target.min(runner.shape().1 + PAUSE_EVERY.div_ceil(thin)))?;
                    pause(&runner.processes, &runner.kept)?;
                }
                None => runner.extend_to(target)?,
            }
        }
        if schedule.draws.is_none() && schedule.thin.is_none() && target >= 2 * DRAWS {
            runner.halve();
            (target, thin) = (target / 2, thin * 2);
        }
        let next = target + DRAWS.max(target / DRAWS * DRAWS) / 2;
        let last = schedule.draws.is_some()
            || target * thin >= effort.cap
            || target >= MAX_DRAWS_AT_FIXED_THINNING
            || runner.check_size(next).is_err();
        if last || laggard.is_none_or(|parameter| runner.summary(parameter).converged()) {
            let draws = runner.draws()?;
            let summaries = draws.summaries();
            laggard = slowest_unconverged(&summaries);
            if last || (laggard.is_none() && runner.attachments_agree()) {
                return Ok(runner.finish(draws, summaries, warmup, thin));
            }
        }
        (runner.kept.target, runner.kept.thin) = (next, thin);
    }
}

fn slowest_unconverged(summaries: &[Summary]) -> Option<usize> {
    let unconverged = summaries
        .iter()
        .enumerate()
        .filter(|(_, summary)| !summary.converged());
    unconverged
        .max_by(|a, b| a.1.r_hat.total_cmp(&b.1.r_hat))
        .map(|(parameter, _)| parameter)
}

/// What one process's chains have kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Group<A> {
    traces: Vec<Trace<A>>,
    seconds: f64,
}

struct Runner<'a, P: Process> {
    processes: Vec<P>,
    kept: Kept<P::Attachment>,
    names: Vec<String>,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl<P: Process> Runner<'_, P> {
    fn traces(&self) -> impl Iterator<Item = &Trace<P::Attachment>> {
        self.kept.groups.iter().flat_map(|group| &group.traces)
    }

    /// Chains, and draws kept in each.
    fn shape(&self) -> (usize, usize) {
        (
            self.traces().count(),
            self.traces().next().map_or(0, Trace::len),
        )
    }

    fn check_size(&self, draws: usize) -> Result<(), Error> {
        let values = self
            .shape()
            .0
            .saturating_mul(draws)
            .saturating_mul(self.names.len());
        if values > MAX_VALUES {
            return Err(Error::TooLarge {
                values,
                limit: MAX_VALUES,
            });
        }
        Ok(())
    }

    fn warm_up(&mut self, sweeps: usize) -> Result<(), P::Error> {
        self.advance(Stage::Warmup, 0..sweeps, sweeps, |_, _, _| ())?;
        self.kept
            .groups
            .iter_mut()
            .for_each(|group| group.seconds = 0.0);
        Ok(())
    }

    fn extend_to(&mut self, draws: usize) -> Result<(), P::Error> {
        let Kept { target, thin, .. } = self.kept;
        self.advance(
            Stage::Sampling,
            self.shape().1 * thin..draws * thin,
            target * thin,
            |process, group, done| {
                if done.is_multiple_of(thin) {
                    for (chain, trace) in group.traces.iter_mut().enumerate() {
                        trace.push(
                            |row| process.record(chain, row),
                            || process.attachment(chain),
                        );
                    }
                }
            },
        )
    }

    /// Runs these of a stage's `planned` sweeps in every group, and calls `after` with the number done.
    fn advance(
        &mut self,
        stage: Stage,
        sweeps: std::ops::Range<usize>,
        planned: usize,
        after: impl Fn(&P, &mut Group<P::Attachment>, usize) + Sync,
    ) -> Result<(), P::Error> {
        let (chains, progress) = (self.shape().0, self.progress);
        let (done, total) = (AtomicUsize::new(sweeps.start * chains), planned * chains);
        let results: Vec<Result<(), P::Error>> =
            (self.processes.par_iter_mut().zip(&mut self.kept.groups))
                .map(|(process, group)| {
                    let clock = Instant::now();
                    for start in sweeps.clone().step_by(REPORT_EVERY) {
                        let end = sweeps.end.min(start + REPORT_EVERY);
                        for sweep in start..end {
                            process.step()?;
                            after(process, group, sweep + 1);
                        }
                        let work = (end - start) * group.traces.len();
                        progress(Progress {
                            stage,
                            done: done.fetch_add(work, Ordering::Relaxed) + work,
                            total,
                        });
                    }
                    group.seconds += clock.elapsed().as_secs_f64();
                    Ok(())
                })
                .collect();
        results.into_iter().collect()
    }

    fn halve(&mut self) {
        self.kept
            .groups
            .iter_mut()
            .flat_map(|group| &mut group.traces)
            .for_each(Trace::halve);
    }

    fn attachments_agree(&self) -> bool {
        let attachments: Vec<_> = self.traces().flat_map(Trace::attachments).collect();
        P::attachments_agree(&attachments, self.shape().0)
    }

    fn summary(&self, parameter: usize) -> Summary {
        let mut values = Array2::zeros(self.shape());
        for (value, row) in values.iter_mut().zip(self.traces().flat_map(Trace::rows)) {
            *value = row[parameter];
        }
        Summary::of(values.view())
    }

    fn draws(&self) -> Result<Draws, Error> {
        let (chains, draws) = self.shape();
        let mut values = Array3::zeros((self.names.len(), chains, draws));
        for (chain, trace) in self.traces().enumerate() {
            for (draw, row) in trace.rows().enumerate() {
                for (parameter, &value) in row.iter().enumerate() {
                    values[[parameter, chain, draw]] = value;
                }
            }
        }
        Draws::new(self.names.clone(), values).map_err(|error| Error::Failed(error.to_string()))
    }

    fn finish(
        self,
        draws: Draws,
        summaries: Vec<Summary>,
        warmup: usize,
        thin: usize,
    ) -> Run<P::Attachment> {
        let per_chain = draws.per_chain();
        let sampling_seconds = self.kept.groups.iter().map(|group| group.seconds).sum();
        let divergences = self.processes.iter().map(P::divergences).sum();
        let traces = self
            .kept
            .groups
            .into_iter()
            .flat_map(|group| group.traces)
            .enumerate();
        let attachments = traces
            .flat_map(|(chain, trace)| {
                trace
                    .into_attachments()
                    .map(move |(row, kept)| (chain * per_chain + row, kept))
            })
            .collect();
        Run {
            draws,
            summaries,
            attachments,
            warmup,
            thin,
            sampling_seconds,
            divergences,
        }
    }
}
