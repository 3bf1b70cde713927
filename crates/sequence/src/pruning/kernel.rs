//! The arithmetic of pruning, on eight patterns at a time.
//!
//! For each block of patterns, a partial likelihood holds four states for each rate category, and
//! then the number of times each pattern was scaled up to keep it from underflowing.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::Range;

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::crossing::{Crossing, dot};
use super::packed::{Cells, Lanes, Packed};
use crate::SiteModel;

/// Partials are scaled up when they fall below this power of two. The product of three that are just
/// above it, each across a very short branch, is still a normal number.
const SCALE_BITS: u64 = 200;
pub(super) const SCALE_BELOW: f64 = f64::from_bits((1023 - SCALE_BITS) << 52);

/// The likelihood of one side of a branch, given the state at that end, from the first block in hand.
#[derive(Debug, Clone, Copy)]
pub(super) enum Source<'a> {
    Tip(&'a [Cells]),
    Partial(&'a [Lanes]),
}

/// The `Lanes` that a partial needs for one block.
pub(super) fn block_size(model: &SiteModel) -> usize {
    4 * model.rates().rates().len() + 1
}

/// Writes the partial likelihood at the node where two branches meet.
#[inline(always)]
pub(super) fn join<S: Simd, C: Crossing>(
    simd: S,
    model: &SiteModel,
    sources: [Source; 2],
    crossings: &[[C; 3]],
    out: &mut [Lanes],
) {
    let size = block_size(model);
    let mut spaces = [[Lanes::default(); 4]; 2];
    for (block, out) in out.chunks_exact_mut(size).enumerate() {
        let [first, second] = &mut spaces;
        let first = View::new(simd, sources[0], block, size, first);
        let second = View::new(simd, sources[1], block, size, second);
        let (categories, scalings) = out.as_chunks_mut::<4>();

        let mut total = f64x8::splat(simd, 0.0);
        for (category, (out, transitions)) in categories.iter_mut().zip(crossings).enumerate() {
            let a = transitions[0].carry(first.load(simd, category));
            let b = transitions[1].carry(second.load(simd, category));
            let product = [a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]];
            total += (product[0] + product[1]) + (product[2] + product[3]);
            for state in 0..4 {
                out[state].0 = *product[state];
            }
        }
        scalings[0].0 = *(first.scalings + second.scalings);
        if total.simd_lt(SCALE_BELOW).any_true() {
            rescale(categories.as_flattened_mut(), &mut scalings[0], *total);
        }
    }
}

/// The log-likelihood of some blocks, from the three branches that meet at a node.
#[inline(always)]
pub(super) fn close<S: Simd, C: Crossing>(
    simd: S,
    model: &SiteModel,
    data: &Packed,
    blocks: Range<usize>,
    sources: [Source; 3],
    crossings: &[[C; 3]],
) -> f64 {
    let size = block_size(model);
    let frequencies = model.substitution().frequencies();
    let (variable, invariant) = (
        model.rates().category_share(),
        model.rates().invariant_share(),
    );
    let zero = f64x8::splat(simd, 0.0);
    let mut spaces = [[Lanes::default(); 4]; 3];
    let mut sum = zero;
    let tables = data.weights[blocks.clone()]
        .iter()
        .zip(&data.shared[blocks]);
    for (block, (weights, &shared)) in tables.enumerate() {
        let [first, second, third] = &mut spaces;
        let first = View::new(simd, sources[0], block, size, first);
        let second = View::new(simd, sources[1], block, size, second);
        let third = View::new(simd, sources[2], block, size, third);

        let mut by_state = [zero; 4];
        for (category, transitions) in crossings.iter().enumerate() {
            let a = transitions[0].carry(first.load(simd, category));
            let b = transitions[1].carry(second.load(simd, category));
            let c = transitions[2].carry(third.load(simd, category));
            for state in 0..4 {
                by_state[state] = (a[state] * b[state]).mul_add(c[state], by_state[state]);
            }
        }
        let mut likelihood = dot(&by_state, &frequencies) * variable;
        let mut scalings = first.scalings + second.scalings + third.scalings;
        if invariant > 0.0 {
            // Beside an invariant term, anything that was scaled up is far below rounding.
            let unchanging = dot(&expand(simd, shared), &frequencies) * invariant;
            let possible = unchanging.simd_gt(0.0);
            likelihood = (possible & scalings.simd_gt(0.0)).select(zero, likelihood) + unchanging;
            scalings = possible.select(zero, scalings);
        }
        let logs = scalings.mul_add(-(SCALE_BITS as f64) * LN_2, ln(simd, likelihood));
        sum = logs.mul_add(f64x8::load_array(simd, weights.0), sum);
    }
    sum.reduce_sum()
}

/// One block of a source.
struct View<'a, S: Simd> {
    categories: &'a [[Lanes; 4]],
    /// 0 for a tip, whose one entry serves every category.
    stride: usize,
    scalings: f64x8<S>,
}

impl<'a, S: Simd> View<'a, S> {
    #[inline(always)]
    fn new(
        simd: S,
        source: Source<'a>,
        block: usize,
        size: usize,
        space: &'a mut [Lanes; 4],
    ) -> Self {
        match source {
            Source::Tip(cells) => {
                for (lanes, allowed) in space.iter_mut().zip(expand(simd, cells[block])) {
                    lanes.0 = *allowed;
                }
                Self {
                    categories: std::slice::from_ref(space),
                    stride: 0,
                    scalings: f64x8::splat(simd, 0.0),
                }
            }
            Source::Partial(values) => {
                let (categories, scalings) = values[block * size..][..size].as_chunks();
                Self {
                    categories,
                    stride: 1,
                    scalings: f64x8::load_array(simd, scalings[0].0),
                }
            }
        }
    }

    /// The likelihood given each state, in one rate category.
    #[inline(always)]
    fn load(&self, simd: S, category: usize) -> [f64x8<S>; 4] {
        let [a, c, g, t] = &self.categories[category * self.stride];
        [
            f64x8::load_array(simd, a.0),
            f64x8::load_array(simd, c.0),
            f64x8::load_array(simd, g.0),
            f64x8::load_array(simd, t.0),
        ]
    }
}

/// For each state, 1 in the lanes whose cell allows it and 0 in the others.
#[inline(always)]
fn expand<S: Simd>(simd: S, cells: Cells) -> [f64x8<S>; 4] {
    let first_bits = u64x8::load_array(
        simd,
        [
            1,
            1 << 8,
            1 << 16,
            1 << 24,
            1 << 32,
            1 << 40,
            1 << 48,
            1 << 56,
        ],
    );
    let mut allowed = [f64x8::splat(simd, 1.0); 4];
    for (state, lanes) in allowed.iter_mut().enumerate() {
        *lanes = (first_bits & (cells >> state))
            .simd_eq(0)
            .select(f64x8::splat(simd, 0.0), *lanes);
    }
    allowed
}

#[cold]
fn rescale(values: &mut [Lanes], scalings: &mut Lanes, totals: [f64; 8]) {
    for (lane, mut total) in totals.into_iter().enumerate() {
        while 0.0 < total && total < SCALE_BELOW {
            total /= SCALE_BELOW;
            values
                .iter_mut()
                .for_each(|lanes| lanes.0[lane] /= SCALE_BELOW);
            scalings.0[lane] += 1.0;
        }
    }
}

/// The natural logarithm, to rounding; minus infinity at or near 0.
///
/// With x = 2^e m and m within √2 of 1, log m = 2 atanh((m - 1) / (m + 1)), whose series is short.
#[inline(always)]
fn ln<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    const MANTISSA: u64 = (1 << 52) - 1;
    const LOWEST: u64 = FRAC_1_SQRT_2.to_bits();
    // The low bits of this float's mantissa count in units, which turns an integer into a float.
    const UNITS: f64 = (1_u64 << 52) as f64;
    let shifted = x.to_bits() + (1.0_f64.to_bits() - LOWEST);
    let exponent = f64x8::from_bits((shifted >> 52_u32) | UNITS.to_bits()) - (UNITS + 1023.0);
    let m = f64x8::from_bits((shifted & MANTISSA) + LOWEST);

    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    let mut series = f64x8::splat(simd, 2.0 / 19.0);
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add(square, 2.0 / odd);
    }
    let logs = exponent.mul_add(LN_2, series * s);
    x.simd_ge(f64::MIN_POSITIVE)
        .select(logs, f64x8::splat(simd, f64::NEG_INFINITY))
}
