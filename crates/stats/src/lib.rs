#![doc = include_str!("../README.md")]

mod autocovariance;
mod chains;
mod criteria;
mod diagnostics;
mod draws;
mod error;
mod moments;
mod pareto;
mod ranks;
mod seed;
mod summary;

pub use criteria::{Criterion, Estimate, LooTerm, Term, model_weights, pareto_k_limit};
pub use diagnostics::{ess_bulk, ess_mean, ess_quantile, ess_tail, r_hat};
pub use draws::Draws;
pub use error::{Error, Result};
pub use moments::{log_mean_exp, mean, variance};
pub use ranks::quantile;
pub use seed::{Random, Seed};
pub use summary::Summary;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use ndarray;
pub use rand;
