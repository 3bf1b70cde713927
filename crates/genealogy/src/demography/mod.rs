//! Population size as a function of age.

mod constant;
mod exponential;
mod log_linear;
mod pieces;
mod piecewise;
mod seasonal;
mod smooth;

pub use constant::Constant;
pub use exponential::Exponential;
pub use log_linear::LogLinear;
pub use piecewise::Piecewise;
pub use seasonal::Seasonal;
pub use smooth::Smooth;

use crate::{Error, Result};

/// A history of effective population size, Ne(t), for ages t from 0 up.
pub trait Demography {
    /// Ne at an age.
    fn size(&self, time: f64) -> f64;

    /// The integral of 1/Ne from the age `from` to the older age `to`.
    fn intensity(&self, from: f64, to: f64) -> f64;

    /// The age at which the intensity since `from` reaches `amount`: infinite if it never does.
    fn advance(&self, from: f64, amount: f64) -> f64;

    /// The stretch of constant size that begins just after `from`, for a curve made of such steps.
    ///
    /// Optional: it lets simulation look up each step once instead of at every event.
    fn epoch(&self, _from: f64) -> Option<Epoch> {
        None
    }
}

/// A stretch of time over which the size is constant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Epoch {
    /// The older end, which may be infinite.
    pub end: f64,
    /// Ne throughout.
    pub size: f64,
}

fn check_size(time: f64, size: f64) -> Result<f64> {
    if size.is_finite() && size > 0.0 {
        Ok(size)
    } else {
        Err(Error::Size { time, size })
    }
}
