//! Evidence for the simulator and for simulation studies.

mod cluster;
mod distributions;
mod published;
mod rejoinder;
mod scaling;

use std::path::PathBuf;

use anyhow::{Context, Result};
use skyshoe::scenarios::{Group, Results, Shard, Study};
use skyshoe::simulation;

/// Check the simulator, reproduce the published studies, and try the study runner
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Simulated times and topologies against theory
    Theory,
    /// Simulated trees against msprime's
    Msprime,
    /// The paper's tables, beside ours
    Published(Output),
    /// The rejoinder's claims, and its Figure 3 in docs/figures
    Rejoinder(Output),
    /// The discussion's shift test, beside ours
    Shift(Output),
    /// The sbatch script, as a job array on a one-node Slurm on loopback
    Slurm,
    /// Peak memory for 1,000 and 10,000 fits
    Memory,
    /// Speed on 1 and 2 threads; needs an idle machine
    Threads,
}

#[derive(clap::Args)]
struct Output {
    /// Keep the study in this directory, or go on with the one that is there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Theory => distributions::theory(200),
            Task::Msprime => distributions::msprime(),
            Task::Published(output) => output.with_study("faulkner2020", published::paper),
            Task::Rejoinder(output) => output.with_study("rejoinder", rejoinder::claims),
            Task::Shift(output) => output.with_study("shift-test", published::shift),
            Task::Slurm => cluster::run(),
            Task::Memory => scaling::memory(),
            Task::Threads => scaling::threads(),
        }
    }
}

/// The part of `cargo xtask validate`.
pub fn validate() -> Result<()> {
    distributions::theory(20)
}

impl Output {
    /// Runs and collects one of the shipped designs, then judges it.
    fn with_study(&self, name: &str, judge: fn(&Results, &[Group]) -> Result<()>) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let directory = self.out.as_deref().unwrap_or(scratch.path());
        let study = Study::read(&crate::workspace::root().join(format!("examples/{name}.toml")))?;
        let progress = study.run(directory, Shard::ALL, |_| ())?;
        println!(
            "{} fits: {} unconverged, {} failed\n",
            progress.fits, progress.unconverged, progress.failed
        );
        let results = Results::open(directory)?;
        judge(&results, &simulation::collect(&results)?)
    }
}

fn group<'a>(groups: &'a [Group], scenario: &str) -> Result<&'a Group> {
    let group = groups.iter().find(|group| group.scenario == scenario);
    group.with_context(|| format!("the design has no scenario {scenario}"))
}
