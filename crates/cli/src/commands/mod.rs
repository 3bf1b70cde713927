//! The subcommands. Each has a file with an `Args` struct, whose doc comment is its help text.

mod check;
mod compare;
mod completions;
mod fit;
mod fit_all;
mod inspect;
mod inspect_alignment;
mod plot;
mod simulate;
mod study;
mod trends;

use anyhow::Result;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Inspect(Box<inspect::Args>),
    Fit(fit::Args),
    Check(check::Args),
    Compare(compare::Args),
    FitAll(fit_all::Args),
    Trends(trends::Args),
    Plot(plot::Args),
    Simulate(simulate::Args),
    Study(study::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Inspect(args) => args.run(),
            Self::Fit(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::FitAll(args) => args.run(),
            Self::Trends(args) => args.run(),
            Self::Plot(args) => args.run(),
            Self::Simulate(args) => args.run(),
            Self::Study(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
