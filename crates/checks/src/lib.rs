#![doc = include_str!("../README.md")]

mod case;
mod check;
mod criteria;
mod discrepancy;
mod error;
mod pieces;
mod posterior;
mod sampling;
mod scan;
mod sequences;
mod window;

pub use case::{Case, Wait};
pub use check::Check;
pub use criteria::Loo;
pub use discrepancy::{Discrepancy, Ks, Nll, Pcoal, Tmrca, TreeLength, standard_discrepancies};
pub use error::{Error, Result};
pub use posterior::Posterior;
pub use sampling::check_sampling;
pub use scan::{Finding, Scan, Tally};
pub use sequences::check_sequences;
pub use window::Window;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_sequence as sequence;
pub use skyshoe_stats as stats;
