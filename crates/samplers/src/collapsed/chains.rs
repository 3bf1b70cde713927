//! The transition that four chains take together.

use fearless_simd::{mask64x4, prelude::*};
use fearless_simd_macros::simd;
use rand::RngExt;
use skyshoe_priors::FieldPrior;
use skyshoe_stats::Random;

use super::global_scale;
use super::local_scales::{self, Context};
use super::sites::{Kind, Sites, exact_log_density};
use super::smoother::Smoother;
use super::state::{Path, Scales, State};
use super::state_space::Message;
use super::tuning::{Tuning, Warmup};
use crate::simd::{LANES, LaneRandom, Lanes, each, exp, ln, splat};
use crate::{Chains, Error, Likelihood, Start, sampler::same_cells};

/// Uncorrected transitions that bring the dispersed starts to where the sites are accurate.
const SETTLING: usize = 20;

pub(super) struct LaneChains<S: Simd, M: Message<S>> {
    simd: S,
    prior: FieldPrior,
    likelihood: Likelihood,
    state: State<S>,
    random: LaneRandom<S>,
    /// Picks the kind of transition, which all lanes share.
    chooser: Random,
    tuning: Tuning,
    warmup: Warmup<S>,
    settled: bool,
    sites: Sites<S>,
    // The rest is working space.
    proposal: State<S>,
    smoother: Smoother<S, M>,
    spare: Smoother<S, M>,
    filters: Vec<M::Filter>,
    innovations: Vec<Lanes<S>>,
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    pub fn new(simd: S, start: Start<'_>) -> Self {
        let Start {
            prior,
            likelihood,
            seeds,
            warmup,
        } = start;
        let (cells, steps) = (prior.cells(), prior.steps().len());
        // Lanes without a chain of their own repeat the first.
        let mut sources: [Random; LANES] =
            std::array::from_fn(|lane| seeds.get(lane).unwrap_or(&seeds[0]).rng());
        let level = Lanes::from_fn(simd, |lane| start.dispersed_level(&mut sources[lane]));
        let global = Lanes::from_fn(simd, |lane| {
            start.dispersed_log_scale(&mut sources[lane]).exp()
        });
        let path = Path {
            log_ne: vec![level; cells],
            increments: vec![splat(simd, 0.0); steps],
        };
        let state = State {
            scales: Scales {
                global,
                local: vec![splat(simd, 1.0); steps],
            },
            log_likelihood: exact_log_density(simd, likelihood, &path.log_ne),
            path,
        };
        let (tuning, mut sites) = (Tuning::new(prior, likelihood), Sites::new(simd));
        sites.fit(likelihood, &tuning.centres);
        Self {
            simd,
            prior: prior.clone(),
            likelihood: likelihood.clone(),
            proposal: state.clone(),
            state,
            random: LaneRandom::new(simd, &mut sources),
            chooser: seeds[0].child("kinds").rng(),
            tuning,
            warmup: Warmup::new(simd, cells, seeds.len(), warmup),
            settled: false,
            sites,
            smoother: Smoother::new(simd, cells),
            spare: Smoother::new(simd, cells),
            filters: vec![
                M::prior(simd, prior.level());
                if prior.has_local_scales() { steps } else { 0 }
            ],
            innovations: vec![level; cells],
        }
    }

    /// Proposes scales and a trajectory from the Gaussian model, and returns the log acceptance ratio.
    ///
    /// The scales move reversibly under their marginal likelihood, and the innovations reversibly
    /// under the standard normal. So the proposal is reversible for the approximate posterior, and
    /// the ratio is that of the exact likelihood to the approximate one.
    #[simd]
    fn propose(&mut self, simd: S, kind: Kind, persistence: f64) -> Lanes<S> {
        let State {
            scales,
            path,
            log_likelihood,
        } = &self.state;
        let old_error = *log_likelihood
            - self
                .sites
                .log_density(simd, kind, &path.log_ne, Some(&mut self.random));
        self.smoother.smooth(
            simd,
            &self.prior,
            self.sites.of(kind),
            scales.global,
            &scales.local,
        );
        self.random.fill_normal(simd, &mut self.innovations);
        if persistence > 0.0 {
            self.smoother.recall(
                simd,
                &self.prior,
                scales,
                path,
                persistence,
                &mut self.innovations,
            );
        }

        self.proposal.scales.global = scales.global;
        if self.prior.has_local_scales() {
            self.proposal.scales.local.copy_from_slice(&scales.local);
            self.update_global_scale(simd, kind, false);
            let context = Context {
                prior: &self.prior,
                sites: self.sites.of(kind),
                resolutions: &self.tuning.resolutions,
            };
            local_scales::update(
                simd,
                &mut self.smoother,
                context,
                &mut self.proposal.scales,
                &mut self.filters,
                &mut self.random,
            );
            self.update_global_scale(simd, kind, false);
        } else {
            let leap = self.chooser.random_bool(0.8);
            self.update_global_scale(simd, kind, leap);
        }

        let State {
            scales,
            path,
            log_likelihood,
        } = &mut self.proposal;
        self.smoother
            .draw(simd, &self.prior, scales, &self.innovations, path);
        *log_likelihood = exact_log_density(simd, &self.likelihood, &path.log_ne);
        *log_likelihood - self.sites.log_density(simd, kind, &path.log_ne, None) - old_error
    }

    /// One Metropolis-Hastings step on the proposal's global scale, with the local scales fixed.
    #[simd]
    fn update_global_scale(&mut self, simd: S, kind: Kind, leap: bool) {
        let scales = &mut self.proposal.scales;
        let old = ln(scales.global);
        let independent = self.tuning.global.filter(|_| leap);
        let new = match independent {
            Some(moments) => global_scale::leap(old, moments, &mut self.random),
            None => global_scale::walk(old, &self.tuning, &mut self.random),
        };
        let global = exp(new.log_scale);
        self.spare.smooth(
            simd,
            &self.prior,
            self.sites.of(kind),
            global,
            &scales.local,
        );
        let log_prior = |log_scale| self.prior.global_scale().log_density(log_scale);
        let log_ratio = self.spare.log_evidence - self.smoother.log_evidence
            + each(new.log_scale, log_prior)
            - each(old, log_prior)
            + new.log_hastings;
        let accepted = ln(self.random.uniform()).simd_lt(log_ratio);
        self.smoother.adopt(accepted, &self.spare);
        scales.global = accepted.select(global, scales.global);
        if independent.is_none() && !self.warmup.is_over() {
            self.warmup.learn_stride(&mut self.tuning, accepted);
        }
    }

    #[simd]
    fn settle(&mut self, simd: S) {
        for _ in 0..SETTLING {
            let finite = self.propose(simd, Kind::Fitted, 0.0).is_finite();
            self.state.adopt(finite, &self.proposal);
        }
        self.settled = true;
    }

    #[simd]
    fn transition(&mut self, simd: S, kind: Kind) -> mask64x4<S> {
        let angle = self.tuning.angles[kind as usize];
        let persistence = if angle > 1.4 { 0.0 } else { angle.cos() };
        let log_ratio = self.propose(simd, kind, persistence);
        let accepted = ln(self.random.uniform()).simd_lt(log_ratio);
        self.state.adopt(accepted, &self.proposal);
        accepted
    }

    #[simd]
    fn learn(&mut self, simd: S, kind: Kind, accepted: mask64x4<S>) {
        self.warmup.learn_angle(&mut self.tuning, kind, accepted);
        let sides = self.smoother.messages[1..].iter().zip(&self.filters);
        self.warmup.observe(
            simd,
            &self.likelihood,
            &self.state,
            sides.map(
                #[inline(always)]
                |(message, &filter)| message.join(filter),
            ),
        );
        if self.warmup.close_window(&self.prior, &mut self.tuning) {
            self.sites.fit(&self.likelihood, &self.tuning.centres);
        }
    }
}

impl<S: Simd, M: Message<S>> Chains for LaneChains<S, M> {
    fn sweep(&mut self) -> Result<(), Error> {
        if !self.settled {
            self.settle(self.simd);
        }
        let mixed = self.sites.has_mixtures() && self.chooser.random_bool(0.4);
        let kind = if mixed { Kind::Mixed } else { Kind::Fitted };
        let accepted = self.transition(self.simd, kind);
        if !self.warmup.is_over() {
            self.learn(self.simd, kind, accepted);
        }
        Ok(())
    }

    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64 {
        for (value, lanes) in log_ne.iter_mut().zip(&self.state.path.log_ne) {
            *value = lanes[chain];
        }
        self.state.scales.global[chain]
    }

    fn set_likelihood(&mut self, likelihood: &Likelihood) -> Result<(), Error> {
        same_cells(&self.prior, likelihood)?;
        self.likelihood.clone_from(likelihood);
        self.sites.fit(likelihood, &self.tuning.centres);
        self.state.log_likelihood =
            exact_log_density(self.simd, likelihood, &self.state.path.log_ne);
        Ok(())
    }
}
