//! Covariates, preferential sampling and loci: calibration, what they gain, and what they cost.

mod calibration;
mod seasonal;
mod speed;

use anyhow::Result;
use skyshoe::inference::{Covariate, Explains, Preferential, Settings};

/// Calibrate, score and time covariates and preferential sampling
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Simulation-based calibration of each extension, under models drawn at random
    Calibration {
        #[arg(long, default_value_t = 1000)]
        data_sets: usize,
    },
    /// Accuracy on a seasonal population, under preferential and under uniform sampling
    Seasonal {
        #[arg(long, default_value_t = 100)]
        data_sets: u64,
    },
    /// ESS per CPU second, as a share of the plain model's
    Speed,
}

/// A name, the form of sampling, and what the covariates explain.
type Variant = (&'static str, Option<Preferential>, &'static [Explains]);

const VARIANTS: [Variant; 4] = [
    ("covariate", None, &[Explains::Size]),
    ("preferential", Some(Preferential::Plain), &[]),
    ("adaptive", Some(Preferential::Adaptive), &[]),
    (
        "preferential with covariates",
        Some(Preferential::Plain),
        &[Explains::Size, Explains::Sampling],
    ),
];

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Calibration { data_sets } => calibration::run(data_sets),
            Task::Seasonal { data_sets } => seasonal::run(data_sets),
            Task::Speed => speed::run(),
        }
    }
}

pub fn validate() -> Result<()> {
    calibration::run(300)
}

/// `settings` with a variant's terms. The covariates are waves of different lengths.
fn extended(settings: Settings, (_, preferential, roles): Variant) -> Result<Settings> {
    let wave = |(index, &role): (usize, &Explains)| {
        let point = |step| {
            (
                0.05 * f64::from(step),
                (0.11 * (index + 2) as f64 * f64::from(step)).sin(),
            )
        };
        Covariate::new("wave", role, (0..400).map(point).collect())
    };
    Ok(Settings {
        preferential,
        covariates: roles
            .iter()
            .enumerate()
            .map(wave)
            .collect::<Result<_, _>>()?,
        ..settings
    })
}
