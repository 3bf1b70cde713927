//! The cost of ten times the input.

use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result, ensure};
use skyshoe::io::write_newick;
use skyshoe::report::significant;
use skyshoe::scenarios::Scenario;
use skyshoe::stats::Seed;

use crate::polytomies::collapse;
use crate::scratch::Scratch;

/// The most that ten times the input may multiply a sweep's time, or the memory.
const LIMIT: f64 = 13.0;

/// Writes an input of some size, and gives the arguments that fit it.
type Prepare = fn(&Scratch, usize) -> Result<String>;

/// What grows, its sizes, and how to make them.
const SERIES: [(&str, &[usize], Prepare); 7] = [
    (
        "Tips of a resolved tree",
        &[100, 1000, 10_000, 100_000, 1_000_000],
        resolved,
    ),
    ("Cells", &[5, 50, 500, 5000], cells),
    ("Posterior trees", &[1, 10, 100, 1000, 10_000], trees),
    ("Sequences of 400 sites", &[20, 200, 2000], |at, tips| {
        sequences(at, tips, 400, 0.5)
    }),
    ("Sites, divergent", &[300, 3000, 30_000], |at, sites| {
        sequences(at, 50, sites, 0.05)
    }),
    (
        "Sites, near-identical",
        &[300, 3000, 30_000],
        |at, sites| {
            at.write("sampled.toml", "ancestors = 'sampled'")?;
            Ok(sequences(at, 50, sites, 0.002)? + " --config sampled.toml")
        },
    ),
    // Last, as it raises this process's own memory, under which no later measure could fall.
    (
        "Tips, 60% of branches collapsed",
        &[200, 2000, 20_000],
        collapsed,
    ),
];

const SIMULATE: &str = "simulate linear-constant --out data --seed 2027";

fn resolved(scratch: &Scratch, tips: usize) -> Result<String> {
    scratch.run(&format!("{SIMULATE} --tips {tips}"))?;
    Ok("data/tree.nwk --draws 2000".into())
}

fn collapsed(scratch: &Scratch, tips: usize) -> Result<String> {
    let scenario = Scenario::named("linear-constant")?.with_tips(tips)?;
    let tree = collapse(&scenario.simulate_tree(Seed::new(2027))?, 0.6, Seed::new(1))?;
    write_newick(&tree, &mut File::create(scratch.path("tree.nwk"))?)?;
    Ok("tree.nwk --warmup 20 --thin 1 --draws 100".into())
}

fn cells(scratch: &Scratch, cells: usize) -> Result<String> {
    Ok(resolved(scratch, 3000)? + &format!(" --cells {cells}"))
}

fn trees(scratch: &Scratch, trees: usize) -> Result<String> {
    resolved(scratch, 100)?;
    let tree = fs::read_to_string(scratch.path("data/tree.nwk"))?;
    let mut set = File::create(scratch.path("set.nwk"))?;
    (0..trees).try_for_each(|_| set.write_all(tree.as_bytes()))?;
    let brief = "--cells 20 --warmup 100 --thin 4 --draws 100";
    Ok(format!(
        "set.nwk --trees-are posterior --burnin 0 --max-trees {trees} {brief}"
    ))
}

fn sequences(scratch: &Scratch, tips: usize, sites: usize, clock_rate: f64) -> Result<String> {
    scratch.run(&format!(
        "{SIMULATE} --tips {tips} --sites {sites} --clock-rate {clock_rate}"
    ))?;
    Ok("data/alignment.fasta --dates data/ages.tsv --chains 1 --warmup 0 --draws 50".into())
}

pub fn run() -> Result<()> {
    println!("| What grows | Size | Sweep, µs | × | Memory, MB | × |\n|---|--:|--:|--:|--:|--:|");
    let mut worst: f64 = 0.0;
    for (name, sizes, prepare) in SERIES {
        let mut before: Option<[f64; 2]> = None;
        for &size in sizes {
            let scratch = Scratch::new()?;
            let input = prepare(&scratch, size)?;
            let usage = scratch.run(&format!("fit {input} --out run --seed 1 --threads 1"))?;
            let costs = [1e6 * seconds_per_sweep(&scratch)?, usage.megabytes];
            print!("| {} | {size} |", if before.is_none() { name } else { "" });
            for (index, cost) in costs.into_iter().enumerate() {
                let growth = before.map(|before| cost / before[index]);
                worst = worst.max(growth.unwrap_or(0.0));
                let growth = growth.map(|growth| format!("{growth:.1}"));
                print!(" {} | {} |", significant(cost), growth.unwrap_or_default());
            }
            println!();
            before = Some(costs);
        }
    }
    ensure!(
        worst <= LIMIT,
        "ten times the input cost {worst:.1} times as much"
    );
    Ok(())
}

/// Of one chain.
fn seconds_per_sweep(scratch: &Scratch) -> Result<f64> {
    let summary: serde_json::Value =
        serde_json::from_slice(&fs::read(scratch.path("run/summary.json"))?)?;
    let number = |key: &str| summary[key].as_f64().with_context(|| format!("no {key}"));
    Ok(number("sampling_seconds")?
        / (number("chains")? * number("draws_per_chain")? * number("thin")?))
}
