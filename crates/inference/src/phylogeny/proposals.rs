//! Proposals for the tree. Each knows nothing of the target, so it can be tested with the data off.

use rand::RngExt;
use rand_distr::StandardNormal;
use skyshoe_stats::Random;

use super::parsimony::Parsimony;
use crate::tree::{BinaryTree, Proposal, Regraft};

/// The tree that is left when a subtree and its parent, the joint, are taken out.
struct Remainder<'a> {
    tree: &'a BinaryTree,
    joint: usize,
    sibling: usize,
}

impl<'a> Remainder<'a> {
    fn new(tree: &'a BinaryTree, subtree: usize) -> Option<Self> {
        Some(Self {
            tree,
            joint: tree.parent(subtree)?,
            sibling: tree.sibling(subtree),
        })
    }

    fn parent(&self, node: usize) -> Option<usize> {
        self.tree.parent(if node == self.sibling {
            self.joint
        } else {
            node
        })
    }

    fn children(&self, node: usize) -> [usize; 2] {
        self.tree.children(node).map(|child| {
            if child == self.joint {
                self.sibling
            } else {
                child
            }
        })
    }

    /// The ages at the two ends of the branch above a node.
    fn span(&self, node: usize) -> [f64; 2] {
        [
            self.tree.age(node),
            self.parent(node)
                .map_or(f64::INFINITY, |parent| self.tree.age(parent)),
        ]
    }
}

/// Walks a subtree's joint along the rest of the tree, tossing a coin at each fork.
///
/// A short walk changes an age, a longer one is a neighbour interchange, and so on. Every fork has
/// two ways on, so the way back is as likely as the way there. Distance is measured in the square
/// root of the subtree's branch length, on which scale a count of mutations has constant spread.
pub(super) fn walk(
    tree: &BinaryTree,
    subtree: usize,
    distance: f64,
    rng: &mut Random,
) -> Option<Proposal> {
    let rest = Remainder::new(tree, subtree)?;
    let floor = tree.age(subtree);
    let level = |node: usize| (tree.age(node) - floor).max(0.0).sqrt();
    let start = level(rest.joint);
    let (mut target, mut rising) = (rest.sibling, rng.random::<bool>());
    let mut end = if rising {
        start + distance
    } else {
        start - distance
    };
    while rising && let Some(fork) = rest.parent(target).filter(|&fork| level(fork) < end) {
        rising = rng.random();
        if rising {
            target = fork;
        } else {
            let [left, right] = rest.children(fork);
            (target, end) = (left ^ right ^ target, 2.0 * level(fork) - end);
        }
    }
    while end > 0.0 && end < level(target) && !tree.is_tip(target) {
        target = rest.children(target)[usize::from(rng.random::<bool>())];
    }
    let age = floor + end * end;
    let [lower, upper] = rest.span(target);
    let lands = end > 0.0 && lower.max(floor) < age && age < upper;
    lands.then_some(Proposal {
        regraft: Regraft {
            subtree,
            target,
            age,
        },
        hastings: end / start,
    })
}

/// The branches that a subtree could move to, weighted by how few changes it would add on each.
///
/// Nothing here depends on where the subtree is now, so one guide serves for several leaps.
pub(super) struct Guide {
    subtree: usize,
    branches: Vec<Branch>,
}

struct Branch {
    /// The node below it.
    node: usize,
    ages: [f64; 2],
    weight: f64,
}

impl Branch {
    fn weight_at(&self, age: f64) -> f64 {
        if (self.ages[0] < age) & (age < self.ages[1]) {
            self.weight
        } else {
            0.0
        }
    }
}

impl Guide {
    /// Each added change multiplies a branch's weight by `change_weight`. The root has no guide.
    pub fn new(
        tree: &BinaryTree,
        subtree: usize,
        parsimony: &mut Parsimony,
        change_weight: f64,
    ) -> Option<Self> {
        let rest = Remainder::new(tree, subtree)?;
        let placements = parsimony.placements(tree, subtree, tree.age(subtree));
        let least = placements.iter().map(|&(_, changes)| changes).min()?;
        // Weights stop falling before they could underflow.
        let weights: [f64; 24] = std::array::from_fn(|extra| change_weight.powi(extra as i32));
        let branch = |(node, changes): (usize, u32)| Branch {
            node,
            ages: rest.span(node),
            weight: weights[((changes - least) as usize).min(weights.len() - 1)],
        };
        Some(Self {
            subtree,
            branches: placements.into_iter().map(branch).collect(),
        })
    }

    /// Draws a new age for the joint, and then another branch among those that exist at that age.
    pub fn leap(&self, tree: &BinaryTree, rng: &mut Random) -> Option<Proposal> {
        let (subtree, sibling) = (self.subtree, tree.sibling(self.subtree));
        let stretch = (0.5 * rng.sample::<f64, _>(StandardNormal)).exp();
        let age = tree.age(subtree) + tree.branch_length(subtree) * stretch;
        let total = |age: f64| {
            self.branches
                .iter()
                .map(|branch| branch.weight_at(age))
                .sum::<f64>()
        };

        let forward = total(age);
        let mut left = forward * rng.random::<f64>();
        let there = self.branches.iter().find(|branch| {
            left -= branch.weight_at(age);
            left < 0.0
        })?;
        // Other moves change the age alone more cheaply.
        if there.node == sibling || age <= tree.age(subtree) {
            return None;
        }
        let here = self.branches.iter().find(|branch| branch.node == sibling)?;
        let backward = total(tree.age(tree.parent(subtree)?));
        let hastings = stretch * (here.weight / backward) / (there.weight / forward);
        Some(Proposal {
            regraft: Regraft {
                subtree,
                target: there.node,
                age,
            },
            hastings,
        })
    }
}

/// A tree with many new ages, and the log of the Jacobian of the change.
pub(super) type Rescaled = (BinaryTree, f64);

/// The time from a coalescence down to its older child.
fn gap(tree: &BinaryTree, node: usize) -> f64 {
    tree.age(node) - older_child_age(tree, node)
}

fn older_child_age(tree: &BinaryTree, node: usize) -> f64 {
    let [left, right] = tree.children(node);
    tree.age(left).max(tree.age(right))
}

/// The log of the sum of the gaps, which [`scale`] shifts by exactly its argument.
pub(super) fn log_size(tree: &BinaryTree) -> f64 {
    (tree.tip_count()..tree.node_count())
        .map(|node| gap(tree, node))
        .sum::<f64>()
        .ln()
}

/// Multiplies every coalescence's gap above its older child. Unlike scaling ages, this can never
/// put a node below a dated tip.
pub(super) fn scale(tree: &BinaryTree, log_factor: f64) -> Option<Rescaled> {
    let (mut scaled, factor) = (tree.clone(), log_factor.exp());
    for node in tree
        .postorder()
        .into_iter()
        .filter(|&node| !tree.is_tip(node))
    {
        scaled.set_age(
            node,
            older_child_age(&scaled, node) + factor * gap(tree, node),
        );
    }
    checked(scaled, (tree.tip_count() - 1) as f64 * log_factor)
}

/// Stretches the `count` oldest coalescences away from the next, or from time 0 if there is none.
pub(super) fn stretch(tree: &BinaryTree, count: usize, log_factor: f64) -> Option<Rescaled> {
    let mut nodes: Vec<usize> = (tree.tip_count()..tree.node_count()).collect();
    nodes.sort_unstable_by(|&a, &b| tree.age(b).total_cmp(&tree.age(a)));
    let anchor = nodes.get(count).map_or(0.0, |&node| tree.age(node));
    let (mut stretched, factor) = (tree.clone(), log_factor.exp());
    for &node in &nodes[..count] {
        stretched.set_age(node, anchor + factor * (tree.age(node) - anchor));
    }
    checked(stretched, count as f64 * log_factor)
}

/// Refuses a tree in which a node has passed one of its children.
pub(super) fn checked(tree: BinaryTree, log_jacobian: f64) -> Option<Rescaled> {
    let is_dated = (tree.tip_count()..tree.node_count()).all(|node| gap(&tree, node) > 0.0);
    (is_dated && tree.age(tree.root()).is_finite()).then_some((tree, log_jacobian))
}
