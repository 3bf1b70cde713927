//! The Gaussian algebra of one step, at each order.
//!
//! With Gaussian sites in place of the likelihood, the field is a linear state-space model. What
//! older cells say travels towards the present as a [`Message`] in information form, and what
//! younger cells say travels into the past as a filter in covariance form. Neither ever divides by
//! an increment's variance, which the horseshoe can make as small as it likes.

use fearless_simd::{mask64x4, prelude::*};
use skyshoe_priors::Level;

use crate::simd::{Lanes, splat};

/// The function exp(-precision x²/2 + shift x) of one variable.
#[derive(Clone, Copy)]
pub(super) struct Site<S: Simd> {
    pub precision: Lanes<S>,
    pub shift: Lanes<S>,
}

impl<S: Simd> Site<S> {
    #[inline(always)]
    pub fn new(simd: S, precision: f64, shift: f64) -> Self {
        Self {
            precision: splat(simd, precision),
            shift: splat(simd, shift),
        }
    }

    /// Takes `self` where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn blend(self, mask: mask64x4<S>, other: Self) -> Self {
        Self {
            precision: mask.select(self.precision, other.precision),
            shift: mask.select(self.shift, other.shift),
        }
    }

    #[inline(always)]
    pub fn log_density(self, x: Lanes<S>) -> Lanes<S> {
        x * (self.precision * -0.5).mul_add(x, self.shift)
    }
}

/// All that the sites say about one increment: a site whose two numbers are to be divided by `divisor`.
#[derive(Clone, Copy)]
pub(super) struct Evidence<S: Simd> {
    pub site: Site<S>,
    pub divisor: Lanes<S>,
}

/// What a cell and all older ones say, as a function of the state before it and of the step into it.
pub(super) trait Message<S: Simd>: Copy + Send + 'static {
    /// The distribution of the state in a cell, given that cell and all younger ones.
    type Filter: Copy + Send;

    /// Whether each change of log Ne carries over into the next.
    const CARRIES: bool;

    /// The message from beyond the oldest cell.
    fn silent(simd: S) -> Self;

    /// Adds the next younger cell's site to a message that has been [widened](Self::widen).
    fn arrive(self, site: Site<S>) -> Self;

    /// The message as a function of the increment, after a state that is zero.
    fn increment(self) -> Site<S>;

    /// The shift of [`increment`](Self::increment) after a cell with this log Ne and carried change.
    fn pull(self, log_ne: Lanes<S>, carried: Lanes<S>) -> Lanes<S>;

    /// Integrates out an increment of this variance; `shrink` is 1 / (1 + variance × precision).
    fn widen(self, variance: Lanes<S>, shrink: Lanes<S>, carry: f64) -> Self;

    /// Takes `self` where `mask` is set, and `other` elsewhere.
    fn blend(self, mask: mask64x4<S>, other: Self) -> Self;

    /// The filter before any cell.
    fn prior(simd: S, level: Level) -> Self::Filter;

    /// Takes the filter through an increment, the next cell's site, and the carry of the step after.
    fn advance(filter: Self::Filter, variance: Lanes<S>, site: Site<S>, carry: f64)
    -> Self::Filter;

    /// Joins the two sides of an increment.
    fn join(self, filter: Self::Filter) -> Evidence<S>;
}

/// Order 1, where the state is log Ne.
#[derive(Clone, Copy)]
pub(super) struct FirstOrder<S: Simd>(Site<S>);

#[derive(Clone, Copy)]
pub(super) struct FirstOrderFilter<S: Simd> {
    mean: Lanes<S>,
    variance: Lanes<S>,
}

impl<S: Simd> Message<S> for FirstOrder<S> {
    type Filter = FirstOrderFilter<S>;
    const CARRIES: bool = false;

    #[inline(always)]
    fn silent(simd: S) -> Self {
        Self(Site::new(simd, 0.0, 0.0))
    }

    #[inline(always)]
    fn arrive(self, site: Site<S>) -> Self {
        Self(Site {
            precision: self.0.precision + site.precision,
            shift: self.0.shift + site.shift,
        })
    }

    #[inline(always)]
    fn increment(self) -> Site<S> {
        self.0
    }

    #[inline(always)]
    fn pull(self, log_ne: Lanes<S>, _carried: Lanes<S>) -> Lanes<S> {
        (-self.0.precision).mul_add(log_ne, self.0.shift)
    }

    #[inline(always)]
    fn widen(self, _variance: Lanes<S>, shrink: Lanes<S>, _carry: f64) -> Self {
        Self(Site {
            precision: self.0.precision * shrink,
            shift: self.0.shift * shrink,
        })
    }

    #[inline(always)]
    fn blend(self, mask: mask64x4<S>, other: Self) -> Self {
        Self(self.0.blend(mask, other.0))
    }

    #[inline(always)]
    fn prior(simd: S, level: Level) -> Self::Filter {
        FirstOrderFilter {
            mean: splat(simd, level.mean()),
            variance: splat(simd, level.precision().recip()),
        }
    }

    #[inline(always)]
    fn advance(
        filter: Self::Filter,
        variance: Lanes<S>,
        site: Site<S>,
        _carry: f64,
    ) -> Self::Filter {
        let predicted = filter.variance + variance;
        let variance = predicted / predicted.mul_add(site.precision, 1.0);
        let surprise = (-site.precision).mul_add(filter.mean, site.shift);
        FirstOrderFilter {
            mean: variance.mul_add(surprise, filter.mean),
            variance,
        }
    }

    #[inline(always)]
    fn join(self, filter: Self::Filter) -> Evidence<S> {
        Evidence {
            site: Site {
                precision: self.0.precision,
                shift: self.pull(filter.mean, filter.mean),
            },
            divisor: filter.variance.mul_add(self.0.precision, 1.0),
        }
    }
}

/// A vector and a symmetric matrix over (log Ne, its change).
///
/// The determinant is carried along because computing it would subtract nearly equal numbers.
/// With it, every update of the matrix only adds and multiplies positive ones.
#[derive(Clone, Copy)]
pub(super) struct Pair<S: Simd> {
    vector: [Lanes<S>; 2],
    diagonal: [Lanes<S>; 2],
    cross: Lanes<S>,
    determinant: Lanes<S>,
}

/// Order 2: the shifts and the precision matrix. Its filter holds means and a covariance matrix.
#[derive(Clone, Copy)]
pub(super) struct SecondOrder<S: Simd>(Pair<S>);

impl<S: Simd> Message<S> for SecondOrder<S> {
    type Filter = Pair<S>;
    const CARRIES: bool = true;

    #[inline(always)]
    fn silent(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self(Pair {
            vector: [zero; 2],
            diagonal: [zero; 2],
            cross: zero,
            determinant: zero,
        })
    }

    #[inline(always)]
    fn arrive(self, site: Site<S>) -> Self {
        let Pair {
            vector,
            diagonal,
            cross,
            determinant,
        } = self.0;
        let (shift, precision) = (vector[0] + site.shift, diagonal[0] + site.precision);
        // This cell's log Ne is the previous one's plus the change.
        Self(Pair {
            vector: [shift, shift + vector[1]],
            diagonal: [precision, precision + cross.mul_add(2.0, diagonal[1])],
            cross: precision + cross,
            determinant: site.precision.mul_add(diagonal[1], determinant),
        })
    }

    #[inline(always)]
    fn increment(self) -> Site<S> {
        Site {
            precision: self.0.diagonal[1],
            shift: self.0.vector[1],
        }
    }

    #[inline(always)]
    fn pull(self, log_ne: Lanes<S>, carried: Lanes<S>) -> Lanes<S> {
        (-self.0.cross).mul_add(
            log_ne,
            (-self.0.diagonal[1]).mul_add(carried, self.0.vector[1]),
        )
    }

    #[inline(always)]
    fn widen(self, variance: Lanes<S>, shrink: Lanes<S>, carry: f64) -> Self {
        let Pair {
            vector,
            diagonal,
            cross,
            determinant,
        } = self.0;
        Self(Pair {
            vector: [
                (-(variance * cross * vector[1])).mul_add(shrink, vector[0]),
                vector[1] * carry * shrink,
            ],
            diagonal: [
                variance.mul_add(determinant, diagonal[0]) * shrink,
                diagonal[1] * (carry * carry) * shrink,
            ],
            cross: cross * carry * shrink,
            determinant: determinant * (carry * carry) * shrink,
        })
    }

    #[inline(always)]
    fn blend(self, mask: mask64x4<S>, Self(other): Self) -> Self {
        let this = self.0;
        Self(Pair {
            vector: [
                mask.select(this.vector[0], other.vector[0]),
                mask.select(this.vector[1], other.vector[1]),
            ],
            diagonal: [
                mask.select(this.diagonal[0], other.diagonal[0]),
                mask.select(this.diagonal[1], other.diagonal[1]),
            ],
            cross: mask.select(this.cross, other.cross),
            determinant: mask.select(this.determinant, other.determinant),
        })
    }

    #[inline(always)]
    fn prior(simd: S, level: Level) -> Pair<S> {
        let mut filter = Self::silent(simd).0;
        filter.vector[0] = splat(simd, level.mean());
        filter.diagonal[0] = splat(simd, level.precision().recip());
        filter
    }

    #[inline(always)]
    fn advance(filter: Pair<S>, variance: Lanes<S>, site: Site<S>, carry: f64) -> Pair<S> {
        let Pair {
            vector,
            diagonal,
            cross,
            determinant,
        } = filter;
        let (mean, change_variance) = (vector[0] + vector[1], diagonal[1] + variance);
        let level_variance = cross.mul_add(2.0, diagonal[0] + diagonal[1]) + variance;
        let (cross, determinant) = (
            cross + change_variance,
            variance.mul_add(diagonal[0], determinant),
        );
        let shrink = level_variance.mul_add(site.precision, 1.0).recip();
        let surprise = (-site.precision).mul_add(mean, site.shift);
        Pair {
            vector: [
                (level_variance * surprise).mul_add(shrink, mean),
                (cross * surprise).mul_add(shrink, vector[1]) * carry,
            ],
            diagonal: [
                level_variance * shrink,
                site.precision.mul_add(determinant, change_variance) * (carry * carry) * shrink,
            ],
            cross: cross * carry * shrink,
            determinant: determinant * (carry * carry) * shrink,
        }
    }

    #[inline(always)]
    fn join(self, filter: Pair<S>) -> Evidence<S> {
        // The second row of (I + PC)⁻¹ applied to the precision P and to the residual shifts.
        let (this, [level, change]) = (self.0, filter.vector);
        let level_residual =
            (-this.diagonal[0]).mul_add(level, (-this.cross).mul_add(change, this.vector[0]));
        let shared = this.cross.mul_add(filter.cross, 1.0);
        let own = this.diagonal[0].mul_add(filter.diagonal[0], shared);
        let leak = this
            .cross
            .mul_add(filter.diagonal[0], this.diagonal[1] * filter.cross);
        let rest = this.diagonal[1].mul_add(filter.diagonal[1], this.cross * filter.cross);
        Evidence {
            site: Site {
                precision: filter.diagonal[0].mul_add(this.determinant, this.diagonal[1]),
                shift: own.mul_sub(self.pull(level, change), leak * level_residual),
            },
            divisor: this.determinant.mul_add(filter.determinant, rest) + own,
        }
    }
}
