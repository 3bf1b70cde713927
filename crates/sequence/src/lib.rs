#![doc = include_str!("../README.md")]

mod alignment;
mod ancestry;
mod bases;
mod error;
mod likelihood;
mod mapping;
mod model;
mod pruning;
mod random;
mod rates;
mod simulate;
mod statistics;
mod substitution;

pub use alignment::{Alignment, Pattern};
pub use ancestry::{Ancestry, History};
pub use bases::Bases;
pub use error::{Error, Result};
pub use likelihood::log_likelihood;
pub use mapping::Substitutions;
pub use model::SiteModel;
pub use pruning::{Phylogeny, Pruner};
pub use rates::{Discretization, SiteRates};
pub use simulate::simulate_alignment;
pub use statistics::Statistic;
pub use substitution::Substitution;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use rand;
pub use skyshoe_genealogy as genealogy;
