//! Passing between a nearly flat trajectory and a rough one, under a Gaussian prior.
//!
//! A burst of coalescences may be chance or a real dip, and the global scale then has a mode for each.
//! Warm-up fits its sites to one, and a chain may never see the other. The ladder owes nothing to
//! warm-up: each rung is a range of the global scale, with the Laplace approximation of the field there.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::chains::LaneChains;
use super::state::State;
use super::state_space::{Message, Site};
use crate::Start;
use crate::simd::{LANES, Lanes, each, exp, ln, splat};

const RUNGS: usize = 32;

/// The width of a rung, in the log global scale.
const WIDTH: f64 = 0.5;

/// How far the lowest rung begins below the prior's centre.
const DEPTH: f64 = 4.0;

const NEWTON_STEPS: usize = 12;

/// A tangent is moved no further than this in one step, since the likelihood is far from quadratic.
const LONGEST_STEP: f64 = 2.0;

/// A mode this far below the highest, in log density, is not worth the cost of the move.
const NEGLIGIBLE: f64 = 8.0;

pub(super) struct Ladder {
    /// The log global scale at the foot of the lowest rung.
    foot: f64,
    rungs: Vec<Rung>,
}

struct Rung {
    /// Each cell's precision and shift.
    sites: Vec<[f64; 2]>,
    /// Roughly, the log posterior density of the log global scale.
    height: f64,
}

impl Ladder {
    /// The log of each rung's share of the proposals, up to a constant. It favours the lesser mode.
    fn log_shares(&self) -> impl Iterator<Item = f64> {
        self.rungs.iter().map(|rung| 0.5 * rung.height)
    }

    /// The log global scale below which lies this share of the proposals.
    fn quantile(&self, share: f64) -> f64 {
        let mut left = share * self.log_shares().map(f64::exp).sum::<f64>();
        for (rung, share) in self.log_shares().map(f64::exp).enumerate() {
            if left < share {
                return self.foot + WIDTH * (rung as f64 + left / share);
            }
            left -= share;
        }
        f64::NAN
    }

    fn rung(&self, log_scale: f64) -> Option<usize> {
        let place = (log_scale - self.foot) / WIDTH;
        (0.0..RUNGS as f64)
            .contains(&place)
            .then_some(place as usize)
    }
}

/// The peaks among heights whose greatest is 0.
fn modes(rungs: &[Rung]) -> usize {
    let is_mode = |[below, rung, above]: &&[Rung; 3]| {
        rung.height > below.height.max(-NEGLIGIBLE) && rung.height >= above.height
    };
    rungs.array_windows().filter(is_mode).count()
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    /// Gives chains with no further terms a ladder, if their global scale seems to have several modes.
    pub fn with_ladder(mut self, start: Start<'_>) -> Self {
        if self.prior.has_local_scales() || self.state.hyper.len() > 1 {
            return self;
        }
        let (simd, foot) = (self.simd, start.central_log_scale() - DEPTH);
        let guess = start.likelihood.rough_estimate();
        let mut rungs = Vec::new();
        for first in (0..RUNGS).step_by(LANES) {
            let middles = Lanes::from_fn(simd, |lane| foot + WIDTH * ((first + lane) as f64 + 0.5));
            rungs.extend(self.fit_rungs(simd, middles, start, &guess));
        }
        let top = rungs
            .iter()
            .fold(f64::MIN, |top, rung| top.max(rung.height));
        for rung in &mut rungs {
            rung.height = (rung.height - top).max(f64::MIN);
        }
        self.ladder = (modes(&rungs) > 1).then_some(Ladder { foot, rungs });
        self
    }

    /// Finds the field's mode at each log global scale, by Newton's method.
    #[simd]
    fn fit_rungs(
        &mut self,
        simd: S,
        log_scales: Lanes<S>,
        Start { likelihood, .. }: Start<'_>,
        guess: &[f64],
    ) -> [Rung; LANES] {
        let mut points: Vec<_> = guess.iter().map(|&guess| splat(simd, guess)).collect();
        self.work.innovations.fill(splat(simd, 0.0));
        for _ in 0..NEWTON_STEPS {
            let counts = likelihood.events().iter().zip(likelihood.exposure());
            let sites = self.work.sites.cells.iter_mut().zip(&points);
            for ((site, &point), (&events, &exposure)) in sites.zip(counts) {
                site.precision = exp(-point) * exposure;
                site.shift = site.precision.mul_sub(point + 1.0, events);
            }
            self.draw_at(simd, log_scales);
            for (point, &mode) in points.iter_mut().zip(&self.work.proposal.path.log_ne) {
                *point += (mode - *point).max(-LONGEST_STEP).min(LONGEST_STEP);
            }
        }
        let heights = self.log_weight(simd, &self.work.proposal);
        let sites = &self.work.sites.cells;
        std::array::from_fn(|lane| Rung {
            sites: Vec::from_iter(
                (sites.iter()).map(|site| [site.precision[lane], site.shift[lane]]),
            ),
            height: heights[lane],
        })
    }

    /// Proposes a global scale and a field that do not depend on the current ones.
    #[simd]
    pub fn climb(&mut self, simd: S) {
        let Some(ladder) = self.ladder.take() else {
            return;
        };
        let old_share = self.mount(simd, &ladder, self.state.hyper[0]);
        let (work, scales) = (&mut self.work, &self.state.scales);
        (work.smoother).smooth(
            simd,
            &self.prior,
            &work.sites.cells,
            scales.global,
            &scales.local,
        );
        let old = self.log_weight(simd, &self.state) - old_share;

        let log_scales = each(self.random.uniform(), |share| ladder.quantile(share));
        let new_share = self.mount(simd, &ladder, log_scales);
        self.random.fill_normal(simd, &mut self.work.innovations);
        self.draw_at(simd, log_scales);
        let new = self.log_weight(simd, &self.work.proposal) - new_share;

        let accepted = ln(self.random.uniform()).simd_lt(new - old);
        self.state.adopt(accepted, &mut self.work.proposal);
        self.ladder = Some(ladder);
    }

    /// Takes up the sites of each scale's rung, and returns its log share. Off the ladder that is NaN,
    /// which refuses the move.
    #[inline(always)]
    fn mount(&mut self, simd: S, ladder: &Ladder, log_scales: Lanes<S>) -> Lanes<S> {
        let rungs = log_scales.to_array().map(|log| ladder.rung(log));
        let sites = rungs.map(|rung| &ladder.rungs[rung.unwrap_or(0)].sites);
        for (cell, site) in self.work.sites.cells.iter_mut().enumerate() {
            *site = Site {
                precision: Lanes::from_fn(simd, |lane| sites[lane][cell][0]),
                shift: Lanes::from_fn(simd, |lane| sites[lane][cell][1]),
            };
        }
        Lanes::from_fn(simd, |lane| {
            (rungs[lane].and_then(|rung| ladder.log_shares().nth(rung))).unwrap_or(f64::NAN)
        })
    }

    /// Makes the proposal from the workspace's sites and innovations, at these log global scales.
    #[inline(always)]
    fn draw_at(&mut self, simd: S, log_scales: Lanes<S>) {
        let (work, prior) = (&mut self.work, &self.prior);
        let State {
            hyper,
            scales,
            path,
            ..
        } = &mut work.proposal;
        (hyper[0], scales.global) = (log_scales, exp(log_scales));
        (work.smoother).smooth(simd, prior, &work.sites.cells, scales.global, &scales.local);
        (work.smoother).draw(simd, prior, scales, &work.innovations, path);
        work.proposal.predict(simd, &self.link, &mut self.terms);
    }

    /// The log of a state's posterior density over its field's density under the workspace's smoother.
    #[inline(always)]
    fn log_weight(&self, simd: S, state: &State<S>) -> Lanes<S> {
        let mut approximate = splat(simd, 0.0);
        for (site, &log_ne) in self.work.sites.cells.iter().zip(&state.path.log_ne) {
            approximate += site.log_density(log_ne);
        }
        let prior = each(state.hyper[0], |log| {
            self.prior.global_scale().log_density(log)
        });
        prior + self.work.smoother.log_evidence + (state.log_likelihoods[0] - approximate)
    }
}
