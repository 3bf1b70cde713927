//! Moves that change every branch: of the tree's scale, the clock and the substitution model.

use rand::RngExt;
use skyshoe_genealogy::{CellCounts, Grid};
use skyshoe_stats::Random;

use super::chain::PhylogenyChain;
use super::proposals::{Rescaled, log_size, scale, stretch};
use crate::tree::{BinaryTree, Coalescent};

/// The share of full rounds in which each of the model's parameters moves. They mix faster than the tree.
const PARAMETER_SHARE: f64 = 0.6;

impl PhylogenyChain {
    /// Moves along the learnt directions, of which the first scales the tree, and stretches its top.
    /// A quick round moves only the clock.
    pub(super) fn move_globally(
        &mut self,
        grid: &Grid,
        log_ne: &[f64],
        density: &Coalescent,
        tuning: bool,
        rng: &mut Random,
    ) {
        let is_quick = self.likelihood.mapped.is_some();
        if is_quick && !self.problem.space.has_free_clock() {
            return;
        }
        let value = self
            .likelihood
            .begin_global(&self.state.tree, &self.point.model);
        let mut moves = Moves {
            chain: self,
            grid,
            log_ne,
            rng,
            log_density: density.log_density(),
            value,
        };
        if !is_quick {
            moves.along(0, tuning);
            moves.stretch(tuning);
        }
        for direction in 1..moves.chain.state.directions.steps.len() {
            // The clock and the tree's length hold each other, so the clock moves every time.
            let is_clock = direction == 1 && moves.chain.problem.space.has_free_clock();
            if is_clock || (!is_quick && moves.rng.random_bool(PARAMETER_SHARE)) {
                moves.along(direction, tuning);
            }
        }
        let value = moves.value;
        self.likelihood
            .end_global(&self.state.tree, &self.point.model, value, rng);
        if tuning {
            let position = [log_size(&self.state.tree)]
                .into_iter()
                .chain(self.state.coordinates.iter().copied());
            self.state.directions.observe(position.collect());
        }
    }
}

struct Moves<'a> {
    chain: &'a mut PhylogenyChain,
    grid: &'a Grid,
    log_ne: &'a [f64],
    rng: &'a mut Random,
    /// The current tree's log density under the coalescent.
    log_density: f64,
    /// The current log-likelihood.
    value: f64,
}

impl Moves<'_> {
    fn along(&mut self, direction: usize, tuning: bool) {
        let state = &self.chain.state;
        let step = state.directions.steps[direction].draw(self.rng);
        let coordinates = self.chain.coordinates_along(direction, step);
        let accepted = match direction {
            0 => scale(&state.tree, step)
                .is_some_and(|rescaled| self.attempt(Some(rescaled), coordinates)),
            _ => self.attempt(None, coordinates),
        };
        if tuning {
            self.chain.state.directions.steps[direction].adapt(accepted, 0.05);
        }
    }

    fn stretch(&mut self, tuning: bool) {
        let state = &self.chain.state;
        // Every order of magnitude of the number of nodes is as likely.
        let count = (state.tree.tip_count() as f64).powf(self.rng.random()) as usize;
        let count = count.min(state.tree.tip_count() - 1);
        let log_factor = state.stretch.draw(self.rng) / (count as f64).sqrt();
        let coordinates = state.coordinates.clone();
        let accepted = stretch(&state.tree, count, log_factor)
            .is_some_and(|rescaled| self.attempt(Some(rescaled), coordinates));
        if tuning {
            self.chain.state.stretch.adapt(accepted, 0.02);
        }
    }

    /// The Metropolis-Hastings test of new coordinates, and perhaps new ages.
    fn attempt(&mut self, rescaled: Option<Rescaled>, coordinates: Vec<f64>) -> bool {
        let (tree, log_jacobian) = rescaled.unzip();
        let log_density = match tree.as_ref().map(BinaryTree::events) {
            Some(Ok(events)) => CellCounts::new(&events, self.grid).log_likelihood(self.log_ne),
            Some(Err(_)) => return false,
            None => self.log_density,
        };
        let others = log_density - self.log_density + log_jacobian.unwrap_or(0.0);
        let accepted =
            self.chain
                .test_globally(tree, coordinates, others, &mut self.value, self.rng);
        if accepted {
            self.log_density = log_density;
        }
        accepted
    }
}
