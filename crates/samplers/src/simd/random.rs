//! Four independent random streams, one in each lane.

use fearless_simd::{prelude::*, u64x4};
use fearless_simd_macros::simd;
use rand::RngExt;
use skyshoe_stats::Random;

use super::{LANES, Lanes, ln, math::sin_cos_turns};

/// The xoshiro256++ generator of Blackman and Vigna, in lanes.
#[derive(Clone, Copy)]
pub(crate) struct LaneRandom<S: Simd>([u64x4<S>; 4]);

#[inline(always)]
fn rotate_left<S: Simd>(words: u64x4<S>, bits: u32) -> u64x4<S> {
    (words << bits) | (words >> (64 - bits))
}

impl<S: Simd> LaneRandom<S> {
    /// Seeds each lane from its own generator.
    pub fn new(simd: S, sources: &mut [Random; LANES]) -> Self {
        Self::from_words(
            simd,
            std::array::from_fn(|_| sources.each_mut().map(|source| source.random())),
        )
    }

    /// The whole state.
    pub fn words(&self) -> [[u64; LANES]; 4] {
        self.0.map(SimdBase::to_array)
    }

    pub fn from_words(simd: S, words: [[u64; LANES]; 4]) -> Self {
        Self(words.map(|lanes| u64x4::load_array(simd, lanes)))
    }

    #[inline(always)]
    fn bits(&mut self) -> u64x4<S> {
        let [a, b, c, d] = self.0;
        let (c, d) = (c ^ a, d ^ b);
        let output = rotate_left(a + self.0[3], 23) + a;
        self.0 = [a ^ d, b ^ c, c ^ (b << 17), rotate_left(d, 45)];
        output
    }

    /// Uniform on (0, 1), never at either end.
    #[inline(always)]
    pub fn uniform(&mut self) -> Lanes<S> {
        Lanes::from_bits((self.bits() >> 12) | 1.0_f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
    }

    /// Two independent standard normal variates, by the Box-Muller transform.
    #[inline(always)]
    pub fn normal_pair(&mut self) -> [Lanes<S>; 2] {
        let radius = (ln(self.uniform()) * -2.0).sqrt();
        let (sin, cos) = sin_cos_turns(self.uniform() - 0.5);
        [radius * sin, radius * cos]
    }

    /// Fills a slice with standard normal variates.
    #[simd]
    pub fn fill_normal(&mut self, _: S, values: &mut [Lanes<S>]) {
        let mut random = *self;
        let (pairs, odd) = values.as_chunks_mut();
        for pair in pairs {
            *pair = random.normal_pair();
        }
        if let [last] = odd {
            *last = random.normal_pair()[0];
        }
        *self = random;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::{Rng, SeedableRng};
    use skyshoe_stats::{Seed, mean, variance};

    use super::*;

    fn sources() -> [Random; LANES] {
        [1, 2, 3, 4].map(|seed| Seed::new(seed).rng())
    }

    #[test]
    fn a_lane_is_the_scalar_generator() {
        let mut state = [0; 32];
        sources()[2].fill_bytes(&mut state);
        let mut scalar = Random::from_seed(state);
        dispatch!(Level::new(), simd => {
            let mut lanes = LaneRandom::new(simd, &mut sources());
            (0..100).for_each(|_| assert_eq!(lanes.bits()[2], scalar.next_u64()));
        });
    }

    #[test]
    fn normal_variates_have_normal_moments_and_tails() {
        let values: Vec<f64> = dispatch!(Level::new(), simd => {
            let mut values = vec![Lanes::splat(simd, 0.0); 62_501];
            LaneRandom::new(simd, &mut sources()).fill_normal(simd, &mut values);
            values.iter().flat_map(|lanes| lanes.to_array()).collect()
        });
        // Each bound is four standard errors.
        assert!(mean(&values).abs() < 0.008);
        assert!((variance(&values) - 1.0).abs() < 0.0114);
        let beyond_two =
            values.iter().filter(|&&value| value > 2.0).count() as f64 / values.len() as f64;
        assert!((beyond_two - 0.02275).abs() < 0.0012);
    }
}
