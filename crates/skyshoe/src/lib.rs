#![doc = include_str!("../README.md")]

mod error;
pub mod files;

pub use error::Error;
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_io as io;
pub use skyshoe_priors as priors;
pub use skyshoe_report as report;
pub use skyshoe_stats as stats;
