//! Sampling a field whose data never change.

use skyshoe_stats::Seed;

use crate::{
    Chains, Error, FieldSampler, Likelihood, Process, Progress, Run, Schedule, Target, run,
};

/// Samples the posterior of a field. The draws have the columns of [`Target::names`].
pub fn sample(
    sampler: &dyn FieldSampler,
    target: Target<'_>,
    schedule: &Schedule,
    seed: Seed,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Run, Error> {
    schedule.check()?;
    let effort = sampler.effort(target.prior());
    let seeds: Vec<Seed> = (0..schedule.chains as u64)
        .map(|chain| seed.index(chain))
        .collect();
    let start = |seeds: &[Seed]| {
        let chains = target.start(sampler, seeds, schedule.warmup(effort))?;
        Ok(Fixed {
            chains,
            count: seeds.len(),
            likelihood: target.likelihood,
        })
    };
    let processes = seeds
        .chunks(sampler.width().max(1))
        .map(start)
        .collect::<Result<_, Error>>()?;
    run(processes, target.names(), schedule, effort, progress)
}

/// The columns that every model's draws begin with.
///
/// ```
/// let names = skyshoe_samplers::field_names(2);
/// assert_eq!(names, ["log_ne_1", "log_ne_2", "global_scale", "log_likelihood"]);
/// ```
pub fn field_names(cells: usize) -> Vec<String> {
    let log_ne = (1..=cells).map(|cell| format!("log_ne_{cell}"));
    log_ne
        .chain(["global_scale".to_owned(), "log_likelihood".to_owned()])
        .collect()
}

/// Writes the columns of [`Target::names`] at the start of `row`, and returns the rest of it.
pub fn record_field<'a>(
    chains: &dyn Chains,
    chain: usize,
    likelihood: &Likelihood,
    row: &'a mut [f64],
) -> &'a mut [f64] {
    let (log_ne, rest) = row.split_at_mut(likelihood.cells());
    rest[0] = chains.read(chain, log_ne);
    rest[1] = likelihood.log_density(log_ne);
    let extensions = chains.read_extensions(chain);
    let (added, rest) = rest[2..].split_at_mut(extensions.len());
    added.copy_from_slice(&extensions);
    rest
}

struct Fixed<'a> {
    chains: Box<dyn Chains>,
    count: usize,
    likelihood: &'a Likelihood,
}

impl Process for Fixed<'_> {
    type Attachment = ();
    type Error = Error;

    fn chains(&self) -> usize {
        self.count
    }

    fn step(&mut self) -> Result<(), Error> {
        self.chains.sweep()
    }

    fn record(&self, chain: usize, row: &mut [f64]) {
        record_field(&*self.chains, chain, self.likelihood, row);
    }

    fn attachment(&self, _chain: usize) {}

    fn divergences(&self) -> usize {
        self.chains.divergences()
    }
}
