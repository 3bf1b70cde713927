//! The non-centred posterior and its gradient, in time linear in the cells.

use std::collections::HashMap;

use nuts_rs::{CpuLogpFunc, CpuMathError, HasDims, LogpError};
use rand::RngExt;
use skyshoe_priors::{Field, FieldPrior};
use skyshoe_stats::Random;

use crate::simd::{half_cauchy_scales, log_likelihood};
use crate::{Likelihood, Start};

/// The posterior over an average log Ne, the log global scale, the standardised increments and,
/// for the horseshoe, the log local scales, in that order.
///
/// The average weights cells by their events. The data determine it almost independently of the
/// increments, which is not so of the youngest cell's log Ne.
#[derive(Clone)]
pub(super) struct Density {
    prior: FieldPrior,
    likelihood: Likelihood,
    anchor: Vec<f64>,
    // The rest is working space.
    local: Vec<f64>,
    log_ne: Vec<f64>,
    slopes: Vec<f64>,
}

/// The density is not finite here, so the trajectory that reached it has diverged.
#[derive(Debug, thiserror::Error)]
#[error("the posterior density is not finite")]
pub(super) struct NotFinite;

impl LogpError for NotFinite {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl Density {
    pub fn new(prior: &FieldPrior, likelihood: &Likelihood) -> Self {
        let total: f64 = likelihood.events().iter().sum();
        Self {
            prior: prior.clone(),
            likelihood: likelihood.clone(),
            anchor: likelihood
                .events()
                .iter()
                .map(|events| events / total)
                .collect(),
            local: vec![1.0; prior.steps().len()],
            log_ne: vec![0.0; prior.cells()],
            slopes: vec![0.0; prior.cells()],
        }
    }

    pub fn dispersed_position(&self, start: &Start<'_>, rng: &mut Random) -> Vec<f64> {
        let mut position = vec![start.dispersed_level(rng), start.dispersed_log_scale(rng)];
        position.resize_with(self.dim(), || rng.random_range(-1.0..1.0));
        position
    }

    /// The trajectory and global scale at a position.
    pub fn field(&mut self, position: &[f64]) -> Field {
        let log_local = &position[2 + self.local.len()..];
        self.local
            .iter_mut()
            .zip(log_local)
            .for_each(|(local, log)| *local = log.exp());
        let global_scale = self.integrate(position);
        Field {
            log_ne: self.log_ne.clone(),
            global_scale,
        }
    }

    /// Fills `log_ne` from the position and the local scales, and returns the global scale.
    fn integrate(&mut self, position: &[f64]) -> f64 {
        let global = position[1].exp();
        let terms = self
            .prior
            .steps()
            .iter()
            .zip(&self.local)
            .zip(&position[2..]);
        let increments =
            terms.map(|((step, local), standard)| step.weight * global * local * standard);
        self.prior.integrate(0.0, increments, &mut self.log_ne);
        let shift = position[0] - dot(&self.anchor, &self.log_ne);
        self.log_ne.iter_mut().for_each(|log_ne| *log_ne += shift);
        global
    }
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    ndarray::aview1(left).dot(&ndarray::aview1(right))
}

impl HasDims for Density {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

impl CpuLogpFunc for Density {
    type LogpError = NotFinite;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        2 + self.local.len() * (1 + usize::from(self.prior.has_local_scales()))
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, NotFinite> {
        let (standard, log_local) = position[2..].split_at(self.local.len());
        let (head, rest) = gradient.split_at_mut(2);
        let (standard_slopes, local_slopes) = rest.split_at_mut(self.local.len());

        let mut total = half_cauchy_scales(log_local, &mut self.local, local_slopes);
        let global = self.integrate(position);
        total += log_likelihood(&self.likelihood, &self.log_ne, Some(&mut self.slopes));
        let (level, scale) = (self.prior.level(), self.prior.global_scale());
        let distance = self.log_ne[0] - level.mean();
        self.slopes[0] -= level.precision() * distance;
        total += scale.log_density(position[1])
            - 0.5 * (level.precision() * distance * distance + dot(standard, standard));

        // Run the integration backwards. Raising later cells lowers all of them, to keep the average.
        let average_slope = ndarray::aview1(&self.slopes).sum();
        let (mut level_slope, mut carried, mut global_slope) = (0.0, 0.0, scale.slope(position[1]));
        for (j, step) in self.prior.steps().iter().enumerate().rev() {
            level_slope += self.slopes[j + 1] - average_slope * self.anchor[j + 1];
            let increment_slope = level_slope + carried;
            carried = step.carry * increment_slope;
            let standard_slope = increment_slope * step.weight * global * self.local[j];
            standard_slopes[j] = standard_slope - standard[j];
            global_slope += standard_slope * standard[j];
            if let Some(slope) = local_slopes.get_mut(j) {
                *slope += standard_slope * standard[j];
            }
        }
        head.copy_from_slice(&[average_slope, global_slope]);
        if total.is_finite() && global_slope.is_finite() {
            Ok(total)
        } else {
            Err(NotFinite)
        }
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _rng: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use skyshoe_priors::{Level, MODELS};
    use skyshoe_stats::Seed;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let likelihood = Likelihood::new(
            vec![3.0, 0.0, 1.0, 0.0, 7.0, 2.0],
            vec![2.0, 1.0, 0.5, 0.0, 4.0, 0.3],
        )
        .unwrap();
        let mut rng = Seed::new(1).rng();
        for (family, order) in MODELS {
            let level = Level::new(0.5, 2.0).unwrap();
            let prior = FieldPrior::new(family, order, &[0.0, 1.0, 1.5, 3.0, 4.0, 4.5], level, 0.2)
                .unwrap();
            let mut density = Density::new(&prior, &likelihood);
            let position: Vec<f64> = (0..density.dim())
                .map(|_| rng.random_range(-1.0..0.5))
                .collect();
            let mut gradient = position.clone();
            density.logp(&position, &mut gradient).unwrap();
            for (index, slope) in gradient.iter().enumerate() {
                let mut at = |offset| {
                    let mut moved = position.clone();
                    moved[index] += offset;
                    density.logp(&moved, &mut position.clone()).unwrap()
                };
                assert_relative_eq!((at(1e-5) - at(-1e-5)) / 2e-5, slope, epsilon = 1e-6);
            }
        }
    }
}
