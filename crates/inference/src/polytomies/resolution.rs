//! One chain's resolution of the polytomies, and the moves on it.

use rand::RngExt;
use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_stats::Random;

use super::Unresolved;
use super::mutation::{RateSampler, Weight};
use super::unresolved::Group;
use crate::LatentTree;
use crate::tree::{BinaryTree, Coalescent, Event, Proposal};

/// With this many hidden nodes, most branches are too far off in time for a regraft to be accepted.
const LARGE: usize = 32;

/// The branches that a hop looks at in search of one that crosses its age.
const HOP_TRIES: usize = 32;

/// A binary tree that agrees with an unresolved one, with the mutation rate.
#[derive(Debug)]
pub(crate) struct Resolution<'a> {
    input: &'a Unresolved,
    /// The groups that have anything to sample.
    uncertain: Vec<&'a Group>,
    pub(super) tree: BinaryTree,
    density: Coalescent,
    rate: f64,
    /// `None` if the rate is given.
    rate_sampler: Option<RateSampler>,
}

impl<'a> Resolution<'a> {
    /// Starts from a random resolution. The mutation rate is estimated unless it is given.
    pub fn new(input: &'a Unresolved, grid: &Grid, rate: Option<f64>, rng: &mut Random) -> Self {
        let tree = input.resolve(rng);
        let prior_median = 1.0 / input.mean_branch;
        let uncertain = |group: &&Group| group.free || !group.hidden.is_empty();
        Self {
            input,
            uncertain: input.groups.iter().filter(uncertain).collect(),
            density: Coalescent::new(&tree, grid, &vec![0.0; grid.cells()]),
            tree,
            rate: rate.unwrap_or(prior_median),
            rate_sampler: rate
                .is_none()
                .then(|| RateSampler::new(&input.evidence, prior_median)),
        }
    }

    /// Proposes to move each coalescence of a group whose time is unknown.
    fn update_group(&mut self, group: &Group, grid: &Grid, log_ne: &[f64], rng: &mut Random) {
        let reach = self.input.mean_branch.min(1.0 / self.rate);
        for node in group.hidden.clone() {
            if group.hidden.len() >= LARGE {
                self.hop(group, node, rng);
            }
            let (subtree, target) = self.choose(group, node, rng);
            // Whether a target can be reached depends on the pruned tree alone, not on where the
            // subtree now hangs. Sliding instead is therefore as likely from either end of a slide.
            let proposal = (self.tree.propose_regraft(subtree, target, reach, rng))
                .or_else(|| self.tree.propose_slide(node, reach, rng));
            if let Some(proposal) = proposal {
                self.judge(node, proposal, rng);
            }
        }
        if group.free {
            // Where nothing else coalesces, Ne and the wait above the tip can shrink together.
            let size = log_ne[grid.cell_of(self.input.stated_age(group.top))].exp();
            if let Some(proposal) = self.tree.propose_slide(group.top, reach.min(size), rng) {
                self.judge(group.top, proposal, rng);
            }
        }
    }

    /// Proposes to move a hidden node to another branch at the same age.
    ///
    /// As many branches cross that age after the move as before, so the search is symmetric.
    pub(super) fn hop(&mut self, group: &Group, node: usize, rng: &mut Random) {
        for _ in 0..HOP_TRIES {
            let (subtree, target) = self.choose(group, node, rng);
            if let Some(proposal) = self.tree.propose_hop(subtree, target) {
                return self.judge(node, proposal, rng);
            }
        }
    }

    /// A uniformly random child of a hidden node, and branch of its group.
    #[inline]
    fn choose(&self, group: &Group, node: usize, rng: &mut Random) -> (usize, usize) {
        let choice = rng.random_range(0..2 * (group.members.len() + group.hidden.len()));
        let (side, branch) = (choice % 2, choice / 2);
        let target = match branch.checked_sub(group.hidden.len()) {
            Some(member) => group.members[member],
            None => group.hidden.start + branch,
        };
        (self.tree.children(node)[side], target)
    }

    /// The Metropolis-Hastings test of a move of the coalescence `node`.
    #[inline]
    fn judge(&mut self, node: usize, Proposal { regraft, hastings }: Proposal, rng: &mut Random) {
        let sibling = self.tree.sibling(regraft.subtree);
        let touched = [node, regraft.subtree, sibling, regraft.target];
        let touched = &touched[..3 + usize::from(regraft.target != sibling)];
        let weigh = |tree: &BinaryTree| Weight::of(touched, tree, &self.input.evidence, self.rate);

        let before = weigh(&self.tree);
        let undo = self.tree.apply(regraft);
        let after = weigh(&self.tree);
        let (from, to) = (undo.age, regraft.age);
        let coalescent = self.density.log_ratio(Event::Coalescence, from, to);
        let ratio = (coalescent + before.silent - after.silent).exp() * hastings;
        if rng.random::<f64>() * before.mutated < ratio * after.mutated {
            self.density.shift(Event::Coalescence, from, to);
        } else {
            self.tree.apply(undo);
        }
    }
}

impl LatentTree for Resolution<'_> {
    const FIELD_SWEEPS: usize = 4;

    fn update(&mut self, grid: &Grid, log_ne: &[f64], _tuning: bool, rng: &mut Random) {
        self.density.set_log_ne(log_ne);
        for index in 0..self.uncertain.len() {
            self.update_group(self.uncertain[index], grid, log_ne, rng);
        }
        if let Some(sampler) = &self.rate_sampler {
            self.rate = sampler.update(self.rate, &self.tree, &self.input.evidence, rng);
        }
    }

    fn counts(&self, _grid: &Grid) -> CellCounts {
        self.density.counts()
    }

    fn events(&self) -> Events {
        let events = self.tree.events();
        events.expect("every move keeps a node older than its children")
    }

    fn parameter_names(&self) -> Vec<String> {
        let name = |_| "mutation_rate".to_owned();
        self.rate_sampler.iter().map(name).collect()
    }

    fn parameters(&self) -> Vec<f64> {
        self.rate_sampler.iter().map(|_| self.rate).collect()
    }
}
