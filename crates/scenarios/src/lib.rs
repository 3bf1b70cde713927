#![doc = include_str!("../README.md")]

mod catalogue;
mod error;
mod metrics;
mod sampling;
mod scenario;

pub use error::{Error, Result};
pub use metrics::{Accuracy, Recovery};
pub use sampling::Sampling;
pub use scenario::Scenario;
