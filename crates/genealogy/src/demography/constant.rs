use super::{Demography, check_size};
use crate::Result;

/// One size at all times.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Constant(f64);

impl Constant {
    /// Refuses a size that is not positive and finite.
    pub fn new(size: f64) -> Result<Self> {
        Self::at(0.0, size)
    }

    /// As [`Constant::new`], with the time that an error should name.
    pub(super) fn at(time: f64, size: f64) -> Result<Self> {
        check_size(time, size).map(Self)
    }
}

impl Demography for Constant {
    #[inline]
    fn size(&self, _time: f64) -> f64 {
        self.0
    }

    fn intensity(&self, from: f64, to: f64) -> f64 {
        (to - from) / self.0
    }

    fn advance(&self, from: f64, amount: f64) -> f64 {
        from + amount * self.0
    }
}
