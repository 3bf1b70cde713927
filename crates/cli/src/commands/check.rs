//! `skyshoe check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use skyshoe::{Assessment, CheckOptions, Period, Run};

use crate::{Outcome, console};

/// Test a run against data simulated from it, overall and in periods of your choice
#[derive(clap::Args)]
pub struct Args {
    /// A directory that `fit` wrote; checks.tsv and checks.svg are added to it
    #[arg(value_name = "DIR")]
    run: PathBuf,
    #[command(flatten)]
    replicates: Replicates,
}

/// The options of every subcommand that checks saved runs.
#[derive(clap::Args)]
pub struct Replicates {
    #[command(flatten)]
    windows: Windows,
    /// Posterior draws to use, each giving one replicate
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().draws)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(2..))]
    draws: usize,
    /// The seed of the replicates [default: the run's]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

#[derive(clap::Args)]
pub struct Windows {
    /// Also check this period: two ages, younger first, or two dates; may be repeated
    #[arg(long = "window", value_name = "A:B", allow_hyphen_values = true)]
    pub periods: Vec<Period>,
}

impl From<Replicates> for CheckOptions {
    fn from(options: Replicates) -> Self {
        Self {
            windows: options.windows.periods,
            draws: options.draws,
            seed: options.seed,
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let run = Run::open(&self.run)?;
        let assessment = Assessment::new(&run, &self.replicates.into())?;
        assessment.save(&self.run)?;

        assessment.notices().iter().for_each(console::notice);
        if !run.fit().converged() {
            console::notice("the run has not converged: do not rely on its checks");
        }
        console::print(format_args!(
            "{}\n\np is the share of replicates at or above the observed value. Near 0 or 1, the model fails.",
            assessment.table()
        ))?;
        run.describe_scan().map(console::print).transpose()?;
        console::print(format_args!(
            "See {}.",
            self.run.join("checks.svg").display()
        ))?;
        Ok(Outcome::Success)
    }
}
