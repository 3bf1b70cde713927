use super::{Demography, check_size};
use crate::{Error, Result};

/// Exponential growth towards the present: Ne(t) = size × exp(-rate × t).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Exponential {
    anchor: f64,
    size: f64,
    rate: f64,
}

impl Exponential {
    /// Takes the size at time 0 and the growth rate.
    ///
    /// Under a negative rate the past is ever larger, and lineages may never coalesce.
    pub fn new(size: f64, rate: f64) -> Result<Self> {
        Self::through(0.0, size, rate)
    }

    /// The curve that has `size` at the age `anchor`.
    pub(super) fn through(anchor: f64, size: f64, rate: f64) -> Result<Self> {
        check_size(anchor, size)?;
        if !rate.is_finite() {
            return Err(Error::Demography(format!(
                "the growth rate at time {anchor} is {rate}; it must be finite"
            )));
        }
        Ok(Self { anchor, size, rate })
    }
}

impl Demography for Exponential {
    fn size(&self, time: f64) -> f64 {
        if self.rate == 0.0 {
            return self.size;
        }
        self.size * (self.rate * (self.anchor - time)).exp()
    }

    fn intensity(&self, from: f64, to: f64) -> f64 {
        if self.rate == 0.0 {
            return (to - from) / self.size;
        }
        (self.rate * (to - from)).exp_m1() / (self.rate * self.size(from))
    }

    fn advance(&self, from: f64, amount: f64) -> f64 {
        let wait_if_constant = amount * self.size(from);
        if self.rate == 0.0 {
            return from + wait_if_constant;
        }
        // At -1 the amount is all the intensity that is left, and the wait is infinite.
        from + (self.rate * wait_if_constant).max(-1.0).ln_1p() / self.rate
    }
}
