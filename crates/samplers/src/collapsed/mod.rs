//! The default sampler.

mod chains;
mod global_scale;
mod local_scales;
mod mixtures;
mod sites;
mod smoother;
mod state;
mod state_space;
mod tuning;

use fearless_simd::{Level, Simd, dispatch};
use skyshoe_priors::{FieldPrior, Order};

use crate::{Chains, Effort, Error, FieldSampler, Start, simd::LANES};
use chains::LaneChains;
use state_space::{FirstOrder, SecondOrder};

/// Samples the scales with the field integrated out, and then the field in one block.
///
/// Each cell's likelihood is replaced by a Gaussian, which makes the field a linear state-space
/// model and removes the funnel between it and its scales. A Metropolis test against the true
/// likelihood makes the result exact. A sweep takes time linear in the cells, and advances four
/// chains at once in SIMD lanes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Collapsed;

impl FieldSampler for Collapsed {
    fn name(&self) -> &str {
        "collapsed"
    }

    fn width(&self) -> usize {
        LANES
    }

    fn effort(&self, prior: &FieldPrior) -> Effort {
        let thin = if prior.has_local_scales() { 8 } else { 4 };
        Effort {
            warmup: 1000,
            thin,
            cap: 1_024_000,
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        start.check()?;
        Ok(dispatch!(Level::new(), simd => start_with(simd, start)))
    }
}

fn start_with<S: Simd>(simd: S, start: Start<'_>) -> Box<dyn Chains> {
    match start.prior.order() {
        Order::First => Box::new(LaneChains::<S, FirstOrder<S>>::new(simd, start)),
        Order::Second => Box::new(LaneChains::<S, SecondOrder<S>>::new(simd, start)),
    }
}
