#![doc = include_str!("../README.md")]

mod counts;
mod demography;
mod error;
mod events;
mod grid;
mod simulate;
mod tree;

pub use counts::CellCounts;
pub use demography::{
    Constant, Demography, Epoch, Exponential, LogLinear, Piecewise, Seasonal, Smooth,
};
pub use error::{Error, Result};
pub use events::{Events, Interval};
pub use grid::Grid;
pub use simulate::{simulate_events, simulate_tree};
pub use tree::Tree;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use rand;
