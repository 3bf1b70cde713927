//! Bayesian inference of effective population size through time.

mod latent;
pub mod tree;

pub use latent::LatentTree;
