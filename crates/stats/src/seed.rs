//! Random streams named by a path, so that none depends on which others exist.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

/// The random number generator used throughout skyshoe.
pub type Random = Xoshiro256PlusPlus;

/// A node in a tree of random streams.
///
/// A stream is fixed by the root and the path to it, as in `seed.child("chain").index(2)`. The
/// mixer is part of the interface: it is the same on every platform and in every release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seed(u64);

impl Seed {
    /// The root of a tree of streams.
    pub const fn new(value: u64) -> Self {
        Self(value)
    }

    /// The seed for one purpose under this one.
    #[must_use]
    pub fn child(self, name: &str) -> Self {
        // The length goes first, so that "ab" then "c" differs from "a" then "bc".
        let start = self.absorb(1).absorb(name.len() as u64);
        name.bytes().map(u64::from).fold(start, Self::absorb)
    }

    /// The seed for one numbered item under this one.
    #[must_use]
    pub fn index(self, index: u64) -> Self {
        self.absorb(2).absorb(index)
    }

    /// A generator at the start of this seed's stream.
    pub fn rng(self) -> Random {
        Random::seed_from_u64(self.0)
    }

    /// The number from which [`Seed::new`] rebuilds this seed.
    pub const fn value(self) -> u64 {
        self.0
    }

    fn absorb(self, word: u64) -> Self {
        Self(split_mix(split_mix(self.0) ^ word))
    }
}

/// One step of SplitMix64, a bijection in which every input bit reaches every output bit.
fn split_mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
