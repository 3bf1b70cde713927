//! Prune and regraft, of which sliding a node's time is the case that returns to the same branch.

use rand::{Rng, RngExt};

use super::BinaryTree;

/// A move of the parent of `subtree` to the branch above `target`, at a new age.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Regraft {
    /// The node whose parent moves.
    pub subtree: usize,
    /// Its new sibling: neither its parent, nor itself or a descendant.
    pub target: usize,
    /// The parent's new age.
    pub age: f64,
}

/// A move drawn at random.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Proposal {
    /// What to do.
    pub regraft: Regraft,
    /// The density of proposing the way back over that of proposing this. It is not a logarithm.
    pub hastings: f64,
}

impl BinaryTree {
    /// Carries out a move, and returns the move that undoes it.
    ///
    /// # Panics
    /// If the subtree is the whole tree.
    #[inline]
    pub fn apply(&mut self, regraft: Regraft) -> Regraft {
        let subtree = regraft.subtree;
        let joint = self.parent(subtree).expect("the root cannot be pruned");
        let undo = Regraft {
            subtree,
            target: self.sibling(subtree),
            age: self.age(joint),
        };
        self.reattach(subtree, regraft.target);
        self.set_age(joint, regraft.age);
        undo
    }

    /// Proposes a new age for a coalescence, between its children and its parent.
    ///
    /// `reach` is a typical branch length, and must not depend on this node's age.
    #[inline]
    pub fn propose_slide(&self, node: usize, reach: f64, rng: &mut impl Rng) -> Option<Proposal> {
        let [left, right] = self.children(node);
        self.propose_regraft(left, right, reach, rng)
    }

    /// Proposes to join `subtree` to the branch above `target` at its parent's present age.
    ///
    /// Gives `None` unless that branch crosses the age. No time changes, and the move is symmetric.
    #[inline]
    pub fn propose_hop(&self, subtree: usize, target: usize) -> Option<Proposal> {
        let age = self.age(self.parent(subtree)?);
        // One test that mostly fails is predicted better than two that each fail half the time.
        let crosses = (self.age(target) < age) & (age < self.age(self.parent(target)?));
        crosses.then_some(Proposal {
            regraft: Regraft {
                subtree,
                target,
                age,
            },
            hastings: 1.0,
        })
    }

    /// Proposes to join `subtree` to the branch above `target`, which may be the root.
    ///
    /// Gives `None`, which counts as a rejection, where they cannot join. The Hastings ratio covers
    /// the choice of age; it is complete if the target was drawn uniformly from a fixed set of nodes.
    #[inline]
    pub fn propose_regraft(
        &self,
        subtree: usize,
        target: usize,
        reach: f64,
        rng: &mut impl Rng,
    ) -> Option<Proposal> {
        let joint = self.parent(subtree)?;
        if target == joint || target == subtree {
            return None;
        }
        // Where the subtree could join a branch of the tree that is left once it is pruned.
        let span = |node: usize| {
            let below = if self.parent(node) == Some(joint) {
                joint
            } else {
                node
            };
            Span {
                lower: self.age(subtree).max(self.age(node)),
                upper: self.parent(below).map_or(f64::INFINITY, |up| self.age(up)),
                reach,
            }
        };
        // Branches inside the subtree end no later than it does, so their spans are empty.
        let there = span(target);
        let age = there.draw(rng)?;
        let back = span(self.sibling(subtree));
        Some(Proposal {
            regraft: Regraft {
                subtree,
                target,
                age,
            },
            hastings: back.density(self.age(joint)) / there.density(age),
        })
    }
}

/// A distribution of ages between two bounds.
///
/// The distance d from a bound, chosen by a coin, has density proportional to 1 / (reach + d)². That
/// is nearly uniform on a short span. On a long one it favours the ends, against which the
/// coalescent and the absence of mutations press a node. Above the root it is still proper.
struct Span {
    lower: f64,
    upper: f64,
    reach: f64,
}

impl Span {
    #[inline]
    fn draw(&self, rng: &mut impl Rng) -> Option<f64> {
        if self.upper <= self.lower {
            return None;
        }
        let signed = 2.0 * rng.random::<f64>() - 1.0;
        let share = signed.abs();
        let distance = self.reach * share / (self.stretch() - share);
        let age = if signed < 0.0 && self.upper.is_finite() {
            self.upper - distance
        } else {
            self.lower + distance
        };
        // Rounding must not make a branch of length zero.
        (self.lower < age && age < self.upper).then_some(age)
    }

    /// The density at an age, times `reach`.
    #[inline]
    fn density(&self, age: f64) -> f64 {
        let from = |distance: f64| (self.reach / (self.reach + distance)).powi(2);
        if self.upper.is_finite() {
            0.5 * self.stretch() * (from(age - self.lower) + from(self.upper - age))
        } else {
            from(age - self.lower)
        }
    }

    /// One over the mass that the unbounded distribution has inside the span.
    #[inline]
    fn stretch(&self) -> f64 {
        1.0 + self.reach / (self.upper - self.lower)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use skyshoe_stats::{Random, Seed};

    use super::*;
    use crate::tree::testing::{AGREEMENT, Prior, discrepancy, properties, topology};
    use crate::tree::{Coalescent, Event};

    const REACH: f64 = 0.5;

    fn slide(tree: &BinaryTree, rng: &mut Random) -> Option<Proposal> {
        let node = rng.random_range(tree.tip_count()..tree.node_count());
        tree.propose_slide(node, REACH, rng)
    }

    fn regraft(tree: &BinaryTree, rng: &mut Random) -> Option<Proposal> {
        let [subtree, target] = [(); 2].map(|()| rng.random_range(0..tree.node_count()));
        tree.propose_regraft(subtree, target, REACH, rng)
    }

    /// Trees sampled from the coalescent alone, with the Hastings ratio raised to `power`.
    fn sample(
        prior: &Prior,
        mut tree: BinaryTree,
        propose: fn(&BinaryTree, &mut Random) -> Option<Proposal>,
        power: i32,
        rng: &mut Random,
    ) -> Vec<BinaryTree> {
        let mut density = Coalescent::new(&tree, &prior.grid, &prior.log_ne);
        let mut step = |tree: &mut BinaryTree| {
            let Some(Proposal { regraft, hastings }) = propose(tree, rng) else {
                return;
            };
            let undo = tree.apply(regraft);
            let log_ratio = density.log_ratio(Event::Coalescence, undo.age, regraft.age);
            if rng.random::<f64>() < log_ratio.exp() * hastings.powi(power) {
                density.shift(Event::Coalescence, undo.age, regraft.age);
            } else {
                tree.apply(undo);
            }
        };
        let next = |_| {
            (0..40).for_each(|_| step(&mut tree));
            tree.clone()
        };
        (0..40_000).map(next).collect()
    }

    #[test]
    fn slides_match_simulation_only_with_the_hastings_ratio() {
        let (prior, rng) = (Prior::serial(4), &mut Seed::new(1).rng());
        let mut direct = prior.simulate(100_000, rng);
        let start = direct[0].clone();
        direct.retain(|tree| topology(tree) == topology(&start));
        let [right, wrong] = [1, 0]
            .map(|power| discrepancy(&sample(&prior, start.clone(), slide, power, rng), &direct));
        assert!(right < AGREEMENT, "{right}");
        assert!(wrong > 2.0 * AGREEMENT, "{wrong}");
    }

    #[test]
    fn regrafts_match_every_topology_only_with_the_hastings_ratio() {
        for (tips, topologies) in [(4, 15), (5, 105)] {
            let (prior, rng) = (Prior::serial(tips), &mut Seed::new(2).rng());
            let direct = prior.simulate(40_000, rng);
            let seen: std::collections::BTreeSet<_> = direct.iter().map(topology).collect();
            assert_eq!(seen.len(), topologies);
            let [right, wrong] = [1, 0].map(|power| {
                let chain = sample(&prior, direct[0].clone(), regraft, power, rng);
                discrepancy(&chain, &direct)
            });
            assert!(right < AGREEMENT, "{tips} tips: {right}");
            assert!(wrong > 2.0 * AGREEMENT, "{tips} tips: {wrong}");
        }
    }

    proptest! {
        #![proptest_config(properties())]

        #[test]
        fn any_move_leaves_a_dated_tree_and_can_be_undone(seed: u64, tips in 2..30_usize) {
            let rng = &mut Seed::new(seed).rng();
            let mut tree = Prior::serial(tips).simulate(1, rng).remove(0);
            for _ in 0..200 {
                let Some(Proposal { regraft, .. }) = regraft(&tree, rng) else { continue };
                let before = tree.clone();
                let undo = tree.apply(regraft);
                let mut nodes = tree.postorder();
                prop_assert_eq!((nodes.pop(), nodes.len()), (Some(tree.root()), 2 * tips - 2));
                prop_assert!(nodes.iter().all(|&node| tree.branch_length(node) > 0.0));
                prop_assert_eq!(tree.sibling(regraft.subtree), regraft.target);
                tree.apply(undo);
                prop_assert_eq!(&tree, &before);
                tree.apply(regraft);
            }
        }
    }
}
