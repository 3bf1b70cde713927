//! Step sizes and directions, learnt in warm-up and then left alone.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use skyshoe_stats::Random;

/// The size of a random walk's steps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Step {
    pub size: f64,
    tries: f64,
}

impl Step {
    pub fn new(size: f64) -> Self {
        Self { size, tries: 0.0 }
    }

    /// A step of about this size in either direction. Avoiding short steps, which gain little, makes
    /// a walk half as efficient again (the Bactrian kernel of Yang and Rodríguez, 2013).
    pub fn draw(&self, rng: &mut Random) -> f64 {
        let length = 0.95 + 0.312 * rng.sample::<f64, _>(StandardNormal);
        self.size * if rng.random() { length } else { -length }
    }

    /// Moves the size towards the acceptance rate that suits that kernel. The gain has a floor, so
    /// that the size can follow a chain that is still finding the posterior.
    pub fn adapt(&mut self, accepted: bool, least_gain: f64) {
        self.tries += 1.0;
        self.size *=
            ((f64::from(accepted) - 0.32) * self.tries.sqrt().recip().max(least_gain)).exp();
    }
}

/// Directions along which correlated coordinates vary independently.
///
/// Direction j moves coordinate j by one, the later ones by their regression on it, and the earlier
/// ones not at all. So only the first direction moves the first coordinate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Directions {
    pub vectors: Vec<Vec<f64>>,
    pub steps: Vec<Step>,
    /// The positions seen since the directions were last learnt.
    window: Vec<Vec<f64>>,
    capacity: usize,
}

impl Directions {
    /// Starts with the axes.
    pub fn new(dimension: usize) -> Self {
        let axis = |j: usize| (0..dimension).map(|i| f64::from(i == j)).collect();
        Self {
            vectors: (0..dimension).map(axis).collect(),
            steps: vec![Step::new(0.1); dimension],
            window: Vec::new(),
            capacity: 100,
        }
    }

    /// Notes a position, and learns afresh from windows that grow, so that the start is forgotten.
    pub fn observe(&mut self, position: Vec<f64>) {
        self.window.push(position);
        if self.window.len() < self.capacity {
            return;
        }
        let window = std::mem::take(&mut self.window);
        self.capacity = (2 * self.capacity).min(3200);
        let count = window.len() as f64;
        let mut residuals: Vec<Vec<f64>> = (0..self.vectors.len())
            .map(|i| {
                let mean = window.iter().map(|position| position[i]).sum::<f64>() / count;
                window.iter().map(|position| position[i] - mean).collect()
            })
            .collect();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
        for (j, vector) in self.vectors.iter_mut().enumerate() {
            let (done, later) = residuals.split_at_mut(j + 1);
            // The ridge tempers a short window, and guards a coordinate that has not moved.
            let spread = dot(&done[j], &done[j]) * (1.0 + 10.0 / count) + 1e-9;
            for (entry, residual) in vector[j + 1..].iter_mut().zip(later) {
                *entry = dot(&done[j], residual) / spread;
                residual
                    .iter_mut()
                    .zip(&done[j])
                    .for_each(|(value, leading)| *value -= *entry * leading);
            }
        }
    }
}
