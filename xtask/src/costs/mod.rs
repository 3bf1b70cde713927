//! `cargo xtask costs`: time and memory, from tiny inputs to huge ones.

mod commands;
mod overhead;
mod scaling;

use anyhow::Result;

/// Time and memory of whole commands
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Every command and its library call, on a small and two large inputs
    Commands,
    /// How a sweep's time, and the memory, grow with tips, cells, trees and sites
    Scaling,
    /// What a default fit spends on diagnostics, figures and files
    Overhead,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Commands => commands::run(),
            Task::Scaling => scaling::run(),
            Task::Overhead => overhead::run(),
        }
    }
}
