//! Moves of one node at a time, made along a tour of the tree.
//!
//! A cursor stands at one of the three corners of a coalescence: before its first child, before its
//! second, or after both. The tree is left in the same distribution if the cursor starts uniform,
//! because stepping round the tree permutes the corners, and each move is a Metropolis-Hastings step
//! for a given corner. Successive corners are neighbours, which is what makes pruning cheap.

use rand::RngExt;
use skyshoe_stats::Random;

use super::chain::PhylogenyChain;
use super::proposals::{Guide, walk};
use crate::tree::{BinaryTree, Coalescent, Event, Proposal};

/// The subtrees that get a guide in an average tour. Each guide reads the whole tree.
const GUIDES: f64 = 40.0;
const LEAPS_PER_GUIDE: usize = 6;

impl PhylogenyChain {
    /// Goes once round the tree, or as far as that would be if nothing moved.
    pub(super) fn tour(&mut self, density: &mut Coalescent, tuning: bool, rng: &mut Random) {
        let tips = self.state.tree.tip_count();
        let (mut joint, mut corner) =
            (rng.random_range(tips..2 * tips - 1), rng.random_range(0..3));
        // Quick rounds take over the slides, but skip leaps, which carry a joint out of its cluster.
        let is_quick = self.likelihood.mapped.is_some();
        let guide_probability = (GUIDES / (2 * tips) as f64).min(0.5);
        for _ in 0..3 * (tips - 1) {
            if corner < 2 {
                let subtree = self.state.tree.children(joint)[corner];
                let value = self
                    .likelihood
                    .begin_local(&self.state.tree, joint, subtree);
                let mut visit = Visit {
                    chain: self,
                    density,
                    rng,
                    joint,
                    subtree,
                    value,
                    moved: false,
                };
                visit.walk(tuning);
                if corner == 1 && is_quick {
                    visit.slide();
                }
                if !is_quick && visit.rng.random_bool(guide_probability) {
                    visit.leap();
                }
                visit.redate();
                visit.finish();
            }
            (joint, corner) = next_corner(&self.state.tree, joint, corner);
        }
    }
}

fn next_corner(tree: &BinaryTree, node: usize, corner: usize) -> (usize, usize) {
    match (tree.children(node).get(corner), tree.parent(node)) {
        (Some(&child), _) if tree.is_tip(child) => (node, corner + 1),
        (Some(&child), _) => (child, 0),
        (None, Some(parent)) => (parent, 1 + usize::from(tree.children(parent)[1] == node)),
        (None, None) => (node, 0),
    }
}

/// The moves of one subtree's joint.
struct Visit<'a> {
    chain: &'a mut PhylogenyChain,
    density: &'a mut Coalescent,
    rng: &'a mut Random,
    joint: usize,
    subtree: usize,
    /// The current log-likelihood, up to a constant.
    value: f64,
    moved: bool,
}

impl Visit<'_> {
    fn walk(&mut self, tuning: bool) {
        // Nodes differ in how far they can go, so the distance varies widely.
        let distance = self.chain.state.walk.size * self.rng.random_range(-1.0..1.0_f64).exp();
        let proposal = walk(&self.chain.state.tree, self.subtree, distance, self.rng);
        let accepted = self.regraft(proposal);
        if tuning {
            self.chain.state.walk.adapt(accepted, 0.002);
        }
    }

    /// Proposes any age that the joint's neighbours allow.
    fn slide(&mut self) {
        let (tree, reach) = (&self.chain.state.tree, self.chain.state.walk.size.powi(2));
        let proposal =
            tree.propose_regraft(self.subtree, tree.sibling(self.subtree), reach, self.rng);
        self.regraft(proposal);
    }

    /// Scores every branch by parsimony once, and makes several leaps by those scores.
    fn leap(&mut self) {
        let chain = &mut *self.chain;
        let guide = Guide::new(
            &chain.state.tree,
            self.subtree,
            &mut chain.parsimony,
            chain.problem.change_weight,
        );
        let Some(guide) = guide else { return };
        for _ in 0..LEAPS_PER_GUIDE {
            let proposal = guide.leap(&self.chain.state.tree, self.rng);
            self.regraft(proposal);
        }
    }

    /// Draws a new age for a tip whose date is partial, uniformly over what its parent allows.
    fn redate(&mut self) {
        let tree = &mut self.chain.state.tree;
        let Some(&[youngest, oldest]) = self
            .chain
            .problem
            .data
            .ages()
            .get(self.subtree)
            .filter(|range| range[0] < range[1])
        else {
            return;
        };
        let (from, ceiling) = (tree.age(self.subtree), tree.age(self.joint));
        let to = self.rng.random_range(youngest..=oldest.min(ceiling));
        tree.set_age(self.subtree, to);
        if !(to < ceiling && self.decide(Event::Sample, from, to, 1.0)) {
            self.chain.state.tree.set_age(self.subtree, from);
        }
    }

    fn regraft(&mut self, proposal: Option<Proposal>) -> bool {
        let Some(Proposal { regraft, hastings }) = proposal else {
            return false;
        };
        let undo = self.chain.state.tree.apply(regraft);
        let accepted = self.decide(Event::Coalescence, undo.age, regraft.age, hastings);
        if !accepted {
            self.chain.state.tree.apply(undo);
        }
        accepted
    }

    /// The Metropolis-Hastings test of a change that has been made to the tree.
    fn decide(&mut self, event: Event, from: f64, to: f64, hastings: f64) -> bool {
        let chain = &mut *self.chain;
        let value = chain
            .likelihood
            .local(&chain.state.tree, self.joint, self.subtree);
        let log_ratio = || value - self.value + self.density.log_ratio(event, from, to);
        let accepted = value.is_finite() && hastings * log_ratio().exp() > self.rng.random();
        chain.likelihood.settle(accepted);
        if accepted {
            self.density.shift(event, from, to);
            (self.value, self.moved) = (value, true);
        }
        accepted
    }

    fn finish(self) {
        if self.moved {
            self.chain.likelihood.end_local(
                &self.chain.state.tree,
                self.subtree,
                self.value,
                self.rng,
            );
        }
    }
}
