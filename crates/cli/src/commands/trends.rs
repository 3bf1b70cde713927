//! `skyshoe trends`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use skyshoe::{GenerationTime, Period, Run, TrendOptions, Trends};

use crate::{Outcome, console};

/// Derive the peak, fold changes, growth rates, doubling times and R(t) from a run
#[derive(clap::Args)]
pub struct Args {
    /// A directory that `fit` wrote; tables and a figure are added, and its report is updated
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// Measure the change over this period: two ages, younger first, or two dates; may be repeated
    #[arg(long = "window", value_name = "A:B", allow_hyphen_values = true)]
    windows: Vec<Period>,
    /// The mean time from one infection to the next, in the tree's unit; gives R(t)
    #[arg(long, value_name = "G")]
    generation_time: Option<f64>,
    /// Its standard deviation [default: the mean, as in the SIR model]
    #[arg(long, value_name = "SD", requires = "generation_time")]
    generation_sd: Option<f64>,
    /// Measure growth over this many cells on each side of a time
    #[arg(long, value_name = "CELLS", default_value_t = TrendOptions::default().span)]
    span: NonZeroUsize,
    /// The least fold change between adjacent cells that counts as abrupt
    #[arg(long, value_name = "FOLD", default_value_t = TrendOptions::default().abrupt_fold)]
    abrupt: f64,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let generation = |mean| GenerationTime::new(mean, self.generation_sd.unwrap_or(mean));
        let options = TrendOptions {
            generation_time: self.generation_time.map(generation).transpose()?,
            windows: self.windows,
            span: self.span,
            abrupt_fold: self.abrupt,
        };
        let run = Run::open(&self.run)?;
        let trends = Trends::new(&run, &options)?;
        trends.save(&self.run)?;

        if !run.fit().converged() {
            console::notice("the run has not converged: do not rely on its trends");
        }
        console::print(trends.describe().join("\n"))?;
        console::print(format_args!(
            "See {}.",
            self.run.join("report.html").display()
        ))?;
        Ok(Outcome::Success)
    }
}
