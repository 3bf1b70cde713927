//! Effective samples per CPU second, for every sampler of the field.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use skyshoe::genealogy::Events;
use skyshoe::inference::{Data, FieldSampler, MODELS, Model, Progress, Settings, Stage};
use skyshoe::samplers::{Collapsed, Elliptical};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::{Seed, quantile};

use crate::reference;

/// Data sets that no sampler was tuned on: a scenario, its tips and the cells to fit.
const HELD_OUT: [(&str, usize, usize); 4] = [
    ("bottleneck", 500, 100),
    ("broken-exponential", 1000, 150),
    ("linear", 80, 50),
    ("nonstationary-gp", 250, 100),
];

/// Worst-parameter ESS per CPU second of every sampler
#[derive(clap::Args)]
pub struct Args {
    /// CPU seconds to spend sampling in each fit, roughly
    #[arg(long, default_value_t = 0.4)]
    seconds: f64,
    /// Only the fits whose name holds this text, such as "hcv GMRF"
    #[arg(long, default_value = "")]
    only: String,
}

/// The smallest bulk ESS over log Ne and the global scale, and the CPU seconds spent after warm-up.
pub fn measure(model: Model, data: &Data) -> Result<(f64, f64)> {
    // The last report of each stage marks its end. Diagnostics come after both.
    let ends = Arc::new(Mutex::new([ProcessTime::now(); 2]));
    let clock = Arc::clone(&ends);
    let mark = move |progress: Progress| {
        if progress.done == progress.total {
            clock.lock().expect("no thread panics")
                [usize::from(progress.stage == Stage::Sampling)] = ProcessTime::now();
        }
    };
    let model = model.with_progress(Arc::new(mark));
    let fit = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()?
        .install(|| model.fit(data))?;
    let [warm, done] = *ends.lock().expect("no thread panics");
    let sizes = fit.summaries()[..=fit.grid().cells()]
        .iter()
        .map(|summary| summary.ess_bulk);
    Ok((
        sizes.fold(f64::INFINITY, f64::min),
        done.duration_since(warm).as_secs_f64(),
    ))
}

/// ESS per CPU second of a sampler whose sweeps are cheap, from a run of at most about `seconds`.
///
/// A pilot measures a sweep's cost and worth. The run then keeps about three draws for each
/// effective one, since thinning further would throw effective draws away.
pub fn rate(
    settings: &Settings,
    sampler: &Arc<dyn FieldSampler>,
    data: &Data,
    seconds: f64,
) -> Result<f64> {
    const PILOT: usize = 2000;
    const MOST_DRAWS: usize = 10_000;
    let run = |thin, draws| {
        let settings = Settings {
            thin: Some(thin),
            draws: Some(draws),
            ..settings.clone()
        };
        measure(
            Model::new(settings)?.with_sampler(Arc::clone(sampler)),
            data,
        )
    };
    let (ess, cost) = run(1, PILOT)?;
    let thin = (((settings.chains * PILOT) as f64 / (3.0 * ess)) as usize).clamp(1, 50);
    let affordable = (PILOT as f64 * seconds / cost) as usize / thin;
    let (ess, cost) = run(thin, affordable.clamp(100, MOST_DRAWS))?;
    Ok(ess / cost)
}

/// The rates of nuts-rs's two adaptations, from two chains of 1,000 draws.
#[cfg(feature = "nuts")]
fn nuts_rates(settings: &Settings, data: &Data) -> Result<[f64; 2]> {
    use skyshoe::samplers::{Adaptation, Nuts};
    let rate = |adaptation| {
        let model = Model::new(Settings {
            chains: 2,
            draws: Some(1000),
            ..settings.clone()
        })?;
        measure(model.with_sampler(Arc::new(Nuts { adaptation })), data)
            .map(|(ess, seconds)| ess / seconds)
    };
    Ok([rate(Adaptation::Diagonal)?, rate(Adaptation::LowRank)?])
}

#[cfg(not(feature = "nuts"))]
fn nuts_rates(_: &Settings, _: &Data) -> Result<[f64; 2]> {
    Ok([f64::NAN; 2])
}

fn data_sets() -> Result<Vec<(String, Events, usize)>> {
    let mut sets = Vec::new();
    for case in reference::cases()? {
        sets.push((case.name.clone(), case.events()?, case.cells));
    }
    for (name, tips, cells) in HELD_OUT {
        let events = Scenario::named(name)?
            .with_tips(tips)?
            .simulate(Seed::new(2027).child(name))?;
        sets.push((format!("{name} (held out)"), events, cells));
    }
    Ok(sets)
}

impl Args {
    pub fn run(self) -> Result<()> {
        println!(
            "| Data | Model | collapsed | elliptical | nuts, diagonal | nuts, low rank | collapsed / better nuts |"
        );
        println!("|---|---|--:|--:|--:|--:|--:|");
        let mut ratios = [Vec::new(), Vec::new()];
        for (name, events, cells) in data_sets()? {
            let data = Data::from(events);
            for (prior, order) in MODELS {
                if !format!("{name} {}", prior.name(order)).contains(&self.only) {
                    continue;
                }
                let settings = Settings {
                    prior,
                    order,
                    cells: Some(cells),
                    seed: Some(1),
                    ..Settings::default()
                };
                let collapsed = rate(&settings, &(Arc::new(Collapsed) as _), &data, self.seconds)?;
                let elliptical =
                    rate(&settings, &(Arc::new(Elliptical) as _), &data, self.seconds)?;
                let [diagonal, low_rank] = nuts_rates(&settings, &data)?;
                let ratio = collapsed / diagonal.max(low_rank);
                println!(
                    "| {name} | {} | {collapsed:.0} | {elliptical:.0} | {diagonal:.1} | {low_rank:.1} | {ratio:.1} |",
                    prior.name(order)
                );
                ratios[usize::from(name.contains("held out"))].push(ratio);
            }
        }
        for (set, mut ratios) in ["reference", "held-out"]
            .into_iter()
            .zip(ratios)
            .filter(|(_, ratios)| !ratios.is_empty())
        {
            ratios.sort_by(f64::total_cmp);
            println!(
                "\n{set} fits: median ratio {:.0}, least {:.1}",
                quantile(&ratios, 0.5),
                ratios[0]
            );
            ensure!(
                ratios[0].is_nan() || ratios[0] >= 1.5,
                "collapsed is under 1.5 times nuts-rs in some fit"
            );
        }
        Ok(())
    }
}
