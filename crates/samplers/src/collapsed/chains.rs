//! Four chains on one field: starting them, tuning them, reading and storing them.

use fearless_simd::{mask64x4, prelude::*};
use fearless_simd_macros::simd;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use skyshoe_priors::FieldPrior;
use skyshoe_stats::Random;

use super::axes::AxisSums;
use super::centres::Centre;
use super::ladder::Ladder;
use super::link::Link;
use super::rescale;
use super::sites::Kind;
use super::state::{Path, Scales, State};
use super::state_space::Message;
use super::term::Term;
use super::transition::Workspace;
use super::tuning::{Plan, ResolutionSums, Tuning};
use super::warmup::Warmup;
use crate::simd::{LANES, LaneRandom, Lanes, each, ln, splat};
use crate::{Chains, Error, Likelihood, Snapshot, Start};

/// Uncorrected transitions before each window of warm-up. They bring a chain from its dispersed
/// start, or from where earlier sites had trapped it, to where the present sites are accurate.
const SETTLING: usize = 12;

/// Even those are refused if they lose this much log-likelihood: sites fitted to such a draw would trap it.
const LARGEST_SETBACK: f64 = 50.0;

/// The first stride of the log global scale.
const FIRST_STRIDE: f64 = 0.7;

pub(super) struct LaneChains<S: Simd, M: Message<S>> {
    pub simd: S,
    pub prior: FieldPrior,
    pub link: Link,
    pub terms: Vec<Term<S>>,
    pub state: State<S>,
    pub random: LaneRandom<S>,
    /// For the choices that all lanes share.
    pub chooser: Random,
    pub tuning: Tuning,
    pub warmup: Warmup,
    pub work: Workspace<S, M>,
    /// Only while the counts are those of the start.
    pub ladder: Option<Ladder>,
    /// The share of sweeps that end with a [rescaling](Self::rescale).
    rescaling: f64,
    has_long_gap: bool,
    /// Whether the log-likelihoods must be [refreshed](Self::refresh) before they are used.
    is_stale: bool,
    settled: bool,
    axis_sums: AxisSums<S>,
    resolution_sums: Vec<ResolutionSums<S>>,
}

/// All that decides the draws after warm-up.
#[derive(Serialize, Deserialize)]
struct Stored {
    state: Vec<Vec<[f64; LANES]>>,
    random: [[u64; LANES]; 4],
    chooser: Random,
    tuning: Tuning,
    centres: Vec<Vec<Centre>>,
    #[serde(default)]
    has_ladder: bool,
}

impl<S: Simd, M: Message<S>> LaneChains<S, M> {
    /// Chains on the counts of `start` and, if there are any, on `second` counts too.
    pub fn new(simd: S, start: Start<'_>, link: Link, second: Option<&Likelihood>) -> Self {
        let Start {
            prior,
            likelihood,
            seeds,
            warmup,
            ..
        } = start;
        let (cells, steps) = (prior.cells(), prior.steps().len());
        // Lanes without a chain of their own repeat the first.
        let mut sources: [Random; LANES] =
            std::array::from_fn(|lane| seeds.get(lane).unwrap_or(&seeds[0]).rng());
        let level = Lanes::from_fn(simd, |lane| start.dispersed_level(&mut sources[lane]));
        let log_global = Lanes::from_fn(simd, |lane| start.dispersed_log_scale(&mut sources[lane]));
        let terms: Vec<_> = [likelihood]
            .into_iter()
            .chain(second)
            .map(|counts| Term::new(simd, counts))
            .collect();
        let state = State {
            hyper: [log_global]
                .into_iter()
                .chain(link.priors().map(|prior| splat(simd, prior.mean())))
                .collect(),
            scales: Scales {
                global: each(log_global, f64::exp),
                local: vec![splat(simd, 1.0); steps],
            },
            path: Path {
                log_ne: vec![level; cells],
                increments: vec![splat(simd, 0.0); steps],
            },
            predictors: terms.iter().map(|term| term.offsets.clone()).collect(),
            log_likelihoods: vec![level; terms.len()],
        };
        let strides: Vec<f64> = [FIRST_STRIDE]
            .into_iter()
            .chain(link.small_steps())
            .collect();
        let local_scales = if prior.has_local_scales() { steps } else { 0 };
        let mut chains = Self {
            simd,
            prior: prior.clone(),
            link,
            terms,
            work: Workspace::new(simd, prior, &state, local_scales),
            state,
            random: LaneRandom::new(simd, &mut sources),
            chooser: seeds[0].child("plans").rng(),
            tuning: Tuning::new(&strides, local_scales),
            warmup: Warmup::new(seeds.len(), warmup),
            ladder: None,
            rescaling: rescale::share(likelihood),
            has_long_gap: likelihood.has_long_gap(),
            is_stale: true,
            settled: false,
            axis_sums: AxisSums::new(simd, strides.len()),
            resolution_sums: vec![ResolutionSums::new(simd); local_scales],
        };
        chains.refresh();
        chains
    }

    /// Brings the predictors and log-likelihoods up to date, after a change from outside.
    pub fn refresh(&mut self) {
        self.state.predict(self.simd, &self.link, &mut self.terms);
        self.is_stale = false;
    }

    #[simd]
    fn advance(&mut self, simd: S) {
        if self.is_stale {
            self.refresh();
        }
        if !std::mem::replace(&mut self.settled, true) {
            for _ in 0..SETTLING {
                let plan = Plan {
                    kind: Kind::Fitted,
                    boldness: 1.0,
                    reach: 1.0,
                    ..self.tuning.plan(&mut self.chooser)
                };
                let mut sane = self.propose(simd, plan).is_finite();
                for (&new, &old) in self
                    .work
                    .proposal
                    .log_likelihoods
                    .iter()
                    .zip(&self.state.log_likelihoods)
                {
                    sane &= (new - old).simd_gt(-LARGEST_SETBACK);
                }
                self.state.adopt(sane, &mut self.work.proposal);
            }
        }
        let plan = self.tuning.plan(&mut self.chooser);
        let accepted = self.transit(simd, plan);
        if self.chooser.random_bool(self.rescaling) {
            self.rescale(simd);
        }
        if !self.warmup.is_over() {
            self.learn(simd, plan, accepted);
        }
        self.climb(simd);
        if M::CARRIES && self.has_long_gap {
            let plan = self.tuning.plan(&mut self.chooser).across_gap();
            self.transit(simd, plan);
        }
    }

    /// Makes one transition, and returns the lanes that accepted it.
    #[inline(always)]
    fn transit(&mut self, simd: S, plan: Plan) -> mask64x4<S> {
        let log_ratio = self.propose(simd, plan);
        let accepted = ln(self.random.uniform()).simd_lt(log_ratio);
        self.state.adopt(accepted, &mut self.work.proposal);
        accepted
    }

    #[simd]
    fn learn(&mut self, simd: S, plan: Plan, accepted: mask64x4<S>) {
        self.tuning.learn(
            plan,
            self.warmup.average.share(accepted),
            self.warmup.gain(),
        );
        self.axis_sums.add(&self.state.hyper);
        for (term, predictors) in self.terms.iter_mut().zip(&self.state.predictors) {
            term.observe(simd, predictors);
        }
        let sides = self.work.smoother.messages[1..]
            .iter()
            .zip(&self.work.filters);
        for (sums, (message, &filter)) in self.resolution_sums.iter_mut().zip(sides) {
            sums.add(message.join(filter));
        }
        let Some(window) = self.warmup.tick() else {
            return;
        };
        self.axis_sums.refit(&mut self.tuning.axes, window);
        self.axis_sums = AxisSums::new(simd, self.state.hyper.len());
        self.terms
            .iter_mut()
            .for_each(|term| term.close_window(simd, window));
        let steps = self.resolution_sums.iter().zip(self.prior.steps());
        self.tuning.resolutions = steps
            .map(|(sums, step)| sums.resolution(step.weight, window))
            .collect();
        self.resolution_sums.fill(ResolutionSums::new(simd));
        self.settled = self.warmup.is_over();
    }
}

impl<S: Simd, M: Message<S>> Chains for LaneChains<S, M> {
    fn sweep(&mut self) -> Result<(), Error> {
        self.advance(self.simd);
        Ok(())
    }

    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64 {
        for (value, lanes) in log_ne.iter_mut().zip(&self.state.predictors[0]) {
            *value = lanes[chain];
        }
        self.state.scales.global[chain]
    }

    fn read_extensions(&self, chain: usize) -> Vec<f64> {
        let values = self.state.hyper[1..]
            .iter()
            .chain(&self.state.log_likelihoods[1..]);
        values.map(|lanes| lanes[chain]).collect()
    }

    fn deform(&mut self, deformation: &crate::Deformation) -> Option<f64> {
        // Covariates and sampling times are tied to the calendar.
        if self.terms.len() > 1 || self.state.hyper.len() > 1 {
            return None;
        }
        let log_ratio = self.state.deform(self.simd, &self.prior, deformation)?;
        // Most deformations are undone, so the log-likelihood waits for the next sweep.
        self.state.predictors[0].copy_from_slice(&self.state.path.log_ne);
        self.is_stale = true;
        Some(log_ratio)
    }

    fn set_likelihood(&mut self, likelihood: &Likelihood) -> Result<(), Error> {
        Error::same_cells(self.prior.cells(), likelihood.cells())?;
        self.terms[0].set_likelihood(likelihood);
        self.ladder = None;
        self.rescaling = rescale::share(likelihood);
        self.has_long_gap = likelihood.has_long_gap();
        self.is_stale = true;
        Ok(())
    }

    fn save(&self) -> Option<Snapshot> {
        let stored = Stored {
            state: self
                .state
                .clone()
                .parts()
                .map(|part| part.iter().map(|lanes| lanes.to_array()).collect())
                .collect(),
            random: self.random.words(),
            chooser: self.chooser.clone(),
            tuning: self.tuning.clone(),
            centres: self
                .terms
                .iter()
                .map(|term| term.centres().to_vec())
                .collect(),
            has_ladder: self.ladder.is_some(),
        };
        Snapshot::new(&stored).filter(|_| self.warmup.is_over())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let stored: Stored = snapshot.open()?;
        let fits = self
            .state
            .parts()
            .map(|part| part.len())
            .eq(stored.state.iter().map(Vec::len))
            && self
                .terms
                .iter()
                .map(|term| term.centres().len())
                .eq(stored.centres.iter().map(Vec::len))
            && (stored.tuning.axes.len(), stored.tuning.resolutions.len())
                == (self.tuning.axes.len(), self.tuning.resolutions.len());
        if !fits {
            return Err(Error::Snapshot("it belongs to another model".into()));
        }
        for (lanes, &values) in self
            .state
            .parts()
            .flatten()
            .zip(stored.state.iter().flatten())
        {
            *lanes = Lanes::load_array(self.simd, values);
        }
        self.terms
            .iter_mut()
            .zip(stored.centres)
            .for_each(|(term, centres)| term.set_centres(centres));
        self.random = LaneRandom::from_words(self.simd, stored.random);
        (self.chooser, self.tuning, self.settled) = (stored.chooser, stored.tuning, true);
        self.ladder.take_if(|_| !stored.has_ladder);
        self.warmup.skip();
        self.is_stale = true;
        Ok(())
    }
}
