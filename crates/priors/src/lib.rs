#![doc = include_str!("../README.md")]

mod calibrate;
mod error;
mod family;
mod field;
mod scales;

pub use calibrate::calibrate_zeta;
pub use error::{Error, Result};
pub use family::{Family, MODELS, Order};
pub use field::{Field, FieldPrior, Step};
pub use scales::{GlobalScale, Level};

// The crates whose types this one takes, so that a user needs no second dependency.
pub use rand;
