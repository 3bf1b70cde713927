#![doc = include_str!("../README.md")]

mod assess;
mod config;
mod dataset;
mod error;
mod figures;
pub mod files;
mod run;
pub mod simulation;
mod timescale;
mod trends;

pub use assess::{Assessment, CheckOptions, Comparison, Evidence, Period, Score, Standing};
pub use config::{Config, CovariateTables, GridTimes};
pub use dataset::{Dataset, Provenance};
pub use error::{Error, Result};
pub use figures::{curve, overlay};
pub use run::{Destination, Earlier, Run, VERSION};
pub use skyshoe_checks as checks;
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_inference as inference;
pub use skyshoe_io as io;
pub use skyshoe_priors as priors;
pub use skyshoe_report as report;
pub use skyshoe_samplers as samplers;
pub use skyshoe_scenarios as scenarios;
pub use skyshoe_sequence as sequence;
pub use skyshoe_stats as stats;
pub use timescale::Timescale;
pub use trends::{Change, Estimate, GenerationTime, Peak, TrendOptions, Trends};
