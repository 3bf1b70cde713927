//! How a study's time depends on threads, and its memory on the number of fits.

use anyhow::{Result, ensure};

use crate::scratch::{Scratch, Usage};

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

fn run(design: &str, fits: usize, threads: usize) -> Result<Usage> {
    let scratch = Scratch::new()?;
    scratch.write(
        "design.toml",
        &format!("seed = 1\nreplicates = {}\n{design}", fits / 4),
    )?;
    scratch.run(&format!(
        "study run design.toml --out out --threads {threads}"
    ))
}
