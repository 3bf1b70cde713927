//! Deforming a trajectory.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use skyshoe_priors::{FieldPrior, Order};

use super::state::State;
use crate::{Deformation, Towards};

impl<S: Simd> State<S> {
    /// Gives the log ratio of the first chain's prior densities, or `None`, having changed nothing,
    /// if the grid has no such cells.
    #[simd]
    pub fn deform(&mut self, _: S, prior: &FieldPrior, deformation: &Deformation) -> Option<f64> {
        let steps = prior.steps().len();
        let changed = match deformation {
            Deformation::Shift(_) => 0..steps,
            Deformation::ShiftWithin(cells, _) => {
                cells.start.saturating_sub(1)..cells.end.min(steps)
            }
            Deformation::Lift(cell, _) => cell.saturating_sub(1)..steps.min(*cell),
        };
        let before = self.log_prior(prior, changed.clone());
        // At order 2 the first increment is a slope, and the rest are changes of slope.
        let slopes = usize::from(prior.order() == Order::Second);
        match deformation {
            Deformation::Shift(towards) => self.shift(slopes, *towards)?,
            Deformation::ShiftWithin(cells, _) if cells.start <= slopes => return None,
            Deformation::ShiftWithin(cells, towards) => {
                self.turn(cells.start - 1..cells.end.checked_sub(1)?, *towards)?
            }
            Deformation::Lift(0, amount) => self.path.log_ne[0] += *amount,
            Deformation::Lift(cell, amount) => *self.path.increments.get_mut(cell - 1)? += *amount,
        }
        let (increments, log_ne) = (&self.path.increments, &mut self.path.log_ne);
        let mut change = log_ne[0] * 0.0;
        for (cell, (step, &increment)) in prior.steps().iter().zip(increments).enumerate() {
            change = change * step.carry + increment;
            log_ne[cell + 1] = log_ne[cell] + change;
        }
        Some(self.log_prior(prior, changed) - before)
    }

    /// Turns some increments in a ring with their local scales, so that the one which leaves at one
    /// end comes back at the other.
    fn turn(&mut self, ring: Range<usize>, towards: Towards) -> Option<()> {
        for values in [&mut self.path.increments, &mut self.scales.local] {
            let values = values
                .get_mut(ring.clone())
                .filter(|values| !values.is_empty())?;
            match towards {
                Towards::Past => values.rotate_right(1),
                Towards::Present => values.rotate_left(1),
            }
        }
        Some(())
    }

    /// Turns all the increments, and makes the level and any slope continue the moved curve.
    fn shift(&mut self, slopes: usize, towards: Towards) -> Option<()> {
        let ring = slopes..self.path.increments.len();
        let (first, last) = (
            *self.path.increments.get(slopes)?,
            *self.path.increments.last()?,
        );
        let youngest = self.path.increments[0];
        self.turn(ring, towards)?;
        match towards {
            Towards::Past => {
                if slopes == 1 {
                    self.path.increments[0] -= last;
                }
                self.path.log_ne[0] -= self.path.increments[0];
            }
            Towards::Present => {
                if slopes == 1 {
                    self.path.increments[0] += first;
                }
                self.path.log_ne[0] += youngest;
            }
        }
        Some(())
    }

    /// The terms of the first chain's log prior density that hold the level and these increments.
    fn log_prior(&self, prior: &FieldPrior, increments: Range<usize>) -> f64 {
        let level =
            (self.path.log_ne[0][0] - prior.level().mean()).powi(2) * prior.level().precision();
        let global = self.scales.global[0];
        let squares = increments.map(|j| {
            let sd = prior.steps()[j].weight * global * self.scales.local[j][0];
            (self.path.increments[j][0] / sd).powi(2)
        });
        -0.5 * (level + squares.sum::<f64>())
    }
}
