use std::f64::consts::TAU;

use super::{Demography, Smooth};
use crate::{Error, Result};

/// Cycles without end: Ne(t) = size × exp(amplitude × sin(2πt / period)).
#[derive(Debug, Clone)]
pub struct Seasonal {
    cycle: Smooth,
    period: f64,
    per_cycle: f64,
}

impl Seasonal {
    /// Takes the geometric mean size, the amplitude of log Ne and the length of a cycle.
    pub fn new(size: f64, amplitude: f64, period: f64) -> Result<Self> {
        if !(period.is_finite() && period > 0.0) {
            return Err(Error::Demography(format!(
                "the period must be a positive, finite time, not {period}"
            )));
        }
        let cycle = Smooth::new(period, move |time| {
            size * (amplitude * (TAU * time / period).sin()).exp()
        })?;
        Ok(Self {
            per_cycle: cycle.intensity(0.0, period),
            cycle,
            period,
        })
    }
}

impl Demography for Seasonal {
    fn size(&self, time: f64) -> f64 {
        self.cycle.size(time % self.period)
    }

    fn intensity(&self, from: f64, to: f64) -> f64 {
        let phase = from % self.period;
        let beyond_cycle = (to - from) - (self.period - phase);
        if beyond_cycle <= 0.0 {
            return self.cycle.intensity(phase, phase + (to - from));
        }
        self.cycle.intensity(phase, self.period)
            + beyond_cycle.div_euclid(self.period) * self.per_cycle
            + self.cycle.intensity(0.0, beyond_cycle % self.period)
    }

    fn advance(&self, from: f64, amount: f64) -> f64 {
        let phase = from % self.period;
        let reached = self.cycle.advance(phase, amount);
        if reached <= self.period {
            return from + (reached - phase);
        }
        let left = (amount - self.cycle.intensity(phase, self.period)).max(0.0);
        let cycles = 1.0 + left.div_euclid(self.per_cycle);
        from - phase + cycles * self.period + self.cycle.advance(0.0, left % self.per_cycle)
    }
}
