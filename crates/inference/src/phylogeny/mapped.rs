//! The likelihood of a tree whose substitutions have all been drawn.
//!
//! Each branch is then one count and one rate, so a move costs a few logarithms whatever the
//! sequences' length. Nodes joined by branches with no substitution have one sequence, and form a
//! *cluster*. A joint may go anywhere in its cluster, as that changes no branch's substitutions.

use skyshoe_sequence::Substitutions;

use crate::tree::BinaryTree;

/// Drawing substitutions takes time in proportion to their number, so it is done only where a site
/// expects no more than this many between the root and the present. Real data have under 1.
const MOST_DIVERGENCE: f64 = 5.0;

#[derive(Debug, Clone)]
pub(super) struct Mapped {
    /// Each node's cluster, named by the node that was at its top. A tip is always alone.
    clusters: Vec<usize>,
    /// By cluster, the substitutions on the branch that leads into it.
    entering: Vec<Substitutions>,
    /// By cluster, the pressure on its inner branches.
    pressures: Vec<f64>,
    pub clock_rate: f64,
    /// The sibling that the subtree being moved had at first.
    pub home: usize,
}

impl Mapped {
    /// Whether a tree is short enough. Moves keep it so, as the way back must be open.
    pub fn allows(tree: &BinaryTree, clock_rate: f64) -> bool {
        tree.age(tree.root()) * clock_rate <= MOST_DIVERGENCE
    }

    /// Takes the substitutions on the branch above each node.
    pub fn new(tree: &BinaryTree, branches: Vec<Substitutions>, clock_rate: f64) -> Self {
        let mut clusters: Vec<usize> = (0..tree.node_count()).collect();
        let mut pressures = vec![0.0; tree.node_count()];
        for node in tree.postorder().into_iter().rev() {
            let is_silent = !tree.is_tip(node) && branches[node].count == 0;
            if let Some(parent) = tree.parent(node).filter(|_| is_silent) {
                clusters[node] = clusters[parent];
                pressures[clusters[node]] = branches[node].pressure;
            }
        }
        Self {
            clusters,
            entering: branches,
            pressures,
            clock_rate,
            home: 0,
        }
    }

    /// The log-likelihood, up to a term that does not depend on where `subtree` joins the rest.
    #[inline]
    pub fn attachment(&self, tree: &BinaryTree, joint: usize, subtree: usize) -> f64 {
        let (sibling, parent) = (tree.sibling(subtree), tree.parent(joint));
        let is_mate = |node: usize| self.clusters[node] == self.clusters[joint];
        let is_in_cluster = sibling == self.home || is_mate(sibling) || parent.is_some_and(is_mate);
        if !(is_in_cluster && Self::allows(tree, self.clock_rate)) {
            return f64::NEG_INFINITY;
        }
        let branch = |lower, upper| self.branch(tree, lower, upper, self.clock_rate);
        let above = parent.map_or(0.0, |parent| {
            branch(joint, parent) - branch(sibling, parent)
        });
        branch(subtree, joint) + branch(sibling, joint) + above
    }

    /// The log-likelihood under any ages and clock rate, up to a constant.
    pub fn evaluate(&self, tree: &BinaryTree, clock_rate: f64) -> f64 {
        if !Self::allows(tree, clock_rate) {
            return f64::NEG_INFINITY;
        }
        let branch = |node| Some(self.branch(tree, node, tree.parent(node)?, clock_rate));
        (0..tree.node_count()).filter_map(branch).sum()
    }

    #[inline]
    fn branch(&self, tree: &BinaryTree, lower: usize, upper: usize, clock_rate: f64) -> f64 {
        let distance = clock_rate * (tree.age(upper) - tree.age(lower));
        let cluster = self.clusters[lower];
        if cluster == self.clusters[upper] {
            return -self.pressures[cluster] * distance;
        }
        match self.entering[cluster] {
            Substitutions { count: 0, pressure } => -pressure * distance,
            Substitutions { count, pressure } => {
                f64::from(count) * distance.ln() - pressure * distance
            }
        }
    }
}
