//! Huge inputs. Each is written by a child process, so that the peak memory here is that of
//! reading and fitting alone.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cpu_time::ProcessTime;
use skyshoe::genealogy::{Constant, Tree, simulate_tree};
use skyshoe::inference::{Model, Settings};
use skyshoe::io::{self, Options, TreesAre};
use skyshoe::stats::Seed;
use skyshoe::{Dataset, Run};

const TIPS: usize = 1_000_000;
const SET_BYTES: usize = 1 << 30;
const MAX_MEGABYTES: f64 = 500.0;

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// A million tips, each joining all the younger ones
    Ladder,
    /// A million tips, joined level by level
    Balanced,
    /// A 1 GiB file of trees with 1,000 tips each
    Set,
}

#[derive(clap::Args)]
pub struct Args {
    case: Case,
    /// Only write the input, to this file
    #[arg(long)]
    write: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if let Some(path) = self.write {
            return self.case.write(&path);
        }
        let scratch = tempfile::tempdir()?;
        let path = scratch.path().join("input");
        let mut writer = Command::new(std::env::current_exe()?);
        writer
            .args(std::env::args_os().skip(1))
            .arg("--write")
            .arg(&path);
        ensure!(writer.status()?.success(), "the input could not be written");

        let start = ProcessTime::now();
        let report = |stage: &str| -> Result<f64> {
            let (seconds, peak) = (start.elapsed().as_secs_f64(), peak_megabytes()?);
            println!("{stage} after {seconds:.2} CPU s, peak {peak:.0} MB");
            Ok(peak)
        };
        let options = Options {
            trees_are: Some(TreesAre::Posterior),
            ..Options::default()
        };
        let input = Dataset::read(&[&path], &options)?;
        report(&format!(
            "{} MB read",
            fs::metadata(&path)?.len() / 1_000_000
        ))?;
        let settings = Settings {
            seed: Some(1),
            ..Settings::default()
        };
        let run = Run::new(&Model::new(settings)?, &input)?;
        let converged = run.fit().converged();
        drop((run, input));
        let peak = report(&format!("fitted (converged: {converged}) and dropped"))?;
        ensure!(peak < MAX_MEGABYTES, "over {MAX_MEGABYTES} MB");
        Ok(())
    }
}

impl Case {
    fn write(self, path: &Path) -> Result<()> {
        let inner = |parent: usize| (parent < 2 * TIPS - 1).then_some(parent);
        match self {
            // Tips come first, and inner nodes follow from the youngest to the root.
            Self::Ladder => write_shaped(path, |node| match node {
                ..TIPS => Some(TIPS + node.saturating_sub(1)),
                _ => inner(node + 1),
            }),
            Self::Balanced => write_shaped(path, |node| inner(TIPS + node / 2)),
            Self::Set => {
                let mut newick = Vec::new();
                io::write_newick(&random_tree(1000)?, &mut newick)?;
                let mut file = BufWriter::new(File::create(path)?);
                file.write_all(b"#NEXUS\nBegin trees;\n")?;
                for state in 0..SET_BYTES.div_ceil(newick.len()) {
                    write!(file, "tree STATE_{state} = [&R] ")?;
                    file.write_all(&newick)?;
                }
                file.write_all(b"End;\n")?;
                Ok(file.flush()?)
            }
        }
    }
}

/// A tree of the given shape, with dated labels and the times of a simulated genealogy.
fn write_shaped(path: &Path, parent: impl Fn(usize) -> Option<usize>) -> Result<()> {
    let events = random_tree(TIPS)?.events()?;
    let mut ages = [events.samples(), events.coalescences()].concat();
    let name = |(tip, age): (usize, &f64)| format!("sample{tip}|{:.6}", 2020.0 - age);
    let mut labels: Vec<String> = events.samples().iter().enumerate().map(name).collect();
    labels.resize(ages.len(), String::new());
    let parents: Vec<Option<usize>> = (0..ages.len()).map(parent).collect();
    // A node must be older than the tips that this shape puts below it.
    for node in 0..ages.len() {
        if let Some(parent) = parents[node].filter(|&parent| ages[parent] <= ages[node]) {
            ages[parent] = ages[node] + 0.01;
        }
    }
    write_tree(&Tree::new(parents, ages, labels)?, path)
}

/// A coalescent tree of tips sampled evenly over ten time units.
pub(super) fn random_tree(tips: usize) -> Result<Tree> {
    let samples: Vec<f64> = (0..tips)
        .map(|tip| 10.0 * tip as f64 / tips as f64)
        .collect();
    let demography = Constant::new(tips as f64 / 100.0)?;
    Ok(simulate_tree(
        &samples,
        &demography,
        &mut Seed::new(1).rng(),
    )?)
}

pub(super) fn write_tree(tree: &Tree, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    io::write_newick(tree, &mut file)?;
    Ok(file.flush()?)
}

fn peak_megabytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes: f64 = peak
        .context("no peak memory")?
        .trim_end_matches("kB")
        .trim()
        .parse()?;
    Ok(kibibytes * 1024.0 / 1e6)
}
