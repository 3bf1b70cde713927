//! The clock of warm-up, which learns in windows and from all of a group's chains at once.

use fearless_simd::{mask64x4, prelude::*};

use crate::simd::Lanes;

/// The shortest window whose averages are worth using.
const SHORTEST_WINDOW: usize = 20;

pub(super) struct Warmup {
    remaining: usize,
    /// The values of `remaining` at which windows end, last first.
    ends: Vec<usize>,
    pub average: Average,
}

/// Turns sums over the current window into averages.
#[derive(Clone, Copy)]
pub(super) struct Average {
    chains: usize,
    sweeps: usize,
}

impl Warmup {
    /// Each window is as long as all those before it.
    pub fn new(chains: usize, sweeps: usize) -> Self {
        let ends = std::iter::successors(Some(sweeps), |end| Some(end / 2))
            .take_while(|&end| end >= SHORTEST_WINDOW);
        Self {
            remaining: sweeps,
            ends: ends.map(|end| sweeps - end).collect(),
            average: Average { chains, sweeps: 0 },
        }
    }

    pub fn is_over(&self) -> bool {
        self.remaining == 0
    }

    pub fn skip(&mut self) {
        self.remaining = 0;
    }

    /// How far to trust one sweep. It shrinks through each window, and starts afresh in the next.
    pub fn gain(&self) -> f64 {
        (self.average.sweeps as f64 + 10.0).powf(-0.6)
    }

    /// Counts a sweep. If that ends a window, returns the window's way of averaging.
    pub fn tick(&mut self) -> Option<Average> {
        self.average.sweeps += 1;
        self.remaining -= 1;
        self.ends.pop_if(|end| *end == self.remaining)?;
        let window = self.average;
        self.average.sweeps = 0;
        Some(window)
    }
}

impl Average {
    /// The mean over the lanes that hold chains.
    pub fn over_chains<S: Simd>(self, values: Lanes<S>) -> f64 {
        values.as_slice()[..self.chains].iter().sum::<f64>() / self.chains as f64
    }

    /// The mean over chains and sweeps, given the sum over sweeps.
    pub fn of<S: Simd>(self, sum: Lanes<S>) -> f64 {
        self.over_chains(sum) / self.sweeps as f64
    }

    /// The share of chains whose lane is set.
    pub fn share<S: Simd>(self, mask: mask64x4<S>) -> f64 {
        (0..self.chains).filter(|&lane| mask.test(lane)).count() as f64 / self.chains as f64
    }
}
