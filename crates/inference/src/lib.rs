//! Bayesian inference of effective population size through time.

mod latent;

pub use latent::LatentTree;
