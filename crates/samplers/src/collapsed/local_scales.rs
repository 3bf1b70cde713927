//! Updates of the horseshoe's local scales, with the field integrated out.
//!
//! A sweep from the present into the past, then its exact reverse, is a palindrome of reversible
//! moves and so is itself reversible, as the test that follows it requires.

use fearless_simd::{mask64x4, prelude::*};
use fearless_simd_macros::simd;
use skyshoe_priors::FieldPrior;

use super::smoother::{Pass, Smoother};
use super::state::Scales;
use super::state_space::{Evidence, Message, Site};
use super::tuning::Resolution;
use crate::simd::{LaneRandom, Lanes, LogProduct, rough_exp, splat};

/// A local scale is a jump, and worth moving, only above this.
const LEAST_JUMP: f64 = 10.0;

/// It must also be this many times what the data can tell from zero.
const LEAST_JUMP_OVER_NOISE: f64 = 4.0;

/// What the sweeps read and do not change.
#[derive(Clone, Copy)]
pub(super) struct Context<'a, S: Simd> {
    pub prior: &'a FieldPrior,
    pub sites: &'a [Site<S>],
    pub resolutions: &'a [Resolution],
    /// The steps that are updated: `length` of them from `first`, wrapping around.
    pub first: usize,
    pub length: usize,
    /// Whether jumps may be moved.
    pub swap: bool,
}

/// A ratio of marginal likelihoods, held as √(above / below × exp(exponent)).
#[derive(Clone, Copy)]
struct Ratio<S: Simd> {
    above: Lanes<S>,
    below: Lanes<S>,
    exponent: Lanes<S>,
}

impl<S: Simd> Ratio<S> {
    /// For a change in one increment's variance v. With evidence exp(-Q δ²/2 + R δ), the marginal
    /// likelihood is exp(R² v / (2 (1 + vQ))) / √(1 + vQ).
    #[inline(always)]
    fn new(Evidence { site, divisor }: Evidence<S>, old: Lanes<S>, new: Lanes<S>) -> Self {
        let (above, below) = (
            old.mul_add(site.precision, divisor),
            new.mul_add(site.precision, divisor),
        );
        Self {
            above,
            below,
            exponent: site.shift * (new - old) * site.shift / (above * below),
        }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self {
            above: self.above * other.above,
            below: self.below * other.below,
            exponent: self.exponent + other.exponent,
        }
    }

    #[inline(always)]
    fn exceeds(self, threshold: Lanes<S>) -> mask64x4<S> {
        (threshold * threshold * self.below / self.above).simd_lt(rough_exp(self.exponent))
    }
}

/// Prior over proposal density, up to a constant, at a local scale.
///
/// The proposal is an even mixture of two densities S / (S + λ)²: one with S = 1, which follows the
/// prior, and one with S = `reach`, which is large enough for the data to notice.
#[inline(always)]
fn importance<S: Simd>(local: Lanes<S>, reach: Lanes<S>) -> Lanes<S> {
    let (near, far) = (local + 1.0, local + reach);
    let (near, far) = (near * near, far * far);
    near * far / (local.mul_add(local, 1.0) * reach.mul_add(near, far))
}

impl<S: Simd> Context<'_, S> {
    #[inline(always)]
    fn updates(self, j: usize) -> bool {
        let steps = self.resolutions.len();
        (if j < self.first { j + steps } else { j }) - self.first < self.length
    }

    #[inline(always)]
    fn swaps(self, j: usize) -> bool {
        self.swap && j + 1 < self.resolutions.len() && self.updates(j)
    }

    /// Proposes a new local scale for step `j`, independently of its present one.
    #[inline(always)]
    fn redraw(
        self,
        j: usize,
        evidence: Evidence<S>,
        scales: &mut Scales<S>,
        inverse_global: Lanes<S>,
        random: &mut LaneRandom<S>,
    ) {
        if !self.updates(j) {
            return;
        }
        let (step, old) = (&self.prior.steps()[j], scales.local[j]);
        let reach = (inverse_global * self.resolutions[j].jump).max(1.0);
        // The sign picks the mixture's component, and the size is the uniform variate for it.
        let signed = random.uniform().mul_add(2.0, -1.0);
        let new = signed.simd_lt(0.0).select(reach, splat(old.simd, 1.0)) * signed.abs()
            / (1.0 - signed.abs());
        let threshold = random.uniform() * importance(old, reach) / importance(new, reach);
        let ratio = Ratio::new(
            evidence,
            Scales::variance(scales.global, old, step),
            Scales::variance(scales.global, new, step),
        );
        scales.local[j] = ratio.exceeds(threshold).select(new, old);
    }

    /// The lanes in which step `j` or the next is large enough to be worth moving. A swap leaves this unchanged.
    #[inline(always)]
    fn holds_jump(self, j: usize, scales: &Scales<S>, inverse_global: Lanes<S>) -> mask64x4<S> {
        let least =
            (inverse_global * (self.resolutions[j].noise * LEAST_JUMP_OVER_NOISE)).max(LEAST_JUMP);
        scales.local[j].max(scales.local[j + 1]).simd_gt(least)
    }

    /// Proposes to exchange the local scales of step `j` and the next, which moves a jump by one cell.
    #[inline(always)]
    fn swap<M: Message<S>>(
        self,
        j: usize,
        filter: M::Filter,
        messages: [M; 2],
        scales: &mut Scales<S>,
        eligible: mask64x4<S>,
        random: &mut LaneRandom<S>,
    ) {
        let (global, young, old) = (scales.global, scales.local[j], scales.local[j + 1]);
        let (first, second) = (&self.prior.steps()[j], &self.prior.steps()[j + 1]);
        // Change one variance, then the other given the first.
        let moved = Scales::variance(global, old, first);
        let between = M::advance(filter, moved, self.sites[j + 1], second.carry);
        let ratio = Ratio::new(
            messages[0].join(filter),
            Scales::variance(global, young, first),
            moved,
        )
        .times(Ratio::new(
            messages[1].join(between),
            Scales::variance(global, old, second),
            Scales::variance(global, young, second),
        ));
        let accepted = eligible & ratio.exceeds(random.uniform());
        scales.local[j] = accepted.select(old, young);
        scales.local[j + 1] = accepted.select(young, old);
    }
}

/// Updates local scales twice each, and leaves `smoother` true to the new scales.
///
/// `filters` is left holding each step's filter from the outward sweep.
#[simd]
pub(super) fn update<S: Simd, M: Message<S>>(
    simd: S,
    smoother: &mut Smoother<S, M>,
    context: Context<'_, S>,
    scales: &mut Scales<S>,
    filters: &mut [M::Filter],
    source: &mut LaneRandom<S>,
) {
    let mut random = *source;
    let (steps, sites, messages) = (
        context.prior.steps(),
        context.sites,
        &mut smoother.messages[..],
    );
    let inverse_global = scales.global.recip();

    let (mut filter, mut variance) = (M::prior(simd, context.prior.level()), splat(simd, 0.0));
    for (j, step) in steps.iter().enumerate() {
        filter = M::advance(filter, variance, sites[j], step.carry);
        filters[j] = filter;
        context.redraw(
            j,
            messages[j + 1].join(filter),
            scales,
            inverse_global,
            &mut random,
        );
        if context.swaps(j) {
            let eligible = context.holds_jump(j, scales, inverse_global);
            if eligible.any_true() {
                context.swap(
                    j,
                    filter,
                    [messages[j + 1], messages[j + 2]],
                    scales,
                    eligible,
                    &mut random,
                );
            }
        }
        variance = Scales::variance(scales.global, scales.local[j], step);
    }

    // A swap changes a step that the pass has already crossed, so the pass before that is kept too.
    let mut pass = Pass::<S, M>::new(simd, sites[steps.len()]);
    let mut previous = pass;
    for (j, step) in steps.iter().enumerate().rev() {
        if context.swaps(j) {
            let eligible = context.holds_jump(j, scales, inverse_global);
            if eligible.any_true() {
                context.swap(
                    j,
                    filters[j],
                    [pass.message, previous.message],
                    scales,
                    eligible,
                    &mut random,
                );
                let next = &steps[j + 1];
                pass = previous;
                pass.retreat(
                    Scales::variance(scales.global, scales.local[j + 1], next),
                    next.carry,
                    sites[j + 1],
                );
            }
        }
        messages[j + 1] = pass.message;
        context.redraw(
            j,
            pass.message.join(filters[j]),
            scales,
            inverse_global,
            &mut random,
        );
        previous = pass;
        pass.retreat(
            Scales::variance(scales.global, scales.local[j], step),
            step.carry,
            sites[j],
        );
    }
    messages[0] = pass.message;
    smoother.log_evidence = pass.log_evidence(context.prior.level());
    *source = random;
}

/// Writes the local scales that go with a new global scale, and returns their log prior ratio and Jacobian.
///
/// Holding them fixed would rescale every jump, and the data allow that little. So what follows the
/// global scale is x + x², where x is an increment's scale over what the data can tell from zero:
/// small ones follow it fully, and jumps only as its square root.
#[simd]
pub(super) fn follow<S: Simd>(
    simd: S,
    resolutions: &[Resolution],
    old: &Scales<S>,
    global: Lanes<S>,
    new: &mut [Lanes<S>],
) -> Lanes<S> {
    let (factor, mut ratio) = (global / old.global * 4.0, LogProduct::new(simd));

    for ((new, &local), resolution) in new.iter_mut().zip(&old.local).zip(resolutions) {
        let size = local * old.global * resolution.noise.recip();
        let root = factor.mul_add(size.mul_add(size, size), 1.0).sqrt();
        *new = local * size.mul_add(2.0, 2.0) / (root + 1.0);
        ratio.multiply(
            local.mul_add(local, 1.0) * size.mul_add(2.0, 1.0) / (new.mul_add(*new, 1.0) * root),
        );
    }
    ratio.ln()
}
