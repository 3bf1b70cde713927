//! Sampling the tree of an alignment together with the population's size.

mod chain;
mod checkpoint;
mod data;
mod error;
mod fit;
mod global;
mod joint;
mod likelihood;
mod local;
mod mapped;
mod parameters;
mod parsimony;
mod phylogenies;
mod proposals;
mod settings;
mod start;
#[cfg(test)]
mod tests;
mod tuning;
mod warp;

pub use checkpoint::{Checkpoint, Checkpoints};
pub use data::DatedAlignment;
pub use error::AlignmentError;
pub use phylogenies::{MOST_CLADE_SPREAD, Phylogenies, SummaryTree};
pub use settings::{Ancestors, Distribution, SequencePriors, SubstitutionModel};
