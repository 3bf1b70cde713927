#![doc = include_str!("../README.md")]

mod catalogue;
mod design;
mod error;
mod metrics;
mod recipe;
mod results;
mod sampling;
mod scenario;
mod sequencing;
mod study;

pub use error::{Error, Result};
pub use metrics::{Accuracy, Recovery};
pub use recipe::{Cycles, Growth, Listed, Recipe};
pub use results::{Difference, Group, Mean, MethodSummary, Missing, Results};
pub use sampling::Sampling;
pub use scenario::Scenario;
pub use sequencing::Sequencing;
pub use study::{
    Cost, Example, Measure, MeasureResult, Method, PredictiveChecks, Progress, Row, Shard,
    ShiftTest, SlurmJob, Study, Trial, WindowAccuracy,
};

// The crates whose types this one takes, so that a user needs no second dependency.
pub use skyshoe_checks as checks;
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_inference as inference;
pub use skyshoe_stats as stats;
