//! The subcommands. Each is a file with an `Args` struct, whose doc comment is its help text.

mod completions;

use anyhow::Result;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Completions(args) => args.run(),
        }
    }
}
