//! What warm-up learns about the proposals, and then freezes.

use fearless_simd::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use skyshoe_stats::Random;

use super::axes::Axis;
use super::sites::{KINDS, Kind};
use super::state_space::Evidence;
use super::warmup::Average;
use crate::simd::{Lanes, ln, splat};

/// No proposal aims at an increment larger than this, even where the data say nothing.
const LARGEST_JUMP: f64 = 1000.0;

/// Where fewer transitions than this are accepted, some are made more cautious.
const LEAST_ACCEPTANCE: f64 = 0.15;

/// The share of transitions that stay bold even then, for a chain that needs a long step.
const ALWAYS_BOLD: f64 = 0.3;

/// Of the transitions without fitted sites, the least and the greatest share that have flat ones. Even
/// where few are accepted, they are a chain's only quick way back from the far tail.
const FLAT: [f64; 2] = [0.1, 0.4];

/// The share of the field that is renewed [across a gap](Plan::across_gap).
const GAP_BOLDNESS: f64 = 0.2;

/// The share of hyperparameter steps that are independent draws. The rest walk, to reach the tails.
const LEAPS: f64 = 0.85;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tuning {
    pub axes: Vec<Axis>,
    pub resolutions: Vec<Resolution>,
    /// The recent rate of acceptance under fitted sites.
    fitted_acceptance: f64,
    /// For each kind of site, the share of the state that a transition renews.
    boldness: [f64; KINDS],
}

/// The random choices that shape one transition, which all lanes share.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub kind: Kind,
    pub boldness: f64,
    /// The length of a hyperparameter's step, in strides.
    pub reach: f64,
    /// Whether the moves run in reverse order. The coin toss makes their sequence reversible.
    pub reversed: bool,
    pub leap: bool,
    pub swap: bool,
}

impl Plan {
    /// Moves the global scale by a whole stride while the field nearly keeps its shape.
    ///
    /// At order 2, log Ne arches over a long gap to a height in proportion to that scale. A field drawn
    /// afresh would usually plunge instead, so the scale's upper tail would be slow to enter and to leave.
    pub fn across_gap(self) -> Self {
        Self {
            kind: Kind::Flat,
            boldness: GAP_BOLDNESS,
            reach: 1.0,
            ..self
        }
    }
}

impl Tuning {
    pub fn new(strides: &[f64], local_scales: usize) -> Self {
        Self {
            axes: Axis::separate(strides),
            resolutions: vec![
                Resolution {
                    noise: 0.3,
                    jump: 0.3
                };
                local_scales
            ],
            fitted_acceptance: 0.5,
            boldness: [1.0; KINDS],
        }
    }

    pub fn plan(&self, chooser: &mut Random) -> Plan {
        // Fitted sites mix faster where they work; mixtures reach the tails that they miss.
        let fitted = chooser.random_bool(self.fitted_acceptance.clamp(0.25, 0.6));
        let flat = FLAT[0] + (FLAT[1] - FLAT[0]) * self.boldness[Kind::Flat as usize];
        let kind = if fitted {
            Kind::Fitted
        } else if chooser.random_bool(flat) {
            Kind::Flat
        } else {
            Kind::Pooled
        };
        let boldness = if chooser.random_bool(ALWAYS_BOLD) {
            1.0
        } else {
            self.boldness[kind as usize]
        };
        Plan {
            kind,
            boldness,
            reach: boldness.sqrt(),
            reversed: chooser.random(),
            leap: chooser.random_bool(LEAPS),
            swap: chooser.random(),
        }
    }

    /// Learns from the share of chains that accepted a transition.
    pub fn learn(&mut self, plan: Plan, acceptance: f64, gain: f64) {
        let boldness = &mut self.boldness[plan.kind as usize];
        if plan.kind == Kind::Fitted {
            self.fitted_acceptance += 0.02 * (acceptance * plan.boldness - self.fitted_acceptance);
        }
        if plan.boldness <= *boldness {
            *boldness =
                (*boldness * (gain * (acceptance - LEAST_ACCEPTANCE)).exp()).clamp(0.01, 1.0);
        }
    }
}

/// The sizes, as global times local scale, that matter to the data at one step.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Resolution {
    /// The smallest that they can tell from zero.
    pub noise: f64,
    /// A generous guess at the size that they ask for.
    pub jump: f64,
}

/// One step's sums of log variances over a window.
#[derive(Clone, Copy)]
pub(super) struct ResolutionSums<S: Simd> {
    noise: Lanes<S>,
    jump: Lanes<S>,
}

impl<S: Simd> ResolutionSums<S> {
    pub fn new(simd: S) -> Self {
        Self {
            noise: splat(simd, 0.0),
            jump: splat(simd, 0.0),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, Evidence { site, divisor }: Evidence<S>) {
        let variance = (divisor / site.precision).min(LARGEST_JUMP * LARGEST_JUMP);
        let mean = (site.shift / divisor * variance).abs().min(LARGEST_JUMP);
        self.noise += ln(variance);
        self.jump += ln(mean.mul_add(mean, variance));
    }

    pub fn resolution(&self, weight: f64, average: Average) -> Resolution {
        let size = |log_variances| (0.5 * average.of(log_variances)).exp() / weight;
        Resolution {
            noise: size(self.noise),
            jump: 1.5 * size(self.jump),
        }
    }
}
