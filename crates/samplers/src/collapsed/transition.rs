//! The proposal that moves the scales, the coefficients and the field together.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;
use skyshoe_priors::FieldPrior;

use super::axes::mirror;
use super::chains::LaneChains;
use super::link::Link;
use super::local_scales::{self, Context};
use super::sites::Kind;
use super::smoother::Smoother;
use super::spikes::Surroundings;
use super::state::{State, blend};
use super::state_space::{Message, Site};
use super::term::Term;
use super::tuning::Plan;
use crate::simd::{Lanes, each, exp, ln, splat};

/// The share of the power's steps that change its sign.
const MIRRORS: f64 = 0.2;

/// Given the local scales, the global one can be far narrower than the margin that a leap draws
/// from, so only this share of its leaps are kept.
const HORSESHOE_LEAPS: f64 = 0.6;

/// Everything that a transition overwrites before it reads.
pub(super) struct Workspace<S: Simd, M: Message<S>> {
    pub proposal: State<S>,
    pub smoother: Smoother<S, M>,
    pub filters: Vec<M::Filter>,
    pub sites: FieldSites<S>,
    pub innovations: Vec<Lanes<S>>,
    // A step of the hyperparameters is tried out in these.
    trial_hyper: Vec<Lanes<S>>,
    pub trial_local: Vec<Lanes<S>>,
    trial_sites: FieldSites<S>,
    pub trial_smoother: Smoother<S, M>,
}

impl<S: Simd, M: Message<S>> Workspace<S, M> {
    pub fn new(simd: S, prior: &FieldPrior, state: &State<S>, local_scales: usize) -> Self {
        let sites = FieldSites {
            cells: vec![Site::new(simd, 0.0, 0.0); prior.cells()],
            log_constant: splat(simd, 0.0),
        };
        Self {
            proposal: state.clone(),
            smoother: Smoother::new(simd, prior.cells()),
            filters: vec![M::prior(simd, prior.level()); local_scales],
            sites: sites.clone(),
            innovations: state.path.log_ne.clone(),
            trial_hyper: state.hyper.clone(),
            trial_local: state.scales.local.clone(),
            trial_sites: sites,
            trial_smoother: Smoother::new(simd, prior.cells()),
        }
    }
}

/// The product of all the terms' sites, as a function of the field.
#[derive(Clone)]
pub(super) struct FieldSites<S: Simd> {
    pub cells: Vec<Site<S>>,
    log_constant: Lanes<S>,
}

impl<S: Simd> FieldSites<S> {
    #[inline(always)]
    fn gather(
        &mut self,
        simd: S,
        kind: Kind,
        link: &Link,
        hyper: &[Lanes<S>],
        terms: &mut [Term<S>],
    ) {
        link.apply(simd, &hyper[1..], terms);
        self.cells.fill(Site::new(simd, 0.0, 0.0));
        self.log_constant = splat(simd, 0.0);
        for term in terms {
            self.log_constant += term.add_sites(simd, kind, &mut self.cells);
        }
    }
}

impl<S: Simd> State<S> {
    /// Computes the predictors and log-likelihoods from the field and the coefficients.
    #[inline(always)]
    pub fn predict(&mut self, simd: S, link: &Link, terms: &mut [Term<S>]) {
        link.apply(simd, &self.hyper[1..], terms);
        for ((term, predictors), total) in terms
            .iter()
            .zip(&mut self.predictors)
            .zip(&mut self.log_likelihoods)
        {
            *total = term.predict(simd, &self.path.log_ne, predictors);
        }
    }
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    /// Fills the proposal from the Gaussian model, and returns the log acceptance ratio.
    ///
    /// The scales and coefficients move reversibly under their marginal likelihood, and the field's
    /// innovations reversibly under the standard normal. So the proposal is reversible for the
    /// approximate posterior, and the ratio is that of the exact likelihood to the approximate one.
    #[simd]
    pub fn propose(&mut self, simd: S, plan: Plan) -> Lanes<S> {
        let (state, work) = (&self.state, &mut self.work);
        let mut log_ratio = splat(simd, 0.0);
        for ((term, predictors), &exact) in self
            .terms
            .iter_mut()
            .zip(&state.predictors)
            .zip(&state.log_likelihoods)
        {
            log_ratio -= exact
                - term
                    .sites(simd, plan.kind)
                    .log_density(simd, predictors, Some(&mut self.random));
        }
        work.sites
            .gather(simd, plan.kind, &self.link, &state.hyper, &mut self.terms);
        work.smoother.smooth(
            simd,
            &self.prior,
            &work.sites.cells,
            state.scales.global,
            &state.scales.local,
        );
        self.random.fill_normal(simd, &mut work.innovations);
        if plan.boldness < 1.0 {
            let persistence = (1.0 - plan.boldness).sqrt();
            work.smoother.recall(
                simd,
                &self.prior,
                &state.scales,
                &state.path,
                persistence,
                &mut work.innovations,
            );
        }

        work.proposal.hyper.copy_from_slice(&state.hyper);
        work.proposal.scales.global = state.scales.global;
        work.proposal
            .scales
            .local
            .copy_from_slice(&state.scales.local);
        let axes = self.tuning.axes.len();
        for turn in 0..axes {
            match if plan.reversed { axes - 1 - turn } else { turn } {
                0 if self.prior.has_local_scales() => self.update_scales(simd, plan),
                axis => self.update_hyper(simd, plan, axis),
            }
        }

        let Workspace {
            proposal,
            smoother,
            innovations,
            ..
        } = &mut self.work;
        smoother.draw(
            simd,
            &self.prior,
            &proposal.scales,
            innovations,
            &mut proposal.path,
        );
        proposal.predict(simd, &self.link, &mut self.terms);
        for ((term, predictors), &exact) in self
            .terms
            .iter_mut()
            .zip(&proposal.predictors)
            .zip(&proposal.log_likelihoods)
        {
            log_ratio += exact
                - term
                    .sites(simd, plan.kind)
                    .log_density(simd, predictors, None);
        }
        log_ratio
    }

    /// The horseshoe's local scales, between two steps of the global scale, in an order that reads the same backwards.
    #[inline(always)]
    fn update_scales(&mut self, simd: S, plan: Plan) {
        let global = Plan {
            leap: plan.leap && self.chooser.random_bool(HORSESHOE_LEAPS),
            ..plan
        };
        self.update_hyper(simd, global, 0);
        let steps = self.prior.steps().len();
        let contested = &self.terms[0].sites(simd, plan.kind).contested;
        let spike =
            Surroundings::choose(contested, steps, &mut self.chooser).filter(|_| !M::CARRIES);
        if let Some(around) = spike {
            self.toggle_spike(simd, around);
        }
        let length = (plan.boldness * steps as f64).ceil() as usize;
        let Workspace {
            smoother,
            proposal,
            filters,
            sites,
            ..
        } = &mut self.work;
        let context = Context {
            prior: &self.prior,
            sites: &sites.cells,
            resolutions: &self.tuning.resolutions,
            first: self.chooser.random_range(0..steps.max(1)),
            length,
            swap: plan.swap,
        };

        local_scales::update(
            simd,
            smoother,
            context,
            &mut proposal.scales,
            filters,
            &mut self.random,
        );
        if let Some(around) = spike {
            self.toggle_spike(simd, around);
        }
        self.update_hyper(simd, global, 0);
    }

    /// One Metropolis-Hastings step of the proposal's hyperparameters, with the field integrated out.
    #[simd]
    fn update_hyper(&mut self, simd: S, plan: Plan, axis: usize) {
        let is_power = self
            .link
            .power_index()
            .is_some_and(|index| index + 1 == axis);
        let moves_global = axis == 0 && self.prior.has_local_scales();
        let mirrored = (is_power && self.chooser.random_bool(MIRRORS)).then_some(axis);
        let (work, axis) = (&mut self.work, &mut self.tuning.axes[axis]);
        let (old, new) = (&mut work.proposal.hyper, &mut work.trial_hyper);
        new.copy_from_slice(old);
        let cautious = plan.boldness < 1.0;
        let leap = plan.leap && axis.can_leap() && !cautious;
        let mut log_ratio = match mirrored {
            Some(power) => mirror(&mut new[power..], &mut self.random),
            None => axis.propose(new, leap, plan.reach, &mut self.random),
        };

        let scale_prior = |log_scale| self.prior.global_scale().log_density(log_scale);
        log_ratio += each(new[0], scale_prior) - each(old[0], scale_prior);
        for ((prior, &old), &new) in self.link.priors().zip(&old[1..]).zip(&new[1..]) {
            log_ratio += (old - new) * (old + new - 2.0 * prior.mean()) * (0.5 * prior.precision());
        }

        // Without coefficients, the sites stay as they are.
        let sites_move = new.len() > 1;
        if sites_move {
            work.trial_sites
                .gather(simd, plan.kind, &self.link, new, &mut self.terms);
        }
        let sites = if sites_move {
            &work.trial_sites
        } else {
            &work.sites
        };
        let (global, scales) = (exp(new[0]), &mut work.proposal.scales);
        let mut local = &scales.local;
        if moves_global {
            let resolutions = &self.tuning.resolutions;
            log_ratio +=
                local_scales::follow(simd, resolutions, scales, global, &mut work.trial_local);
            local = &work.trial_local;
        }
        work.trial_smoother
            .smooth(simd, &self.prior, &sites.cells, global, local);
        log_ratio += (work.trial_smoother.log_evidence + sites.log_constant)
            - (work.smoother.log_evidence + work.sites.log_constant);

        let accepted = ln(self.random.uniform()).simd_lt(log_ratio);
        blend(accepted, new, old);
        scales.global = accepted.select(global, scales.global);
        if moves_global {
            blend(accepted, &work.trial_local, &mut scales.local);
        }
        work.smoother.adopt(accepted, &work.trial_smoother);
        if sites_move {
            for (site, trial) in work.sites.cells.iter_mut().zip(&work.trial_sites.cells) {
                *site = trial.blend(accepted, *site);
            }
            work.sites.log_constant =
                accepted.select(work.trial_sites.log_constant, work.sites.log_constant);
        }
        if !leap && !cautious && mirrored.is_none() && !self.warmup.is_over() {
            axis.learn_stride(self.warmup.average.share(accepted), self.warmup.gain());
        }
    }
}
