//! The `--threads` option, which every subcommand takes.

use std::num::NonZeroU16;

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use; results do not depend on it [default: all available]
    #[arg(long, value_name = "N", global = true, display_order = 900)]
    threads: Option<NonZeroU16>,
}

impl Threads {
    /// Sizes rayon's global pool, on which the library does all its parallel work.
    pub fn start(&self) -> Result<()> {
        let Some(threads) = self.threads else {
            return Ok(());
        };
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get().into())
            .build_global()
            .with_context(|| format!("cannot start {threads} threads"))
    }
}
