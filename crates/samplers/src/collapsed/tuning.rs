//! What warm-up learns, and then freezes.

use fearless_simd::{mask64x4, prelude::*};
use fearless_simd_macros::simd;
use skyshoe_priors::FieldPrior;

use super::sites::Kind;
use super::state::State;
use super::state_space::Evidence;
use crate::Likelihood;
use crate::simd::{Lanes, exp, ln, splat};

/// The shortest window whose averages are worth using.
const SHORTEST_WINDOW: usize = 20;

/// No proposal aims at an increment larger than this, even where the data say nothing.
const LARGEST_JUMP: f64 = 1000.0;

/// The point about which a cell's likelihood is expanded.
#[derive(Debug, Clone, Copy)]
pub(super) struct Centre {
    pub log_ne: f64,
    /// exp(-log_ne).
    pub rate: f64,
    /// Whether the cell wanders too far for one Gaussian to follow it.
    pub loose: bool,
}

impl Centre {
    fn new(log_ne: f64, loose: bool) -> Self {
        Self {
            log_ne,
            rate: (-log_ne).exp(),
            loose,
        }
    }
}

/// The sizes, as global times local scale, that matter to the data at one step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Resolution {
    /// The smallest that they can tell from zero.
    pub noise: f64,
    /// The typical size that they ask for.
    pub jump: f64,
}

pub(super) struct Tuning {
    pub centres: Vec<Centre>,
    pub resolutions: Vec<Resolution>,
    /// The stride of the random walk on the log global scale.
    pub stride: f64,
    /// The mean and standard deviation of the log global scale, once a window has measured them.
    pub global: Option<(f64, f64)>,
    /// For each kind of site, the angle through which innovations turn towards fresh ones.
    pub angles: [f64; 2],
    pub acceptance: [f64; 2],
}

impl Tuning {
    pub fn new(prior: &FieldPrior, likelihood: &Likelihood) -> Self {
        Self {
            centres: likelihood
                .rough_estimate()
                .into_iter()
                .map(|log_ne| Centre::new(log_ne, true))
                .collect(),
            resolutions: vec![
                Resolution {
                    noise: 0.3,
                    jump: 0.3
                };
                prior.steps().len()
            ],
            stride: 0.7,
            global: None,
            angles: [std::f64::consts::FRAC_PI_2; 2],
            acceptance: [0.8; 2],
        }
    }
}

/// One cell's sums over a window.
#[derive(Clone, Copy)]
struct CellSums<S: Simd> {
    exposure: f64,
    expected: Lanes<S>,
    log_ne: Moments<S>,
    log_noise: Lanes<S>,
    log_jump: Lanes<S>,
}

#[derive(Clone, Copy)]
struct Moments<S: Simd>([Lanes<S>; 2]);

impl<S: Simd> Moments<S> {
    #[inline(always)]
    fn add(&mut self, value: Lanes<S>) {
        self.0 = [self.0[0] + value, value.mul_add(value, self.0[1])];
    }
}

/// Averages over the sweeps of the current window and over the chains.
pub(super) struct Warmup<S: Simd> {
    chains: usize,
    remaining: usize,
    /// The values of `remaining` at which windows end, last first.
    ends: Vec<usize>,
    sweeps: usize,
    cells: Vec<CellSums<S>>,
    log_global: Moments<S>,
}

impl<S: Simd> Warmup<S> {
    /// Each window is as long as all those before it.
    pub fn new(simd: S, cells: usize, chains: usize, sweeps: usize) -> Self {
        let ends = std::iter::successors(Some(sweeps), |end| Some(end / 2))
            .take_while(|&end| end >= SHORTEST_WINDOW);
        let zero = splat(simd, 0.0);
        let empty = CellSums {
            exposure: 0.0,
            expected: zero,
            log_ne: Moments([zero; 2]),
            log_noise: zero,
            log_jump: zero,
        };
        Self {
            chains,
            remaining: sweeps,
            ends: ends.map(|end| sweeps - end).collect(),
            sweeps: 0,
            cells: vec![empty; cells],
            log_global: Moments([zero; 2]),
        }
    }

    pub fn is_over(&self) -> bool {
        self.remaining == 0
    }

    /// The mean over the lanes that hold chains.
    fn mean(&self, values: Lanes<S>) -> f64 {
        values.as_slice()[..self.chains].iter().sum::<f64>() / self.chains as f64
    }

    fn share(&self, mask: mask64x4<S>) -> f64 {
        (0..self.chains).filter(|&lane| mask.test(lane)).count() as f64 / self.chains as f64
    }

    /// Steps shrink through each window, and start afresh in the next.
    fn gain(&self) -> f64 {
        (self.sweeps as f64 + 10.0).powf(-0.6)
    }

    pub fn learn_stride(&self, tuning: &mut Tuning, accepted: mask64x4<S>) {
        tuning.stride =
            (tuning.stride * (self.gain() * (self.share(accepted) - 0.33)).exp()).clamp(1e-3, 5.0);
    }

    pub fn learn_angle(&self, tuning: &mut Tuning, kind: Kind, accepted: mask64x4<S>) {
        let angle = &mut tuning.angles[kind as usize];
        *angle = (*angle * (self.gain() * (self.share(accepted) - 0.5)).exp())
            .clamp(0.1, std::f64::consts::FRAC_PI_2);
        tuning.acceptance[kind as usize] +=
            0.02 * (self.share(accepted) - tuning.acceptance[kind as usize]);
    }

    #[simd]
    pub fn observe(
        &mut self,
        _: S,
        likelihood: &Likelihood,
        state: &State<S>,
        evidence: impl Iterator<Item = Evidence<S>>,
    ) {
        for ((sums, &exposure), &log_ne) in self
            .cells
            .iter_mut()
            .zip(likelihood.exposure())
            .zip(&state.path.log_ne)
        {
            sums.exposure += exposure;
            sums.expected += exp(-log_ne) * exposure;
            sums.log_ne.add(log_ne);
        }
        for (sums, Evidence { site, divisor }) in self.cells.iter_mut().zip(evidence) {
            let variance = (divisor / site.precision).min(LARGEST_JUMP * LARGEST_JUMP);
            let mean = (site.shift / divisor * variance).abs().min(LARGEST_JUMP);
            sums.log_noise += ln(variance) * 0.5;
            sums.log_jump += ln(mean.mul_add(mean, variance)) * 0.5;
        }
        self.log_global.add(ln(state.scales.global));
        self.sweeps += 1;
        self.remaining -= 1;
    }

    /// If a window has just ended, moves its averages into `tuning` and returns true.
    pub fn close_window(&mut self, prior: &FieldPrior, tuning: &mut Tuning) -> bool {
        if self.ends.pop_if(|end| *end == self.remaining).is_none() {
            return false;
        }
        let average = |sum| self.mean(sum) / self.sweeps as f64;
        let spread = |Moments([sum, squares]): Moments<S>| {
            (average(squares) - average(sum).powi(2)).max(0.0).sqrt()
        };
        for (centre, sums) in tuning.centres.iter_mut().zip(&self.cells) {
            // Matching the expected count, rather than the mean, gives the best Gaussian approximation.
            let log_ne = (sums.exposure / self.mean(sums.expected)).ln();
            if log_ne.is_finite() {
                *centre = Centre::new(log_ne, spread(sums.log_ne) > 0.35);
            }
        }
        for ((resolution, sums), step) in tuning
            .resolutions
            .iter_mut()
            .zip(&self.cells)
            .zip(prior.steps())
        {
            let size = |log_sum| average(log_sum).exp() / step.weight;
            *resolution = Resolution {
                noise: size(sums.log_noise),
                jump: 1.5 * size(sums.log_jump),
            };
        }
        tuning.global = Some((
            average(self.log_global.0[0]),
            spread(self.log_global).max(1e-3),
        ));
        *self = Self {
            ends: std::mem::take(&mut self.ends),
            ..Self::new(
                self.log_global.0[0].simd,
                self.cells.len(),
                self.chains,
                self.remaining,
            )
        };
        true
    }
}
