//! The `skyshoe` command: arguments, files and progress around the `skyshoe` library.

mod commands;
mod console;
mod options;
mod progress;
mod threads;

use std::process::ExitCode;

use clap::Parser;

/// Effective population size through time, with Gaussian and horseshoe Markov random field priors
#[derive(Parser)]
#[command(name = "skyshoe", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    threads: threads::Threads,
}

const EXIT_CODES: &str = "Exit codes: 0 success; 1 bad input or a failed write; 2 bad usage; \
                          3 finished, with all files written, but not converged";

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success,
    /// Every file was written, but the results should not be trusted yet.
    NotConverged,
}

fn main() -> ExitCode {
    // On bad usage clap itself exits, with code 2.
    let cli = Cli::parse();
    match cli.threads.start().and_then(|()| cli.command.run()) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::NotConverged) => ExitCode::from(3),
        Err(error) => {
            console::status(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
