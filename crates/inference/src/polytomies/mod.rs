//! Soft polytomies: the coalescences that a tree leaves unresolved are sampled with the field.
//!
//! A dating program shows an inner branch only if a mutation fell on it. With r mutations per
//! lineage and time, a resolution therefore has the likelihood exp(-r b) for each hidden branch of
//! length b, and 1 - exp(-r b) for each inner branch that shows. A polytomy's oldest coalescence
//! keeps the time in the input, unless a tip is as old as it.

mod fit;
mod mutation;
mod resolution;
#[cfg(test)]
mod tests;
mod unresolved;

pub(crate) use fit::{MAX_UNKNOWN_TIMES, Reading, check_mutation_rate, effort};
pub(crate) use resolution::Resolution;
use unresolved::Unresolved;
