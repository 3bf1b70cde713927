//! Elementary functions, which the SIMD library leaves out.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E};

use fearless_simd::{prelude::*, u64x4};

use super::{Lanes, splat};

const MANTISSA_BITS: u32 = 52;
const MANTISSA: u64 = (1 << MANTISSA_BITS) - 1;
const EXPONENT_BIAS: f64 = 1023.0;

/// Adding this rounds a small number to an integer, which then sits in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Arguments of `exp` are clamped to this size, so that the result is finite and positive.
const EXP_LIMIT: f64 = 700.0;

/// 1/n! for n = 0, 1, 2, ...
const INVERSE_FACTORIALS: [f64; 16] = {
    let mut table = [1.0; 16];
    let mut n = 1;
    while n < table.len() {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

/// A polynomial with an even number of terms, as two interleaved Horner chains to halve the latency.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(
    x: Lanes<S>,
    coefficient: impl Fn(usize) -> f64,
) -> Lanes<S> {
    let square = x * x;
    let (mut even, mut odd) = (
        splat(x.simd, coefficient(TERMS - 2)),
        splat(x.simd, coefficient(TERMS - 1)),
    );
    for pair in (0..TERMS / 2 - 1).rev() {
        even = even.mul_add(square, coefficient(2 * pair));
        odd = odd.mul_add(square, coefficient(2 * pair + 1));
    }
    odd.mul_add(x, even)
}

#[inline(always)]
fn exp_with<S: Simd, const TERMS: usize>(x: Lanes<S>) -> Lanes<S> {
    let x = x.max(-EXP_LIMIT).min(EXP_LIMIT);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let remainder = (rounded - ROUNDER).mul_add(-LN_2, x);
    let series = polynomial::<S, TERMS>(remainder, |n| INVERSE_FACTORIALS[n]);
    Lanes::from_bits(series.to_bits() + (rounded.to_bits() << MANTISSA_BITS))
}

/// e^x, to a relative 1e-13, saturating at e^±700.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    exp_with::<S, 12>(x)
}

/// e^x to a relative 1e-8: for probabilities, where no run could detect the error.
#[inline(always)]
pub(crate) fn rough_exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    exp_with::<S, 8>(x)
}

/// Integers under 2^51, as floats.
#[inline(always)]
fn to_float<S: Simd>(integers: u64x4<S>) -> Lanes<S> {
    Lanes::from_bits(integers | ROUNDER.to_bits()) - ROUNDER
}

/// The natural logarithm of a positive, finite number.
#[inline(always)]
pub(crate) fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Split x into 2^k m with m near 1, where ln m = 2 artanh((m - 1) / (m + 1)) converges fast.
    let bits = x.to_bits() + (1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let mantissa = Lanes::from_bits((bits & MANTISSA) + FRAC_1_SQRT_2.to_bits());
    let exponent = to_float(bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial::<S, 8>(ratio * ratio, |n| 2.0 / (2 * n + 1) as f64);
    exponent.mul_add(LN_2, ratio * series)
}

/// The sine and cosine of `turns` whole turns, for `turns` from -1/2 to 1/2.
#[inline(always)]
pub(super) fn sin_cos_turns<S: Simd>(turns: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let quarter = turns * FRAC_PI_2;
    let minus_square = -(quarter * quarter);
    let mut sin = quarter * polynomial::<S, 8>(minus_square, |n| INVERSE_FACTORIALS[2 * n + 1]);
    let mut cos = polynomial::<S, 8>(minus_square, |n| INVERSE_FACTORIALS[2 * n]);
    for _ in 0..2 {
        (sin, cos) = ((sin + sin) * cos, (cos - sin) * (cos + sin));
    }
    (sin, cos)
}

/// A sum of logarithms that takes only one: a running product whose exponent is kept apart.
#[derive(Clone, Copy)]
pub(crate) struct LogProduct<S: Simd> {
    mantissa: Lanes<S>,
    biased_exponents: u64x4<S>,
    factors: u32,
}

impl<S: Simd> LogProduct<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            mantissa: splat(simd, 1.0),
            biased_exponents: u64x4::splat(simd, 0),
            factors: 0,
        }
    }

    /// Multiplies by a positive, finite factor.
    #[inline(always)]
    pub fn multiply(&mut self, factor: Lanes<S>) {
        let bits = (self.mantissa * factor).to_bits();
        self.mantissa = Lanes::from_bits((bits & MANTISSA) | 1.0_f64.to_bits());
        self.biased_exponents += bits >> MANTISSA_BITS;
        self.factors += 1;
    }

    #[inline(always)]
    pub fn ln(self) -> Lanes<S> {
        let exponent = to_float(self.biased_exponents) - EXPONENT_BIAS * f64::from(self.factors);
        exponent.mul_add(LN_2, ln(self.mantissa))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn functions_match_the_standard_library() {
        for level in [Level::new(), Level::baseline()] {
            dispatch!(level, simd => for step in -2000..=2000 {
                let x = f64::from(step) * 0.3471;
                let lanes = splat(simd, x);
                assert_relative_eq!(exp(lanes)[0], x.exp(), max_relative = 1e-13, epsilon = 0.0);
                assert_relative_eq!(rough_exp(lanes)[0], x.exp(), max_relative = 1e-8, epsilon = 0.0);
                assert_relative_eq!(ln(splat(simd, x.exp()))[0], x, epsilon = 1e-12);
                let turns = f64::from(step) / 4000.0;
                let (sin, cos) = sin_cos_turns(splat(simd, turns));
                assert_relative_eq!(sin[0], (turns * std::f64::consts::TAU).sin(), epsilon = 1e-13);
                assert_relative_eq!(cos[0], (turns * std::f64::consts::TAU).cos(), epsilon = 1e-13);
            });
        }
    }

    #[test]
    fn a_long_product_neither_overflows_nor_underflows() {
        dispatch!(Level::new(), simd => {
            let factors = [1e-200, 0.3, 1.0, 7e150];
            let mut product = LogProduct::new(simd);
            (0..1000).for_each(|_| product.multiply(Lanes::load_array(simd, factors)));
            assert_relative_eq!(product.ln().to_array()[..], factors.map(|factor| 1000.0 * factor.ln())[..], max_relative = 1e-12);
        });
    }
}
