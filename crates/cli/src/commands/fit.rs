//! `skyshoe fit`.

use std::path::PathBuf;

use anyhow::Result;
use skyshoe::inference::{Model, Settings};
use skyshoe::{Config, Dataset, Destination, Earlier, Run};

use crate::options::FitOptions;
use crate::progress::Bar;
use crate::{Outcome, console};

/// Estimate effective population size through time
#[derive(clap::Args)]
pub struct Args {
    /// A dated tree, a set of trees, an event table or an alignment; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The directory to write the run to
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier run in DIR, once the new one is complete
    #[arg(long)]
    force: bool,
    /// Continue an interrupted run in DIR from its checkpoint, or start it if it has none
    #[arg(long, conflicts_with = "force")]
    resume: bool,
    #[command(flatten)]
    options: FitOptions,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let earlier = match (self.force, self.resume) {
            (true, _) => Earlier::Replace,
            (_, true) => Earlier::Resume,
            _ => Earlier::Refuse,
        };
        let config = self.options.into_config()?;
        let destination = Destination::new(&self.out, earlier)?;
        let dataset = read(&self.inputs, &config)?;
        let settings = config.settings_for(&dataset)?;
        let run = with_bar(|bar| {
            destination.fit(settings, &dataset, |model| {
                model.with_progress(bar.observer())
            })
        })?;

        console::print(run.describe().join("\n"))?;
        let report = self.out.join("report.html");
        console::print(format_args!(
            "Seed {}. See {}.",
            run.fit().seed(),
            report.display()
        ))?;
        Ok(if run.fit().converged() {
            Outcome::Success
        } else {
            Outcome::NotConverged
        })
    }
}

/// Reads the input and shows its notices, so that a wrong reading can be stopped before a long fit.
pub fn read(inputs: &[PathBuf], config: &Config) -> Result<Dataset> {
    let dataset = Dataset::read(inputs, &config.input)?;
    dataset
        .provenance()
        .notices
        .iter()
        .for_each(console::notice);
    Ok(dataset)
}

/// Fits a model under a progress bar, and shows the fit's notices.
pub fn fit(dataset: &Dataset, settings: Settings) -> Result<Run> {
    with_bar(|bar| {
        Run::new(
            &Model::new(settings)?.with_progress(bar.observer()),
            dataset,
        )
    })
}

fn with_bar(fit: impl FnOnce(&Bar) -> Result<Run, skyshoe::Error>) -> Result<Run> {
    let run = fit(&Bar::new())?;
    run.fit().notices().iter().for_each(console::notice);
    Ok(run)
}
