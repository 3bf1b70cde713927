//! Fitch's parsimony on 64 sites at a time. It builds starting trees and guides regrafts.

use skyshoe_sequence::Alignment;

use crate::tree::BinaryTree;

/// For 64 sites, a bit plane for each state that a node may have.
type Sets = [u64; 4];

const ANYTHING: Sets = [!0; 4];

/// The states that need fewest changes on either side of each branch.
#[derive(Debug, Clone)]
pub(super) struct Parsimony {
    words: usize,
    /// By node, then word. The tips' are the data.
    below: Vec<Sets>,
    above: Vec<Sets>,
    order: Vec<usize>,
}

impl Parsimony {
    /// Uses the sites at which at least two states are each seen `least` times or more.
    pub fn new(alignment: &Alignment, least: usize) -> Self {
        let is_used =
            |counts: &[usize; 4]| counts.iter().filter(|&&count| count >= least).count() > 1;
        let counts = alignment.state_counts();
        let sites: Vec<usize> = (0..counts.len())
            .filter(|&site| is_used(&counts[site]))
            .collect();
        let words = sites.len().div_ceil(64).max(1);
        let above = vec![ANYTHING; (2 * alignment.tips() - 1) * words];
        let mut below = above.clone();
        for (sets, sequence) in below.chunks_exact_mut(words).zip(alignment.sequences()) {
            for (index, &site) in sites.iter().enumerate() {
                for (state, plane) in sets[index / 64].iter_mut().enumerate() {
                    *plane ^= u64::from(!sequence[site].allows(state)) << (index % 64);
                }
            }
        }
        Self {
            words,
            below,
            above,
            order: Vec::new(),
        }
    }

    /// The same, but with every tip unknown until it is revealed.
    pub fn blank(&self) -> Self {
        Self {
            below: vec![ANYTHING; self.below.len()],
            ..self.clone()
        }
    }

    /// Gives a tip its states from `source`.
    pub fn reveal(&mut self, tip: usize, source: &Self) {
        let span = self.span(tip);
        self.below[span.clone()].copy_from_slice(&source.below[span]);
    }

    /// The changes that `subtree` would add on each branch of the rest of the tree, by the node below
    /// the branch. Branches that end no later than the age `floor` are left out.
    pub fn placements(
        &mut self,
        tree: &BinaryTree,
        subtree: usize,
        floor: f64,
    ) -> Vec<(usize, u32)> {
        self.pass(tree, Some(subtree), floor);
        let moved = &self.below[self.span(subtree)];
        let added = |&node: &usize| {
            let sides = self.below[self.span(node)]
                .iter()
                .zip(&self.above[self.span(node)]);
            let conflicts = sides
                .zip(moved)
                .map(|((&below, &above), &moved)| conflicts(join(below, above), moved));
            (node, conflicts.map(u64::count_ones).sum())
        };
        self.order.iter().map(added).collect()
    }

    /// The changes that must fall on the branch above each node. The root's two count as one branch.
    pub fn changes(&mut self, tree: &BinaryTree) -> Vec<u32> {
        self.pass(tree, None, f64::NEG_INFINITY);
        let sides = self
            .below
            .chunks_exact(self.words)
            .zip(self.above.chunks_exact(self.words));
        let count = |(&below, &above)| conflicts(below, above).count_ones();
        sides
            .map(|(below, above)| below.iter().zip(above).map(count).sum())
            .collect()
    }

    /// Fills both kinds of sets for the tree without `pruned`, and lists the branches reached.
    fn pass(&mut self, tree: &BinaryTree, pruned: Option<usize>, floor: f64) {
        let joint = pruned.and_then(|subtree| Some((tree.parent(subtree)?, tree.sibling(subtree))));
        let bypass = |node: usize| {
            joint
                .filter(|&(joint, _)| joint == node)
                .map_or(node, |(_, sibling)| sibling)
        };
        let (root, words) = (bypass(tree.root()), self.words);

        self.order.clear();
        self.order.push(root);
        self.order.extend(pruned);
        self.descend(|node| (!tree.is_tip(node)).then(|| tree.children(node).map(bypass)));
        for &node in self.order.iter().rev().filter(|&&node| !tree.is_tip(node)) {
            let [left, right] = tree.children(node).map(bypass);
            for word in 0..words {
                self.below[node * words + word] = join(
                    self.below[left * words + word],
                    self.below[right * words + word],
                );
            }
        }

        let is_open = |node: usize| !tree.is_tip(node) && tree.age(node) > floor;
        self.order.truncate(1);
        self.descend(|node| is_open(node).then(|| tree.children(node).map(bypass)));
        self.above[root * words..][..words].fill(ANYTHING);
        for &node in self.order.iter().filter(|&&node| is_open(node)) {
            let [left, right] = tree.children(node).map(bypass);
            for word in 0..words {
                let outside = self.above[node * words + word];
                self.above[left * words + word] = join(outside, self.below[right * words + word]);
                self.above[right * words + word] = join(outside, self.below[left * words + word]);
            }
        }
    }

    /// Adds to the order everything under the nodes that it holds, parents first.
    fn descend(&mut self, children: impl Fn(usize) -> Option<[usize; 2]>) {
        let mut next = 0;
        while let Some(&node) = self.order.get(next) {
            if let Some(pair) = children(node) {
                self.order.extend(pair);
            }
            next += 1;
        }
    }

    fn span(&self, node: usize) -> std::ops::Range<usize> {
        node * self.words..(node + 1) * self.words
    }
}

/// The sites at which two sets share no state.
#[inline]
fn conflicts(a: Sets, b: Sets) -> u64 {
    !((a[0] & b[0]) | (a[1] & b[1]) | (a[2] & b[2]) | (a[3] & b[3]))
}

/// Fitch's rule: the intersection, or the union where that is empty.
#[inline]
fn join(a: Sets, b: Sets) -> Sets {
    let apart = conflicts(a, b);
    std::array::from_fn(|state| (a[state] & b[state]) | (apart & (a[state] | b[state])))
}
