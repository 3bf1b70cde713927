//! Carrying likelihoods across a branch, eight patterns at a time.

use fearless_simd::{f64x8, prelude::*};

use crate::Substitution;
use crate::substitution::{Classes, Matrix, exp_m1};

/// The transition probabilities of one branch in one rate category.
pub(super) trait Crossing: Copy + Default {
    /// Writes in place, as a copy would stall the processor.
    fn set(&mut self, substitution: &Substitution, distance: f64);

    /// The likelihood given each state at the far end of the branch. By reversibility, it does not
    /// matter which end is the older.
    fn carry<S: Simd>(&self, near: [f64x8<S>; 4]) -> [f64x8<S>; 4];
}

impl Crossing for Matrix {
    #[inline(always)]
    fn set(&mut self, substitution: &Substitution, distance: f64) {
        *self = substitution.transition(distance);
    }

    #[inline(always)]
    fn carry<S: Simd>(&self, near: [f64x8<S>; 4]) -> [f64x8<S>; 4] {
        let [a, c, g, t] = self;
        [dot(&near, a), dot(&near, c), dot(&near, g), dot(&near, t)]
    }
}

/// For a model with [one transversion rate](Substitution::classes), such as HKY.
///
/// A base then either stays, or is redrawn by frequency from the purines or from the pyrimidines.
/// So each class is summed once, and a crossing takes 10 multiplications where a matrix takes 16.
/// Class 0 is A and G, and class 1 is C and T.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ByClass([Class; 2]);

#[derive(Debug, Clone, Copy, Default)]
struct Class {
    /// The frequency of the class's second base over that of its first.
    odds: f64,
    /// The probability of never being redrawn.
    stay: f64,
    /// The probabilities of being redrawn as the first base of this class, and of the other.
    within: f64,
    between: f64,
}

impl Crossing for ByClass {
    #[inline(always)]
    fn set(&mut self, substitution: &Substitution, distance: f64) {
        let Some(Classes { anywhere, within }) = substitution.classes() else {
            unreachable!("only such models are crossed by class");
        };
        let (frequencies, anywhere) = (substitution.frequencies(), -exp_m1(-anywhere * distance));
        for (index, (class, rates)) in self.0.iter_mut().zip(within).enumerate() {
            let redrawn = -exp_m1(-rates.redrawing * distance);
            class.odds = rates.odds;
            class.stay = 1.0 - redrawn;
            class.within =
                (anywhere * frequencies[index] + (redrawn - anywhere) * rates.first_share).max(0.0);
            class.between = anywhere * frequencies[1 - index];
        }
    }

    #[inline(always)]
    fn carry<S: Simd>(&self, [a, c, g, t]: [f64x8<S>; 4]) -> [f64x8<S>; 4] {
        let [purine, pyrimidine] = &self.0;
        let (purines, pyrimidines) = (g.mul_add(purine.odds, a), t.mul_add(pyrimidine.odds, c));
        let from_purine = purines.mul_add(purine.within, pyrimidines * purine.between);
        let from_pyrimidine = pyrimidines.mul_add(pyrimidine.within, purines * pyrimidine.between);
        [
            a.mul_add(purine.stay, from_purine),
            c.mul_add(pyrimidine.stay, from_pyrimidine),
            g.mul_add(purine.stay, from_purine),
            t.mul_add(pyrimidine.stay, from_pyrimidine),
        ]
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(x: &[f64x8<S>; 4], weights: &[f64; 4]) -> f64x8<S> {
    x[3].mul_add(
        weights[3],
        x[2].mul_add(weights[2], x[1].mul_add(weights[1], x[0] * weights[0])),
    )
}
