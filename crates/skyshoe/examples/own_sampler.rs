//! Benchmarks a sampler of your own against the default one, on the same simulated data sets.
//!
//! Run it with `cargo run --release --package skyshoe --example own_sampler -- DIR`.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use rand::RngExt;
use skyshoe::inference::Settings;
use skyshoe::priors::{Family, FieldPrior};
use skyshoe::report::{Table, significant};
use skyshoe::samplers::{self, Chains, Effort, FieldSampler, Likelihood, Start};
use skyshoe::scenarios::{Method, Results, Scenario, Shard, Study};
use skyshoe::simulation;
use skyshoe::stats::Random;

/// Random-walk Metropolis for the GMRF, one coordinate at a time.
struct RandomWalk;

impl FieldSampler for RandomWalk {
    fn name(&self) -> &str {
        "random-walk"
    }

    fn effort(&self, _prior: &FieldPrior) -> Effort {
        Effort {
            warmup: 2_000,
            thin: 10,
            cap: 200_000,
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, samplers::Error> {
        if start.prior.has_local_scales() {
            return Err(samplers::Error::Failed(
                "random-walk fits only the GMRF".into(),
            ));
        }
        let mut rng = start.seeds[0].rng();
        let level = start.likelihood.pooled_estimate();
        let cells = 0..start.prior.cells();
        let mut state: Vec<f64> = cells.map(|_| level + rng.random_range(-2.0..2.0)).collect();
        state.push(rng.random_range(-3.0..1.0));
        Ok(Box::new(Walker {
            prior: start.prior.clone(),
            likelihood: start.likelihood.clone(),
            state,
            rng,
        }))
    }
}

struct Walker {
    prior: FieldPrior,
    likelihood: Likelihood,
    /// Log Ne in each cell, then the log of the global scale.
    state: Vec<f64>,
    rng: Random,
}

impl Walker {
    fn parts(&self) -> (&[f64], f64) {
        let cells = self.prior.cells();
        (&self.state[..cells], self.state[cells])
    }

    fn log_posterior(&self) -> f64 {
        let (log_ne, log_scale) = self.parts();
        let level = self.prior.level();
        let mut total = self.likelihood.log_density(log_ne)
            + self.prior.global_scale().log_density(log_scale)
            - 0.5 * level.precision() * (log_ne[0] - level.mean()).powi(2);
        let (scale, mut previous_change) = (log_scale.exp(), 0.0);
        for (step, pair) in self.prior.steps().iter().zip(log_ne.windows(2)) {
            let change = pair[1] - pair[0];
            let increment = change - step.carry * previous_change;
            total -= log_scale + 0.5 * (increment / (step.weight * scale)).powi(2);
            previous_change = change;
        }
        total
    }
}

impl Chains for Walker {
    fn sweep(&mut self) -> Result<(), samplers::Error> {
        let mut current = self.log_posterior();
        for coordinate in 0..self.state.len() {
            let before = self.state[coordinate];
            self.state[coordinate] += self.rng.random_range(-0.5..0.5);
            let proposed = self.log_posterior();
            if self.rng.random::<f64>().ln() < proposed - current {
                current = proposed;
            } else {
                self.state[coordinate] = before;
            }
        }
        Ok(())
    }

    fn read(&self, _chain: usize, log_ne: &mut [f64]) -> f64 {
        let (current, log_scale) = self.parts();
        log_ne.copy_from_slice(current);
        log_scale.exp()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args_os().nth(1).map(PathBuf::from);
    let directory = directory.ok_or("name a directory for the results")?;

    let built_in = Method::new(Settings {
        prior: Family::Gmrf,
        cells: Some(25),
        ..Settings::default()
    })?;
    let own = built_in.clone().with_sampler(Arc::new(RandomWalk))?;
    let scenarios = vec![Scenario::named("bottleneck")?, Scenario::named("linear")?];
    Study::new(1, 10, scenarios, vec![built_in, own])?.run(&directory, Shard::ALL, |_| ())?;

    let mut table = Table::new([
        "scenario",
        "sampler",
        "converged",
        "mad",
        "mciw",
        "ess_per_second",
    ]);
    for group in simulation::collect(&Results::open(&directory)?)? {
        for method in group.methods {
            let columns = ["converged", "mad", "mciw", "ess_per_second"];
            let means = columns.map(|column| significant(method.means[column].value()));
            table = table.row(
                [group.scenario.clone(), method.sampler]
                    .into_iter()
                    .chain(means),
            );
        }
    }
    println!("{table}");
    Ok(())
}
