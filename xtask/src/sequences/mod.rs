//! Validation, benchmarks and figures of inference from alignments.

mod beast;
mod calibration;
mod inputs;
mod paper;

use std::path::PathBuf;

use anyhow::{Context, Result};
use ndarray::ArrayView2;
use skyshoe::inference::Settings;
use skyshoe::stats::Draws;
use skyshoe::{Config, Dataset};

use crate::workspace::{root, shared};

/// Inference from alignments
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Read every real alignment, and measure the HCV one
    Inputs,
    Calibration(calibration::Args),
    Beast(beast::Args),
    Paper(paper::Args),
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Inputs => inputs::run(),
            Task::Calibration(args) => args.run(),
            Task::Beast(args) => args.run(),
            Task::Paper(args) => args.run(),
        }
    }
}

pub fn validate() -> Result<()> {
    inputs::run()?;
    calibration::validate()?;
    beast::validate()
}

/// The real alignments that are fitted.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
enum Case {
    Hcv,
    Bison,
    H3n2,
}

impl Case {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn alignment(self) -> PathBuf {
        shared().join("data").join(match self {
            Self::Hcv => "faulkner/hcv2.nex",
            Self::Bison => "faulkner/bison_2013.nexus",
            Self::H3n2 => "taming-the-beast/h3n2_heterochronous.nexus",
        })
    }

    /// The settings file whose name is the case's, and then `suffix`.
    fn config(self, suffix: &str) -> Result<Config> {
        let folder = if self == Self::H3n2 {
            "xtask/oracles"
        } else {
            "examples"
        };
        Ok(Config::read(
            root()
                .join(folder)
                .join(format!("{}{suffix}.toml", self.name())),
        )?)
    }

    /// The data, and that file's settings with a seed of 1.
    fn load(self, suffix: &str) -> Result<(Dataset, Settings)> {
        let config = self.config(suffix)?;
        let dataset = Dataset::read(&[self.alignment()], &config.input)?;
        let settings = Settings {
            seed: Some(1),
            ..config.settings_for(&dataset)?
        };
        Ok((dataset, settings))
    }
}

/// Where long runs are kept, so that a task that is run again need not repeat them.
fn kept(name: &str) -> PathBuf {
    root().join("target/sequences").join(name)
}

fn column<'a>(draws: &'a Draws, name: &str) -> Result<ArrayView2<'a, f64>> {
    Ok(draws.parameter(
        draws
            .position(name)
            .with_context(|| format!("no column {name}"))?,
    ))
}
