//! Adding or removing a brief dip or spike, under the first-order horseshoe.
//!
//! A spike needs a jump on each side, and one without the other explains nothing. So where the
//! evidence for it just balances the cost of both, updates of one local scale at a time almost never
//! pass from a trajectory that has it to one that does not.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;
use rand::seq::IndexedRandom;
use skyshoe_stats::Random;

use super::chains::LaneChains;
use super::state::blend;
use super::state_space::Message;
use super::transition::Workspace;
use crate::simd::{Lanes, each, ln, splat};

/// The typical size of a proposed jump in log Ne.
const JUMP: f64 = 2.0;

/// How many cells a spike may extend to either side.
const REACHES: [usize; 4] = [2, 4, 8, 16];

/// The steps on the two sides of a cell, whose local scales are redrawn together.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    cell: usize,
    young: usize,
    old: usize,
}

impl Surroundings {
    /// Around one of these cells, unless there is none or it ends the grid.
    pub fn choose(cells: &[usize], steps: usize, chooser: &mut Random) -> Option<Self> {
        let (&cell, &reach) = (cells.choose(chooser)?, REACHES.choose(chooser)?);
        let (young, old) = (reach.min(cell), reach.min(steps - cell));
        (young > 0 && old > 0).then_some(Self { cell, young, old })
    }

    /// The steps on each side, the nearest first, with the probability that each holds the jump.
    #[inline(always)]
    fn sides(self) -> [impl Iterator<Item = (usize, f64)> + Clone; 2] {
        [(self.young, true), (self.old, false)].map(|(length, is_young)| {
            // The jump is at the floor of (length + 1)^uniform, less 1.
            let share = move |at: usize| (1.0 + 1.0 / (at + 1) as f64).log((length + 1) as f64);
            let step = move |at| {
                if is_young {
                    self.cell - 1 - at
                } else {
                    self.cell + at
                }
            };
            (0..length).map(move |at| (step(at), share(at)))
        })
    }

    /// The proposal's density over the prior's, up to a constant, where jumps are `reach` times as large.
    #[inline(always)]
    fn excess<S: Simd>(self, local: &[Lanes<S>], reach: Lanes<S>) -> Lanes<S> {
        let mut product = splat(reach.simd, 1.0);
        for side in self.sides() {
            let mut sum = splat(reach.simd, 0.0);
            for (step, share) in side {
                let square = local[step] * local[step];
                sum += reach * (square + 1.0) * share / reach.mul_add(reach, square);
            }
            product *= sum;
        }
        product + 1.0
    }
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    /// One Metropolis-Hastings step of the proposal's local scales, with the field integrated out. All
    /// those around a cell are drawn from their prior, and half the time one on each side is enlarged.
    #[simd]
    pub fn toggle_spike(&mut self, simd: S, around: Surroundings) {
        let Workspace {
            proposal,
            smoother,
            sites,
            trial_local,
            trial_smoother,
            ..
        } = &mut self.work;
        let scales = &mut proposal.scales;
        let reach = (scales.global.recip() * JUMP).max(1.0);
        let enlargement = self
            .random
            .uniform()
            .simd_lt(0.5)
            .select(reach, splat(simd, 1.0));
        trial_local.copy_from_slice(&scales.local);
        for side in around.sides() {
            let mut left: f64 = self.chooser.random();
            for (step, share) in side {
                trial_local[step] = each(self.random.uniform(), |u| (FRAC_PI_2 * u).tan());
                if (0.0..share).contains(&left) {
                    trial_local[step] *= enlargement;
                }
                left -= share;
            }
        }
        trial_smoother.smooth(simd, &self.prior, &sites.cells, scales.global, trial_local);
        let hastings = around.excess(&scales.local, reach) / around.excess(trial_local, reach);
        let log_ratio = trial_smoother.log_evidence - smoother.log_evidence + ln(hastings);
        let accepted = ln(self.random.uniform()).simd_lt(log_ratio);
        blend(accepted, trial_local, &mut scales.local);
        smoother.adopt(accepted, trial_smoother);
    }
}
