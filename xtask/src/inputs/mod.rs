//! `cargo xtask inputs`: the readers on real files, against other readers, and at their limits.

mod real;
mod scale;
mod speed;

use anyhow::Result;

pub use real::validate;

/// Check and time the readers
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Compare each real tree file with its recorded values
    Real,
    /// Fit each real time tree under defaults
    Fits {
        /// Only the files whose names contain this
        #[arg(default_value = "")]
        only: String,
    },
    /// Time reading against DendroPy and ape
    Speed,
    /// Read and fit a huge input, and report the peak memory (Linux)
    Scale(scale::Args),
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Real => real::validate(),
            Task::Fits { only } => real::fits(&only),
            Task::Speed => speed::run(),
            Task::Scale(args) => args.run(),
        }
    }
}
