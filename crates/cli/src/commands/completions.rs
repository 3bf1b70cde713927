//! `skyshoe completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Outcome, console};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        // Through a buffer, because the generator panics on a failed write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "skyshoe", &mut script);
        console::print(String::from_utf8(script)?.trim_end())?;
        Ok(Outcome::Success)
    }
}
