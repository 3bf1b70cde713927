//! What every sampler of trees needs: a mutable binary tree, moves on it, and its coalescent density.

mod binary;
mod coalescent;
mod moves;
#[cfg(test)]
pub(crate) mod testing;

pub use binary::BinaryTree;
pub use coalescent::{Coalescent, Event};
pub use moves::{Proposal, Regraft};
