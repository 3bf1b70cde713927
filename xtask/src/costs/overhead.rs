//! What a default fit spends on everything but sampling, against the cost of its sweeps.

use std::hint::black_box;

use anyhow::Result;
use cpu_time::ProcessTime;
use skyshoe::inference::{Model, Settings};
use skyshoe::io::{self, Source};
use skyshoe::report::Table;
use skyshoe::{Dataset, Run};

const TREE: &str = include_str!("../../../examples/simulated.nwk");
const SWEEPS: usize = 10_000;
const REPEATS: usize = 9;

/// Prints the CPU time of diagnostics, figures and files, and that of 10,000 sweeps of HSMRF-1.
pub fn run() -> Result<()> {
    let input = io::inspect(
        vec![Source::from_bytes("example", TREE)],
        &Default::default(),
    )?;
    let dataset = Dataset::try_from(input.verdict?)?;
    let fit = |draws, thin| {
        let settings = Settings {
            draws: Some(draws),
            thin,
            seed: Some(1),
            ..Settings::default()
        };
        Ok::<_, anyhow::Error>(Run::new(&Model::new(settings)?, &dataset)?)
    };

    let mut least = [f64::INFINITY; 5];
    for _ in 0..REPEATS {
        // A new run each time, as a run keeps its scan.
        let (run, directory) = (fit(1000, None)?, tempfile::tempdir()?);
        let times = [
            milliseconds(|| Ok(run.fit().draws().summaries()))?,
            milliseconds(|| Ok(run.describe()))?,
            milliseconds(|| Ok(run.save(&directory)?))?,
            milliseconds(|| fit(1, Some(1 + SWEEPS)))?,
            milliseconds(|| fit(1, Some(1)))?,
        ];
        least = std::array::from_fn(|index| least[index].min(times[index]));
    }

    let [diagnostics, scan, files, long_fit, short_fit] = least;
    let (overhead, sweeps) = (diagnostics + scan + files, long_fit - short_fit);
    let rows = [
        ("diagnostics", diagnostics),
        ("scan and summary in words", scan),
        ("figures and files", files),
        ("together", overhead),
        ("10,000 sweeps of the 4 chains", sweeps),
    ];
    let rows = rows.map(|(name, time)| [name.to_owned(), format!("{time:.1}")]);
    println!(
        "{}",
        Table::new(["100 cells, 4 × 1,000 draws", "CPU ms"]).rows(rows)
    );
    let worth = SWEEPS as f64 * overhead / sweeps;
    println!(
        "That is the cost of {worth:.0} sweeps of the 4 chains, or {:.0} of one.",
        4.0 * worth
    );
    Ok(())
}

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let clock = ProcessTime::now();
    black_box(work()?);
    Ok(1e3 * clock.elapsed().as_secs_f64())
}
