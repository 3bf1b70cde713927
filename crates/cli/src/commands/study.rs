//! `skyshoe study`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use skyshoe::scenarios::{Progress, Results, Shard, SlurmJob, Study};
use skyshoe::simulation;

use crate::{Outcome, console};

/// Run a simulation study, on this machine or as a Slurm job array
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run the fits that DIR does not hold yet, then collect them (unless this is one shard)
    ///
    /// Failed and unconverged fits are results: they are counted, and do not change the exit code.
    Run {
        #[command(flatten)]
        design: Design,
        /// The study's directory
        #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
        out: Option<PathBuf>,
        /// Run only part I of N, counting from 1
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        /// Count the fits and time one replicate of each; write nothing
        #[arg(long, conflicts_with = "shard")]
        dry_run: bool,
    },
    /// List what is missing
    Status {
        /// The study's directory
        dir: PathBuf,
    },
    /// Write results.tsv, means, paired differences, figures and a report
    Collect {
        /// The study's directory
        dir: PathBuf,
        /// Collect the finished fits even if others are missing
        #[arg(long)]
        partial: bool,
    },
    /// Record the design in DIR, and print a script for sbatch
    Slurm {
        #[command(flatten)]
        design: Design,
        /// The study's directory, which every node must see
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Tasks in the job array
        #[arg(long, value_name = "N")]
        shards: usize,
    },
}

#[derive(clap::Args)]
struct Design {
    /// The design
    #[arg(value_name = "DESIGN.toml")]
    path: PathBuf,
    /// Data sets for each scenario [default: the design's]
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    /// Accept a design that has gained replicates, scenarios or methods, keeping the finished fits
    #[arg(long)]
    extend: bool,
}

impl Design {
    fn read(&self) -> Result<Study> {
        let study = Study::read(&self.path)?;
        Ok(match self.replicates {
            Some(replicates) => study.with_replicates(replicates)?,
            None => study,
        })
    }

    fn record(&self, study: &Study, directory: &Path) -> Result<()> {
        let record = if self.extend {
            Study::extend
        } else {
            Study::prepare
        };
        Ok(record(study, directory)?)
    }
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        match self.action {
            Action::Run {
                design,
                out: Some(out),
                shard,
                dry_run: false,
            } => run(&design, &out, shard),
            Action::Run { design, .. } => dry_run(&design.read()?),
            Action::Status { dir } => status(&Results::open(&dir)?),
            Action::Collect { dir, partial } => collect(&dir, partial),
            Action::Slurm {
                design,
                out,
                shards,
            } => slurm(&design, &out, shards),
        }?;
        Ok(Outcome::Success)
    }
}

fn run(design: &Design, directory: &Path, shard: Option<Shard>) -> Result<()> {
    let study = design.read()?;
    design.record(&study, directory)?;
    let style =
        ProgressStyle::with_template("[{bar:30}] {human_pos}/{human_len} fits, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
    let progress = study.run(directory, shard.unwrap_or(Shard::ALL), |progress| {
        if bar.length().is_none() {
            if progress.finished > 0 {
                console::notice(format_args!("skipping {} finished fits", progress.finished));
            }
            bar.set_length(progress.fits as u64);
            bar.set_position(progress.finished as u64);
            bar.reset_eta();
        }
        bar.set_position(progress.finished as u64);
    });
    bar.finish_and_clear();
    match (progress?, shard) {
        (progress, Some(shard)) => {
            console::print(format_args!("Shard {shard}: {}", tally(progress)))
        }
        (_, None) => collect(directory, false),
    }
}

fn dry_run(study: &Study) -> Result<()> {
    console::print(format_args!(
        "{} fits to {} data sets.",
        study.fits(),
        study.data_sets()
    ))?;
    let cost = study.cost()?;
    let threads = rayon::current_num_threads();
    let time =
        |threads: usize| HumanDuration(Duration::from_secs_f64(cost.seconds / threads as f64));
    console::print(format_args!(
        "Trial of one replicate: {}",
        tally(cost.trial)
    ))?;
    console::print(format_args!(
        "Estimated cost: {} of CPU time, or {} here (--threads {threads}).",
        time(1),
        time(threads)
    ))
}

fn status(results: &Results) -> Result<()> {
    console::print(tally(results.progress()))?;
    for missing in results.missing() {
        console::print(format_args!(
            "Missing from {} ({} tips): replicates {}",
            missing.scenario,
            missing.tips,
            ranges(&missing.replicates)
        ))?;
    }
    for (count, shards) in results.missing_shards() {
        if count > 1 && !shards.is_empty() {
            console::print(format_args!(
                "Unfinished shards of {count}: --array={}",
                ranges(&shards)
            ))?;
        }
    }
    Ok(())
}

fn collect(directory: &Path, partial: bool) -> Result<()> {
    let results = Results::open(directory)?;
    let progress = results.progress();
    ensure!(
        partial || progress.finished == progress.fits,
        "{} of the {} fits in {} are missing: `skyshoe study status` lists them, and --partial collects the rest",
        progress.fits - progress.finished,
        progress.fits,
        directory.display()
    );
    let groups = simulation::collect(&results)?;
    console::print(simulation::overview(&groups))?;
    console::print(format_args!("\n{}", tally(progress)))?;
    console::print(format_args!(
        "Wrote results.tsv and report.html in {}",
        directory.display()
    ))
}

fn slurm(design: &Design, directory: &Path, shards: usize) -> Result<()> {
    let study = design.read()?;
    let script = study.slurm_script(&SlurmJob {
        program: &std::env::current_exe().context("cannot find the skyshoe executable")?,
        design: &design.path,
        directory,
        shards,
    })?;
    design.record(&study, directory)?;
    console::print(script)
}

fn tally(progress: Progress) -> String {
    let Progress {
        fits,
        finished,
        unconverged,
        failed,
    } = progress;
    format!(
        "{finished} of {fits} fits finished; {unconverged} did not converge and {failed} failed."
    )
}

/// Increasing numbers as Slurm writes them: `1-3,7`.
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
