//! The default sampler.

mod adaptive;
mod axes;
mod centres;
mod chains;
mod deform;
mod ladder;
mod link;
mod local_scales;
mod mixtures;
mod rescale;
mod sites;
mod smoother;
mod spikes;
mod state;
mod state_space;
mod term;
mod transition;
mod tuning;
mod warmup;

use fearless_simd::{Level, Simd, dispatch};
use skyshoe_priors::{FieldPrior, Order};

use crate::{Chains, Effort, Error, FieldSampler, Response, Start, simd::LANES};
use adaptive::Adaptive;
use chains::LaneChains;
use link::Link;
use state_space::{FirstOrder, Message, SecondOrder};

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

    fn takes_extensions(&self) -> bool {
        true
    }

    fn effort(&self, prior: &FieldPrior) -> Effort {
        let thin = if prior.has_local_scales() { 8 } else { 3 };
        Effort {
            warmup: 1000,
            thin,
            cap: 1_024_000,
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        Ok(dispatch!(Level::new(), simd => start_with(simd, start)))
    }
}

fn start_with<S: Simd>(simd: S, start: Start<'_>) -> Box<dyn Chains> {
    match start.prior.order() {
        Order::First => start_at_order::<S, FirstOrder<S>>(simd, start),
        Order::Second => start_at_order::<S, SecondOrder<S>>(simd, start),
    }
}

fn start_at_order<S: Simd, M: Message<S>>(simd: S, start: Start<'_>) -> Box<dyn Chains> {
    let link = Link {
        covariates: start.extensions.covariates.clone(),
        ..Link::default()
    };
    let Some(sampling) = &start.extensions.sampling else {
        return Box::new(LaneChains::<S, M>::new(simd, start, link, None).with_ladder(start));
    };
    match sampling.response {
        Response::Power {
            reference,
            exponent,
        } => {
            let link = Link {
                power: Some(exponent),
                reference,
                rate_covariates: sampling.covariates.clone(),
                ..link
            };
            Box::new(LaneChains::<S, M>::new(
                simd,
                start,
                link,
                Some(&sampling.counts),
            ))
        }
        Response::Adaptive(ref prior) => {
            Box::new(Adaptive::<S, M>::new(simd, start, link, sampling, prior))
        }
    }
}
