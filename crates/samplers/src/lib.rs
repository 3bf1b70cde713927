#![doc = include_str!("../README.md")]

mod collapsed;
mod deformation;
mod elliptical;
mod error;
mod extensions;
mod fixed;
mod likelihood;
#[cfg(feature = "nuts")]
mod nuts;
mod runner;
mod sampler;
mod schedule;
mod simd;
mod snapshot;
mod trace;

pub use collapsed::Collapsed;
pub use deformation::{Deformation, Towards};
pub use elliptical::Elliptical;
pub use error::{Error, Result};
pub use extensions::{Covariate, Extensions, Response, Sampling};
pub use fixed::{field_names, record_field, sample};
pub use likelihood::Likelihood;
#[cfg(feature = "nuts")]
pub use nuts::{Adaptation, Nuts};
pub use runner::{Kept, Pause, Process, Progress, Run, Stage, run, run_with_pauses};
pub use sampler::{Chains, FieldSampler, Start, Target};
pub use schedule::{Effort, Schedule};
pub use snapshot::Snapshot;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use skyshoe_priors as priors;
pub use skyshoe_stats as stats;
