//! Evidence for the predictive checks and the scan.

mod figure;
mod speed;
mod study;

use anyhow::Result;
use skyshoe::checks::{Check, Ks, Nll, Pcoal, Posterior, Tmrca, TreeLength, Window};
use skyshoe::genealogy::Events;
use skyshoe::inference::{Family, Fit, Model, Order, Settings};
use skyshoe::stats::Seed;

/// Reproduce the rejoinder's checks, and measure the scan
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// The rejoinder's Figure 1, in docs/figures
    Figure,
    /// Median p-values on a step change, against the reference
    Medians {
        #[arg(long, default_value_t = 200)]
        data_sets: usize,
    },
    /// How often the scan finds the step, for each model
    Power {
        #[arg(long, default_value_t = 200)]
        data_sets: usize,
    },
    /// How often the scan rejects a model that suits the data
    Alarms {
        #[arg(long, default_value_t = 400)]
        data_sets: usize,
    },
    /// CPU time beside that of a fit, and as tips and cells grow
    Cost,
    /// Speed on 1 and 2 threads; needs an idle machine
    Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Figure => figure::draw(),
            Task::Medians { data_sets } => study::medians(data_sets),
            Task::Power { data_sets } => study::power(data_sets),
            Task::Alarms { data_sets } => study::alarms(data_sets),
            Task::Cost => speed::cost(),
            Task::Threads => speed::threads(),
        }
    }
}

/// The part of `cargo xtask validate`.
pub fn validate() -> Result<()> {
    study::power(20)
}

const STEP: &str = "piecewise-constant";
const DRAWS: usize = 1000;
/// With 100 cells, this puts the step on a boundary, as in the rejoinder.
const CUTOFF: Option<f64> = Some(7.92);

fn fit(events: Events, model: (Family, Order), cutoff: Option<f64>, seed: Seed) -> Result<Fit> {
    let settings = Settings {
        prior: model.0,
        order: model.1,
        cutoff,
        seed: Some(seed.value()),
        ..Settings::default()
    };
    Ok(Model::new(settings)?.fit(&events.into())?)
}

/// The rejoinder's three checks, then the other overall ones.
fn checks(posterior: &Posterior, seed: Seed) -> Result<Vec<Check>> {
    let (overall, local) = (Nll(Window::ALL), Nll(Window::new(4.0, 4.24)?));
    let pcoal = Pcoal(Window::new(4.0, 4.08)?);
    let seed = seed.child("checks");
    Ok(posterior.check(&[&overall, &local, &pcoal, &Ks, &Tmrca, &TreeLength], seed)?)
}

const CHECK_NAMES: [&str; 6] = [
    "nll",
    "nll on (4, 4.24]",
    "pcoal on (4, 4.08]",
    "ks",
    "tmrca",
    "tree_length",
];
