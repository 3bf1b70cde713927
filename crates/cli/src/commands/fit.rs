//! `skyshoe fit`.

use std::path::PathBuf;

use anyhow::Result;
use skyshoe::inference::{Model, Settings};
use skyshoe::{Config, Dataset, Existing, Run};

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
    #[command(flatten)]
    options: FitOptions,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let existing = if self.force {
            Existing::Replace
        } else {
            Existing::Refuse
        };
        let config = self.options.into_config()?;
        Run::check_destination(&self.out, existing)?;
        let dataset = read(&self.inputs, &config)?;
        let run = fit(&dataset, config.settings_for(&dataset)?)?;
        run.save_with(&self.out, existing)?;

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
    let bar = Bar::new();
    let run = Run::new(
        &Model::new(settings)?.with_progress(bar.observer()),
        dataset,
    )?;
    drop(bar);
    run.fit().notices().iter().for_each(console::notice);
    Ok(run)
}
