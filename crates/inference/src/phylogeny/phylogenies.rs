//! The trees that a fit keeps, and their summaries.

use std::collections::HashMap;

use skyshoe_genealogy::Tree;
use skyshoe_sequence::Alignment;
use skyshoe_stats::{Seed, mean, quantile, variance};

use crate::tree::BinaryTree;
use crate::{Error, Result};

/// Chains agree on the topology if no clade's frequency has a larger standard deviation between them.
/// That is twice the error of a frequency of one half from 100 effective draws in each.
pub const MOST_CLADE_SPREAD: f64 = 0.1;

/// An alignment, and trees from its posterior.
#[derive(Debug, Clone, PartialEq)]
pub struct Phylogenies {
    alignment: Alignment,
    /// Each with the index of its draw. Their tips are in the order of the alignment.
    trees: Vec<(usize, BinaryTree)>,
}

/// One tree that stands for the posterior.
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryTree {
    /// The sampled tree whose clades have the highest product of frequencies. Each node is at the
    /// mean age of its tips' common ancestor over all trees, so no branch is negative.
    pub tree: Tree,
    /// By node: the share of the trees that have its clade.
    pub support: Vec<f64>,
    /// By node: the equal-tailed 95% interval of its age, on the axis of `tree`.
    pub age_intervals: Vec<[f64; 2]>,
}

impl Phylogenies {
    pub(super) fn new(alignment: Alignment, trees: Vec<(usize, BinaryTree)>) -> Self {
        Self { alignment, trees }
    }

    /// Puts stored trees, each with the index of its draw, together with their alignment again.
    pub fn from_trees(
        alignment: Alignment,
        trees: impl IntoIterator<Item = (usize, Tree)>,
    ) -> Result<Self> {
        let rows: HashMap<&str, usize> = alignment
            .names()
            .iter()
            .map(String::as_str)
            .zip(0..)
            .collect();
        let convert = |(draw, tree): (usize, Tree)| {
            let mut unused = rows.clone();
            let mut numbers: Vec<usize> = tree
                .tips()
                .map(|tip| unused.remove(tree.label(tip)))
                .collect::<Option<_>>()?;
            let binary = BinaryTree::from_tree(&tree)
                .ok()
                .filter(|_| unused.is_empty())?;
            let inner = binary.tip_count()..binary.node_count();
            numbers.extend(inner.clone());
            let mut ages = vec![0.0; numbers.len()];
            numbers
                .iter()
                .enumerate()
                .for_each(|(node, &number)| ages[number] = binary.age(node));
            let children = inner.map(|node| binary.children(node).map(|child| numbers[child]));
            Some((draw, BinaryTree::new(ages, children.collect())))
        };
        let trees = trees
            .into_iter()
            .map(convert)
            .collect::<Option<Vec<_>>>()
            .filter(|trees| !trees.is_empty());
        let trees = trees.ok_or_else(|| {
            Error::Inconsistent(
                "the trees are not binary trees of the alignment's sequences".into(),
            )
        })?;
        Ok(Self { alignment, trees })
    }

    /// The data.
    pub fn alignment(&self) -> &Alignment {
        &self.alignment
    }

    /// The index of each tree's draw, counting through one chain after another.
    pub fn draws(&self) -> impl ExactSizeIterator<Item = usize> {
        self.trees.iter().map(|&(draw, _)| draw)
    }

    /// One of the trees. Its first nodes are the tips, in the order of the alignment.
    ///
    /// # Panics
    /// If there is no such tree.
    pub fn tree(&self, index: usize) -> Tree {
        self.labelled(&self.trees[index].1)
    }

    fn labelled(&self, tree: &BinaryTree) -> Tree {
        tree.to_tree(self.alignment.names())
            .expect("a sampled tree is a valid tree")
    }

    /// The maximum clade credibility tree, with common-ancestor ages (Heled and Bouckaert 2013).
    pub fn summary(&self) -> SummaryTree {
        let frequencies =
            clade_frequencies(&self.trees.iter().map(|(_, tree)| tree).collect::<Vec<_>>());
        let credibility = |tree: &BinaryTree| {
            clades(tree)
                .iter()
                .map(|clade| frequencies[clade].ln())
                .sum::<f64>()
        };
        let scored = self.trees.iter().map(|(_, tree)| (credibility(tree), tree));
        let mut best = scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there is at least one tree")
            .1
            .clone();

        let order = best.postorder();
        let mut ages = vec![Vec::with_capacity(self.trees.len()); order.len()];
        for (_, tree) in &self.trees {
            let mut ancestors: Vec<usize> = (0..order.len()).collect();
            for &node in &order {
                if !best.is_tip(node) {
                    ancestors[node] =
                        common_ancestor(tree, best.children(node).map(|child| ancestors[child]));
                }
                ages[node].push(tree.age(ancestors[node]));
            }
        }
        order
            .iter()
            .for_each(|&node| best.set_age(node, mean(&ages[node])));
        let tree = self.labelled(&best);
        let origin = best.age(0) - tree.age(0);
        let interval = |mut ages: Vec<f64>| {
            ages.sort_unstable_by(f64::total_cmp);
            [0.025, 0.975].map(|p| quantile(&ages, p) - origin)
        };
        let support = clades(&best)
            .iter()
            .map(|clade| frequencies[clade])
            .collect();
        SummaryTree {
            tree,
            support,
            age_intervals: ages.into_iter().map(interval).collect(),
        }
    }
}

/// The largest standard deviation, between chains, of any clade's frequency. The trees are in order
/// of chain, and a single chain is compared with itself in halves.
pub(super) fn clade_spread(trees: &[&BinaryTree], chains: usize) -> f64 {
    let groups = trees.chunks(trees.len().div_ceil(chains.max(2)));
    let frequencies: Vec<_> = groups.map(clade_frequencies).collect();
    let spread = |clade: &u64| {
        let shares: Vec<f64> = frequencies
            .iter()
            .map(|seen| seen.get(clade).copied().unwrap_or(0.0))
            .collect();
        variance(&shares).sqrt()
    };
    frequencies
        .iter()
        .flat_map(HashMap::keys)
        .map(spread)
        .fold(0.0, f64::max)
}

/// A key for the set of tips below each node: the sum of a random number for each tip.
fn clades(tree: &BinaryTree) -> Vec<u64> {
    let mut keys = vec![0_u64; tree.node_count()];
    for node in tree.postorder() {
        keys[node] = match tree.is_tip(node) {
            true => Seed::new(0).index(node as u64).value(),
            false => tree
                .children(node)
                .iter()
                .fold(0, |sum, &child| keys[child].wrapping_add(sum)),
        };
    }
    keys
}

fn clade_frequencies(trees: &[&BinaryTree]) -> HashMap<u64, f64> {
    let mut counts = HashMap::new();
    trees
        .iter()
        .flat_map(|tree| clades(tree))
        .for_each(|clade| *counts.entry(clade).or_insert(0.0) += 1.0);
    counts
        .values_mut()
        .for_each(|count| *count /= trees.len() as f64);
    counts
}

fn common_ancestor(tree: &BinaryTree, [mut one, mut other]: [usize; 2]) -> usize {
    while one != other {
        if one == tree.root() || (other != tree.root() && tree.age(other) < tree.age(one)) {
            (one, other) = (other, one);
        }
        one = tree
            .parent(one)
            .expect("the younger of two nodes is not the root");
    }
    one
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three draws of ((a, b), c) and one of (a, (b, c)), in the given order.
    fn sample(odd_one: usize) -> Phylogenies {
        let alignment = Alignment::from_text([("a", "A"), ("b", "A"), ("c", "A")]).unwrap();
        let tree = |draw| match draw == odd_one {
            true => (
                draw,
                BinaryTree::new(vec![0.0, 0.0, 0.0, 1.0, 9.0], vec![[1, 2], [0, 3]]),
            ),
            false => (
                draw,
                BinaryTree::new(vec![0.0, 0.0, 0.0, 1.0, 2.0], vec![[0, 1], [3, 2]]),
            ),
        };
        Phylogenies::new(alignment, (0..4).map(tree).collect())
    }

    #[test]
    fn the_summary_has_the_commonest_clades_at_their_mean_ages() {
        let SummaryTree { tree, support, .. } = sample(3).summary();
        assert_eq!(
            (tree.children(3), tree.age(3), tree.age(4)),
            (&[0, 1][..], 3.0, 3.75)
        );
        assert_eq!(support, [1.0, 1.0, 1.0, 0.75, 1.0]);
    }

    #[test]
    fn chains_that_differ_in_a_clade_have_a_spread() {
        let spread = |odd_one, chains| {
            let sample = sample(odd_one);
            clade_spread(
                &sample
                    .trees
                    .iter()
                    .map(|(_, tree)| tree)
                    .collect::<Vec<_>>(),
                chains,
            )
        };
        assert_eq!(spread(9, 2), 0.0);
        approx::assert_relative_eq!(spread(3, 1), 0.125_f64.sqrt());
        approx::assert_relative_eq!(spread(0, 4), 0.5);
    }
}
