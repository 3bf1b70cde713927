//! One chain's tree, clock and substitution model.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_samplers::Chains;
use skyshoe_sequence::{Ancestry, Pruner};
use skyshoe_stats::{Random, Seed};

use super::likelihood::Likelihood;
use super::parameters::{Point, Space};
use super::parsimony::Parsimony;
use super::start::Start;
use super::tuning::{Directions, Step};
use super::{AlignmentError, Ancestors, DatedAlignment, Distribution};
use crate::tree::{BinaryTree, Coalescent};
use crate::{LatentTree, Settings};

/// The spread of the default prior on the log clock rate: its 95% interval spans five decades.
const CLOCK_LOG_SD: f64 = 3.0;

/// Ancestors are sampled when no more than this share of sites changes on an average branch, and
/// there are at least this many patterns to sum over otherwise.
const SAMPLE_BELOW_DIVERGENCE: f64 = 1.5e-3;
const SAMPLE_FROM_PATTERNS: usize = 400;

/// An added change costs about its probability on an average branch. The guide charges this many
/// times less, because changes fall mostly on fast sites, and because parsimony is only a guide.
const GUIDE_TEMPERING: f64 = 13.0;

/// The rounds in a sweep with summed, and with sampled, ancestors. The substitutions hold the ages
/// less where the sequences are closer, so more quick rounds pay there.
const ROUNDS: [usize; 2] = [10, 20];

/// The most memory that all chains' partial likelihoods may take.
const MOST_GIGABYTES: f64 = 16.0;

/// What all chains share.
#[derive(Debug)]
pub(super) struct Problem {
    pub data: DatedAlignment,
    pub space: Space,
    /// How much less often a regraft is proposed for each change that it adds.
    pub change_weight: f64,
    pub samples_ancestors: bool,
}

impl Problem {
    pub fn new(
        data: &DatedAlignment,
        settings: &Settings,
        seed: Seed,
    ) -> Result<Self, AlignmentError> {
        let stated = settings.clock_prior();
        if stated.is_none() && !data.is_serial() {
            return Err(AlignmentError::NoTimeScale);
        }

        let patterns = data.alignment().patterns().len();
        let rough = Start::new(data, stated.and_then(Distribution::centre), &mut seed.rng());
        let clock = stated.unwrap_or(Distribution::LogNormal {
            median: rough.clock_rate,
            log_sd: CLOCK_LOG_SD,
        });
        let samples_ancestors = match settings.ancestors {
            Ancestors::Summed => false,
            Ancestors::Sampled => true,
            Ancestors::Auto => {
                rough.divergence < SAMPLE_BELOW_DIVERGENCE && patterns >= SAMPLE_FROM_PATTERNS
            }
        };
        let numbers = 4 * settings.substitution.gamma_categories.unwrap_or(1) + 1;
        let gigabytes =
            (settings.chains * data.alignment().tips()) as f64 * (patterns * numbers) as f64 * 8e-9;
        if !samples_ancestors && gigabytes > MOST_GIGABYTES {
            return Err(AlignmentError::TooLarge(gigabytes));
        }
        Ok(Self {
            data: data.clone(),
            space: Space {
                settings: settings.clone(),
                clock,
            },
            change_weight: (GUIDE_TEMPERING * rough.divergence).min(0.5),
            samples_ancestors,
        })
    }
}

/// All that a chain has sampled and learnt, apart from its ancestral sequences.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct State {
    pub tree: BinaryTree,
    pub coordinates: Vec<f64>,
    pub walk: Step,
    pub stretch: Step,
    /// Over the tree's log size, and then the coordinates.
    pub directions: Directions,
}

/// A Markov chain on the tree and on how sequences evolve along it, given the population's size.
#[derive(Debug, Clone)]
pub(super) struct PhylogenyChain {
    pub problem: Arc<Problem>,
    pub state: State,
    /// The model at the state's coordinates.
    pub point: Point,
    pub likelihood: Likelihood,
    pub parsimony: Parsimony,
    /// Whether this is a quick round, but the substitutions could not be drawn.
    is_resting: bool,
}

impl PhylogenyChain {
    /// Starts from a parsimony tree of its own.
    pub fn new(problem: Arc<Problem>, rng: &mut Random) -> Result<Self, AlignmentError> {
        let (data, space) = (&problem.data, &problem.space);
        let mut point = space.point(&[]).ok_or(AlignmentError::Impossible)?;
        let mut coordinates = vec![0.0; point.dimension];
        let mut directions = Directions::new(1 + point.dimension);
        let (centre, is_stated) = (
            point.model.clock_rate(),
            space.settings.clock_prior().is_some(),
        );
        let Start {
            tree, clock_rate, ..
        } = Start::new(data, is_stated.then_some(centre), rng);
        if space.has_free_clock() {
            coordinates[0] = (clock_rate / centre).ln();
            point = space
                .point(&coordinates)
                .ok_or(AlignmentError::Impossible)?;
            // An older tree has a slower clock.
            directions.vectors[0][1] = -1.0;
        }

        let mut pruner = Pruner::new(data.alignment(), point.model.clone());
        if !pruner.evaluate(&tree, &point.model).is_finite() {
            return Err(AlignmentError::Impossible);
        }
        let ancestry = problem
            .samples_ancestors
            .then(|| Ancestry::new(data.alignment(), &tree, point.model.clone(), rng));
        let walk = Step::new((tree_length(&tree) / tree.node_count() as f64).sqrt());
        Ok(Self {
            state: State {
                tree,
                coordinates,
                walk,
                stretch: Step::new(0.5),
                directions,
            },
            point,
            likelihood: Likelihood::new(pruner, ancestry),
            parsimony: Parsimony::new(data.alignment(), 2),
            problem,
            is_resting: false,
        })
    }

    /// The coordinates after a step along one of the directions. Given the substitutions, only the
    /// clock follows.
    pub fn coordinates_along(&self, direction: usize, step: f64) -> Vec<f64> {
        let free = match self.likelihood.mapped {
            Some(_) => usize::from(self.problem.space.has_free_clock()),
            None => self.point.dimension,
        };
        let mut coordinates = self.state.coordinates.clone();
        let slopes = &self.state.directions.vectors[direction][1..=free];
        for (coordinate, slope) in coordinates.iter_mut().zip(slopes) {
            *coordinate += step * slope;
        }
        coordinates
    }

    /// The Metropolis-Hastings test of new coordinates, and perhaps new ages, which are adopted if they pass.
    ///
    /// `others` is the log ratio of all but the sequences' likelihood and the coordinates' prior.
    /// `current` is that log-likelihood, and is kept up to date.
    pub fn test_globally(
        &mut self,
        tree: Option<BinaryTree>,
        coordinates: Vec<f64>,
        others: f64,
        current: &mut f64,
        rng: &mut Random,
    ) -> bool {
        let point = match coordinates == self.state.coordinates {
            true => Some(self.point.clone()),
            false => self.problem.space.point(&coordinates),
        };
        let Some(point) = point else { return false };
        let proposed = self
            .likelihood
            .global(tree.as_ref().unwrap_or(&self.state.tree), &point.model);
        let log_ratio = (proposed - *current) + (point.log_prior - self.point.log_prior) + others;
        let accepted = rng.random::<f64>() < log_ratio.exp();
        if accepted {
            (*current, self.point, self.state.coordinates) = (proposed, point, coordinates);
            if let Some(tree) = tree {
                self.state.tree = tree;
            }
        }
        accepted
    }
}

fn tree_length(tree: &BinaryTree) -> f64 {
    (0..tree.node_count())
        .map(|node| tree.branch_length(node))
        .sum()
}

impl LatentTree for PhylogenyChain {
    const FIELD_SWEEPS: usize = 2;

    fn rounds(&self) -> usize {
        ROUNDS[usize::from(self.problem.samples_ancestors)]
    }

    /// All rounds but the last are quick ones, given the substitutions.
    fn begin_round(&mut self, round: usize, rng: &mut Random) {
        let (model, is_last) = (&self.point.model, round + 1 == self.rounds());
        if is_last {
            self.likelihood.unmap(model);
        } else if round == 0 {
            (self.likelihood).map(&self.state.tree, model, rng);
        }
        self.is_resting = !is_last && self.likelihood.mapped.is_none();
    }

    fn update(&mut self, grid: &Grid, log_ne: &[f64], tuning: bool, rng: &mut Random) {
        if self.is_resting {
            return;
        }
        let tuning = tuning && self.likelihood.mapped.is_none();
        let mut density = Coalescent::new(&self.state.tree, grid, log_ne);
        self.tour(&mut density, tuning, rng);
        self.move_globally(grid, log_ne, &density, tuning, rng);
    }

    fn update_jointly(&mut self, grid: &Grid, field: &mut dyn Chains, rng: &mut Random) {
        if !self.is_resting {
            self.move_with_field(grid, field, rng);
        }
    }

    fn counts(&self, grid: &Grid) -> CellCounts {
        CellCounts::new(&self.events(), grid)
    }

    fn events(&self) -> Events {
        self.state
            .tree
            .events()
            .expect("every move keeps the tree dated")
    }

    fn parameter_names(&self) -> Vec<String> {
        let model = self.point.columns.iter().map(|&(name, _)| name);
        ["root_height", "tree_length", "sequence_log_likelihood"]
            .into_iter()
            .chain(model)
            .map(String::from)
            .collect()
    }

    fn parameters(&self) -> Vec<f64> {
        let tree = &self.state.tree;
        let log_likelihood = self.likelihood.reported(tree, &self.point.model);
        let model = self.point.columns.iter().map(|&(_, value)| value);
        [tree.age(tree.root()), tree_length(tree), log_likelihood]
            .into_iter()
            .chain(model)
            .collect()
    }
}
