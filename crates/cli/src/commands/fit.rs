//! `skyshoe fit`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skyshoe::inference::Settings;
use skyshoe::{Config, Dataset, Destination, Earlier, Run};

use crate::options::FitOptions;
use crate::progress::Bar;
use crate::{Outcome, console};

/// Estimate effective population size through time
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    options: FitOptions,
}

/// What a fit reads, and where it writes.
#[derive(clap::Args)]
pub struct Files {
    /// A dated tree, a set of trees, an event table or an alignment; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The directory to write to
    #[arg(long, short, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace an earlier run in DIR, once the new one is complete
    #[arg(long)]
    force: bool,
    /// Continue an interrupted run in DIR from its checkpoint, or start it if it has none
    #[arg(long, conflicts_with = "force")]
    resume: bool,
}

impl Files {
    pub fn destination(&self, directory: &Path) -> Result<Destination> {
        let earlier = match (self.force, self.resume) {
            (true, _) => Earlier::Replace,
            (_, true) => Earlier::Resume,
            _ => Earlier::Refuse,
        };
        Ok(Destination::new(directory, earlier)?)
    }

    /// Reads the input and shows its notices, so that a wrong reading can be stopped before a long fit.
    pub fn read(&self, config: &Config) -> Result<Dataset> {
        let dataset = config.read_dataset(&self.inputs)?;
        let notices = &dataset.provenance().notices;
        notices.iter().for_each(console::notice);
        Ok(dataset)
    }
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let config = self.options.into_config()?;
        let destination = self.files.destination(&self.files.out)?;
        let dataset = self.files.read(&config)?;
        let run = fit(&destination, &dataset, config.settings_for(&dataset)?)?;

        console::print(run.describe().join("\n"))?;
        let report = self.files.out.join("report.html");
        console::print(format_args!(
            "Seed {}. See {}.",
            run.fit().seed(),
            report.display()
        ))?;
        Ok(outcome(&[run]))
    }
}

/// Fits and saves a run under a progress bar, and shows the fit's notices.
pub fn fit(destination: &Destination, dataset: &Dataset, settings: Settings) -> Result<Run> {
    let bar = Bar::new();
    let run = destination.fit(settings, dataset, |model| {
        model.with_progress(bar.observer())
    })?;
    drop(bar);
    run.fit().notices().iter().for_each(console::notice);
    Ok(run)
}

pub fn outcome(runs: &[Run]) -> Outcome {
    match runs.iter().all(|run| run.fit().converged()) {
        true => Outcome::Success,
        false => Outcome::NotConverged,
    }
}
