//! Sliding a whole trajectory along its grid.

use fearless_simd::prelude::*;
use skyshoe_priors::{FieldPrior, Order};

use super::state::State;
use crate::Towards;

impl<S: Simd> State<S> {
    /// Moves every value by one cell, and gives the log ratio of the first chain's prior densities.
    ///
    /// The increments turn in a ring with their local scales, so the one that leaves one end comes
    /// back at the other. That is a bijection which keeps volume.
    pub fn shift(&mut self, prior: &FieldPrior, towards: Towards) -> f64 {
        let before = self.log_prior(prior);
        let (increments, log_ne) = (&mut self.path.increments, &mut self.path.log_ne);
        // At order 2 the first increment is a slope, which follows the changes of slope after it.
        let slopes = usize::from(prior.order() == Order::Second);
        if increments.len() <= slopes {
            return 0.0;
        }
        match towards {
            Towards::Past => {
                increments[slopes..].rotate_right(1);
                self.scales.local[slopes..].rotate_right(1);
                if slopes == 1 {
                    increments[0] = increments[0] - increments[1];
                }
                log_ne[0] -= increments[0];
            }
            Towards::Present => {
                log_ne[0] += increments[0];
                if slopes == 1 {
                    increments[0] = increments[0] + increments[1];
                }
                increments[slopes..].rotate_left(1);
                self.scales.local[slopes..].rotate_left(1);
            }
        }
        let mut change = increments[0] * 0.0;
        for (cell, (step, &increment)) in prior.steps().iter().zip(&*increments).enumerate() {
            change = change * step.carry + increment;
            log_ne[cell + 1] = log_ne[cell] + change;
        }
        self.log_prior(prior) - before
    }

    /// The terms of the first chain's log prior density that a shift can change.
    fn log_prior(&self, prior: &FieldPrior) -> f64 {
        let level =
            (self.path.log_ne[0][0] - prior.level().mean()).powi(2) * prior.level().precision();
        let steps = prior
            .steps()
            .iter()
            .zip(&self.scales.local)
            .zip(&self.path.increments);
        let global = self.scales.global[0];
        let squares = steps.map(|((step, local), increment)| {
            (increment[0] / (step.weight * global * local[0])).powi(2)
        });
        -0.5 * (level + squares.sum::<f64>())
    }
}
