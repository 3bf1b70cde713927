//! Gaussian mixtures that approximate exp(-n x - exp(-x)), for n = 0 to 5.

use fearless_simd::prelude::*;

use super::state_space::Site;
use crate::simd::{Lanes, rough_exp, splat};

pub(super) const MAX_COMPONENTS: usize = MIXTURES[0].len();

/// A cell's likelihood as a tabulated mixture in x = θ - log exposure, times exp(-surplus θ).
pub(super) struct Mixture {
    components: &'static [Component],
    log_exposure: f64,
    surplus: f64,
}

impl Mixture {
    /// `None` where there are so many events that one Gaussian will do.
    pub fn new(events: f64, exposure: f64) -> Option<Self> {
        let tabulated = events as usize;
        Some(Self {
            components: MIXTURES.get(tabulated)?,
            log_exposure: exposure.ln(),
            surplus: events - tabulated as f64,
        })
    }

    /// The running totals of the components' values, and the log of the scale that they are on.
    #[inline(always)]
    pub fn evaluate<'a, S: Simd>(
        &self,
        log_ne: Lanes<S>,
        space: &'a mut [Lanes<S>; MAX_COMPONENTS],
    ) -> (Lanes<S>, &'a [Lanes<S>]) {
        let (x, running) = (
            log_ne - self.log_exposure,
            &mut space[..self.components.len()],
        );
        let mut peak = splat(x.simd, f64::MIN);
        for (value, component) in running.iter_mut().zip(self.components) {
            let distance = x - component.mean;
            *value =
                (distance * distance).mul_add(-0.5 * component.precision, component.log_height);
            peak = peak.max(*value);
        }
        let mut sum = splat(x.simd, 0.0);
        for value in running.iter_mut() {
            sum += rough_exp(*value - peak);
            *value = sum;
        }
        (log_ne.mul_add(-self.surplus, peak), running)
    }

    /// The site of the first component whose running total reaches `point`.
    #[inline(always)]
    pub fn choose<S: Simd>(&self, running: &[Lanes<S>], point: Lanes<S>) -> Site<S> {
        let (simd, first) = (point.simd, self.components[0]);
        let (mut precision, mut mean) = (splat(simd, first.precision), splat(simd, first.mean));
        for (before, component) in running.iter().zip(&self.components[1..]) {
            let passed = before.simd_lt(point);
            precision = passed.select(splat(simd, component.precision), precision);
            mean = passed.select(splat(simd, component.mean), mean);
        }
        Site {
            precision,
            shift: precision.mul_sub(mean + self.log_exposure, self.surplus),
        }
    }
}

/// The function exp(log_height - precision (x - mean)² / 2).
#[derive(Debug, Clone, Copy)]
struct Component {
    log_height: f64,
    mean: f64,
    precision: f64,
}

const fn component(log_height: f64, mean: f64, precision: f64) -> Component {
    Component {
        log_height,
        mean,
        precision,
    }
}

/// The components for each n. Their accuracy affects only the rate of acceptance.
const MIXTURES: [&[Component]; 6] = [
    &[
        component(-1.47573, 0.106626, 3.20067),
        component(-0.61146, 1.51451, 1.32301),
        component(-0.407979, 3.57785, 0.541254),
        component(-0.282355, 7.09635, 0.197592),
        component(-0.244178, 13.7557, 0.0608741),
        component(-0.179015, 26.9532, 0.0162921),
        component(-0.101251, 55.5935, 0.00375547),
        component(-0.0920538, 119.588, 0.00082603),
        component(0.238906, 282.213, 0.000128532),
    ],
    &[
        component(-1.53903, -0.516857, 3.61482),
        component(-1.39066, 0.491076, 1.78319),
        component(-2.58158, 1.7593, 0.772922),
        component(-4.91293, 3.28162, 0.280809),
    ],
    &[
        component(-1.29924, -1.07324, 5.60671),
        component(-1.05483, -0.404429, 3.11927),
        component(-2.32966, 0.331194, 1.55115),
        component(-4.97691, 0.975857, 0.635294),
    ],
    &[
        component(-0.469506, -1.4126, 7.40466),
        component(-0.167302, -0.890309, 4.40584),
        component(-1.45685, -0.357459, 2.37442),
        component(-4.21715, 0.0144731, 1.06071),
    ],
    &[
        component(0.722711, -1.66051, 9.12433),
        component(1.07044, -1.22321, 5.68027),
        component(-0.212052, -0.798229, 3.23474),
        component(-3.01731, -0.546443, 1.5427),
    ],
    &[
        component(2.17909, -1.85651, 10.7955),
        component(2.56534, -1.47579, 6.94852),
        component(1.29835, -1.11824, 4.12271),
        component(-1.52225, -0.930045, 2.06988),
    ],
];
