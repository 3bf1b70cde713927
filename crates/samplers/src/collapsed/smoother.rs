//! The Gaussian model that the sites and one set of scales define.

use fearless_simd::{mask64x4, prelude::*};
use fearless_simd_macros::simd;
use skyshoe_priors::{FieldPrior, Level};

use super::state::{Path, Scales};
use super::state_space::{Message, Site};
use crate::simd::{Lanes, LogProduct, ln, splat};

/// A message on its way to the present, with the normalising factors that it has shed.
#[derive(Clone, Copy)]
pub(super) struct Pass<S: Simd, M> {
    pub message: M,
    shrinkage: LogProduct<S>,
    fit: Lanes<S>,
}

impl<S: Simd, M: Message<S>> Pass<S, M> {
    #[inline(always)]
    pub fn new(simd: S, oldest: Site<S>) -> Self {
        Self {
            message: M::silent(simd).arrive(oldest),
            shrinkage: LogProduct::new(simd),
            fit: splat(simd, 0.0),
        }
    }

    /// Crosses an increment to the younger cell with this site.
    #[inline(always)]
    pub fn retreat(&mut self, variance: Lanes<S>, carry: f64, site: Site<S>) {
        let Site { precision, shift } = self.message.increment();
        let shrink = variance.mul_add(precision, 1.0).recip();
        self.shrinkage.multiply(shrink);
        self.fit = (variance * shift * shift).mul_add(shrink, self.fit);
        self.message = self.message.widen(variance, shrink, carry).arrive(site);
    }

    /// The log marginal likelihood of the scales, once the pass is at the youngest cell.
    #[inline(always)]
    pub fn log_evidence(self, level: Level) -> Lanes<S> {
        let Site { precision, shift } = level_posterior(self.message, level);
        (self.shrinkage.ln() + self.fit - ln(precision) + shift * shift / precision) * 0.5
    }
}

/// Nothing carries into the youngest cell, so its log Ne plays the part of an increment.
#[inline(always)]
fn level_posterior<S: Simd, M: Message<S>>(youngest: M, level: Level) -> Site<S> {
    let Site { precision, shift } = youngest.increment();
    Site {
        precision: precision + level.precision(),
        shift: shift + level.precision() * level.mean(),
    }
}

/// Every cell's message, which together give the field's distribution one increment at a time.
#[derive(Clone)]
pub(super) struct Smoother<S: Simd, M> {
    pub messages: Vec<M>,
    /// The log marginal likelihood of the scales, with the field integrated out.
    pub log_evidence: Lanes<S>,
}

impl<S: Simd, M: Message<S>> Smoother<S, M> {
    pub fn new(simd: S, cells: usize) -> Self {
        Self {
            messages: vec![M::silent(simd); cells],
            log_evidence: splat(simd, 0.0),
        }
    }

    /// Passes messages from the oldest cell to the youngest.
    #[simd]
    pub fn smooth(
        &mut self,
        simd: S,
        prior: &FieldPrior,
        sites: &[Site<S>],
        global: Lanes<S>,
        local: &[Lanes<S>],
    ) {
        let steps = prior.steps();
        let mut pass = Pass::<S, M>::new(simd, sites[steps.len()]);
        self.messages[steps.len()] = pass.message;
        for (((step, &local), &site), message) in steps
            .iter()
            .zip(local)
            .zip(sites)
            .zip(&mut self.messages)
            .rev()
        {
            pass.retreat(Scales::variance(global, local, step), step.carry, site);
            *message = pass.message;
        }
        self.log_evidence = pass.log_evidence(prior.level());
    }

    /// Takes `other`'s lanes where `mask` is set.
    #[simd]
    pub fn adopt(&mut self, mask: mask64x4<S>, other: &Self) {
        for (message, other) in self.messages.iter_mut().zip(&other.messages) {
            *message = other.blend(mask, *message);
        }
        self.log_evidence = mask.select(other.log_evidence, self.log_evidence);
    }

    /// Turns standard normal `innovations` into a draw of the field.
    #[simd]
    pub fn draw(
        &self,
        simd: S,
        prior: &FieldPrior,
        scales: &Scales<S>,
        innovations: &[Lanes<S>],
        path: &mut Path<S>,
    ) {
        let level = level_posterior(self.messages[0], prior.level());
        let mut log_ne = level.shift / level.precision + innovations[0] / level.precision.sqrt();
        let mut change = splat(simd, 0.0);
        path.log_ne[0] = log_ne;
        let inputs = prior
            .steps()
            .iter()
            .zip(&scales.local)
            .zip(&self.messages[1..])
            .zip(&innovations[1..]);
        let outputs = path.increments.iter_mut().zip(&mut path.log_ne[1..]);
        for ((((step, &local), &message), &innovation), (increment, cell)) in inputs.zip(outputs) {
            let variance =
                conditional_variance(message, Scales::variance(scales.global, local, step));
            let carried = change * step.carry;
            *increment =
                variance.mul_add(message.pull(log_ne, carried), variance.sqrt() * innovation);
            change = if M::CARRIES {
                carried + *increment
            } else {
                *increment
            };
            log_ne += change;
            *cell = log_ne;
        }
    }

    /// Makes `innovations` into `persistence` times those that would [draw](Self::draw) `path`, plus
    /// as much of themselves as keeps them standard normal.
    #[simd]
    pub fn recall(
        &self,
        simd: S,
        prior: &FieldPrior,
        scales: &Scales<S>,
        path: &Path<S>,
        persistence: f64,
        innovations: &mut [Lanes<S>],
    ) {
        let freshness = (1.0 - persistence * persistence).sqrt();
        let level = level_posterior(self.messages[0], prior.level());
        let first = (path.log_ne[0] - level.shift / level.precision) * level.precision.sqrt();
        innovations[0] = first.mul_add(persistence, innovations[0] * freshness);
        let mut change = splat(simd, 0.0);
        let inputs = prior
            .steps()
            .iter()
            .zip(&scales.local)
            .zip(&self.messages[1..]);
        let taken = path
            .increments
            .iter()
            .zip(&path.log_ne)
            .zip(&mut innovations[1..]);
        for (((step, &local), &message), ((&increment, &log_ne), innovation)) in inputs.zip(taken) {
            let variance =
                conditional_variance(message, Scales::variance(scales.global, local, step));
            let carried = change * step.carry;
            let old =
                (-variance).mul_add(message.pull(log_ne, carried), increment) / variance.sqrt();
            *innovation = old.mul_add(persistence, *innovation * freshness);
            change = carried + increment;
        }
    }
}

/// An increment's variance given the state before it and the older cells.
#[inline(always)]
fn conditional_variance<S: Simd, M: Message<S>>(message: M, variance: Lanes<S>) -> Lanes<S> {
    variance / variance.mul_add(message.increment().precision, 1.0)
}
