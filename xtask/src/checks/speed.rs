//! What the checks cost.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use rayon::ThreadPoolBuilder;
use skyshoe::checks::Posterior;
use skyshoe::genealogy::Grid;
use skyshoe::inference::{Family, Fit, Order};
use skyshoe::report::{Table, significant};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::Seed;

use super::{DRAWS, STEP, checks, fit};

const SEED: Seed = Seed::new(1);

fn default_fit() -> Result<Fit> {
    let events = Scenario::named(STEP)?.simulate(SEED)?;
    fit(events, (Family::Hsmrf, Order::First), None, SEED)
}

pub fn cost() -> Result<()> {
    let pool = ThreadPoolBuilder::new().num_threads(1).build()?;
    pool.install(|| beside_a_fit().and_then(|()| growth()))
}

fn beside_a_fit() -> Result<()> {
    let fit = default_fit()?;
    let draws = fit.paired_draws(DRAWS);
    let posterior = Posterior::new(fit.grid(), &draws)?;
    let fitting = cpu_milliseconds(9, default_fit)?;
    let checking = cpu_milliseconds(9, || checks(&posterior, SEED))?;
    let scanning = cpu_milliseconds(9, || Ok(posterior.scan()))?;
    println!("500 tips, CPU ms: fit {fitting:.1}, six checks {checking:.1}, scan {scanning:.1}\n");
    ensure!(
        checking + scanning <= fitting,
        "the checks cost more than the default fit"
    );
    Ok(())
}

/// The cost does not depend on how the draws were made, so here they are all the true curve.
fn growth() -> Result<()> {
    const REPLICATES: usize = 20;
    let mut table = Table::new(["Tips", "Cells", "Checks, ns per tip or cell", "Scan, ms"]);
    for (tips, cells) in [
        (500, 100),
        (500, 5000),
        (20_000, 100),
        (1_000_000, 100),
        (1_000_000, 5000),
    ] {
        let scenario = Scenario::named(STEP)?.with_tips(tips)?;
        let events = scenario.simulate(SEED)?;
        let grid = Grid::equal(cells, events.root_height())?;
        let draws = vec![(scenario.log_truth(&grid), &events); DRAWS];
        let (few, all) = (
            Posterior::new(&grid, &draws[..REPLICATES])?,
            Posterior::new(&grid, &draws)?,
        );
        let checking = cpu_milliseconds(2, || checks(&few, SEED))?;
        let each = 1e6 * checking / (REPLICATES * (tips + cells)) as f64;
        let scanning = cpu_milliseconds(2, || Ok(all.scan()))?;
        table = table.row([tips as f64, cells as f64, each, scanning].map(significant));
    }
    println!("{table}");
    Ok(())
}

pub fn threads() -> Result<()> {
    let fit = default_fit()?;
    let draws = fit.paired_draws(DRAWS);
    let posterior = Posterior::new(fit.grid(), &draws)?;
    let on = |threads| -> Result<_> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let run = || pool.install(|| checks(&posterior, SEED));
        let start = Instant::now();
        Ok((least_milliseconds(50, run, || start.elapsed())?, run()?))
    };
    let ((one, serial), (two, parallel)) = (on(1)?, on(2)?);
    println!(
        "1 thread {one:.1} ms, 2 threads {two:.1} ms: {:.2} times as fast",
        one / two
    );
    ensure!(serial == parallel, "the results depend on the threads");
    ensure!(
        one / two >= 1.8,
        "two threads are under 1.8 times as fast as one"
    );
    Ok(())
}

fn cpu_milliseconds<T>(repeats: usize, work: impl Fn() -> Result<T>) -> Result<f64> {
    least_milliseconds(repeats, work, || ProcessTime::now().as_duration())
}

fn least_milliseconds<T>(
    repeats: usize,
    work: impl Fn() -> Result<T>,
    clock: impl Fn() -> Duration,
) -> Result<f64> {
    (0..repeats).try_fold(f64::INFINITY, |least, _| {
        let start = clock();
        std::hint::black_box(work()?);
        Ok(least.min(1e3 * (clock() - start).as_secs_f64()))
    })
}
