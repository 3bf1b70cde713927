//! How a study's time depends on threads, and its memory on the number of fits.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

/// Default fits, as in the paper.
const FULL: &str = "scenarios = ['bottleneck']\npriors = ['gmrf', 'hsmrf']\norders = [1, 2]";
/// Small fits, against which any memory kept for each would show the most.
const SMALL: &str = "scenarios = ['bottleneck']\npriors = ['gmrf', 'hsmrf']\norders = [1, 2]
    tips = [50]\nfit = { cells = 10, warmup = 100, draws = 100 }";

/// Needs two idle cores.
pub fn threads() -> Result<()> {
    let [one, two] = [run(FULL, 100, 1)?.seconds, run(FULL, 100, 2)?.seconds];
    println!(
        "100 fits: {one:.1} s on 1 thread, {two:.1} s on 2; {:.2} times the speed",
        one / two
    );
    ensure!(
        one / two >= 1.8,
        "2 threads should give 1.8 times the speed"
    );
    Ok(())
}

pub fn memory() -> Result<()> {
    let [few, many] = [
        run(SMALL, 1_000, 2)?.megabytes,
        run(SMALL, 10_000, 2)?.megabytes,
    ];
    println!(
        "Peak memory, collecting included: {few:.1} MB for 1,000 fits, {many:.1} MB for 10,000"
    );
    ensure!(many <= 1.2 * few, "memory should grow by at most 20%");
    Ok(())
}

struct Usage {
    seconds: f64,
    megabytes: f64,
}

fn run(design: &str, fits: usize, threads: usize) -> Result<Usage> {
    let folder = tempfile::tempdir()?;
    let design = format!("seed = 1\nreplicates = {}\n{design}", fits / 4);
    fs::write(folder.path().join("design.toml"), design)?;
    let mut command = Command::new(crate::workspace::binary()?);
    command.current_dir(&folder).stdout(Stdio::null());
    command.args([
        "study",
        "run",
        "design.toml",
        "--out",
        "out",
        "--threads",
        &threads.to_string(),
    ]);

    let start = Instant::now();
    let used = command.spawn()?.wait4()?;
    ensure!(used.status.success(), "the study failed");
    Ok(Usage {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / 1e6,
    })
}
