use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{Error, Events, Result, Tree};

/// A dated binary tree that can be rearranged in constant time.
///
/// With n tips, nodes `0..n` are the tips and `n..2n - 1` the coalescences. Every node keeps its
/// number through every move. Whoever moves a node keeps it no younger than its children.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BinaryTree {
    root: usize,
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Node {
    age: f64,
    /// The root is its own parent.
    parent: usize,
    /// Unused at tips.
    children: [usize; 2],
}

impl BinaryTree {
    /// Builds a tree from every node's age, tips first, and the children of each coalescence.
    ///
    /// # Panics
    /// If the children do not join the nodes into one tree.
    pub fn new(ages: Vec<f64>, children: Vec<[usize; 2]>) -> Self {
        assert_eq!(ages.len(), 2 * children.len() + 1, "one age for each node");
        let orphan = |(parent, age)| Node {
            age,
            parent,
            children: [0; 2],
        };
        let mut nodes: Vec<Node> = ages.into_iter().enumerate().map(orphan).collect();
        for (node, pair) in (children.len() + 1..).zip(children) {
            nodes[node].children = pair;
            for child in pair {
                assert_eq!(nodes[child].parent, child, "one parent for each node");
                nodes[child].parent = node;
            }
        }
        let root = (0..nodes.len()).find(|&node| nodes[node].parent == node);
        let root = root.expect("there is one more node than there are children");
        let tree = Self { root, nodes };
        assert_eq!(tree.postorder().len(), tree.node_count(), "no cycles");
        tree
    }

    /// Copies a tree whose every inner node has two children, keeping the order of its tips.
    pub fn from_tree(tree: &Tree) -> Result<Self> {
        let inner = (0..tree.len()).filter(|&node| !tree.is_tip(node));
        let order: Vec<usize> = tree.tips().chain(inner.clone()).collect();
        let mut numbers = vec![0; tree.len()];
        for (number, &node) in order.iter().enumerate() {
            numbers[node] = number;
        }
        let children = inner.map(|node| match *tree.children(node) {
            [left, right] => Ok([numbers[left], numbers[right]]),
            _ => Err(Error::Tree(format!(
                "{} does not have two children",
                tree.describe(node)
            ))),
        });
        let ages = order.iter().map(|&node| tree.age(node)).collect();
        Ok(Self::new(ages, children.collect::<Result<_>>()?))
    }

    /// The same tree and node numbers, with labels on the tips and the youngest tip at age 0.
    pub fn to_tree(&self, tip_labels: &[String]) -> Result<Tree> {
        let parents = (0..self.node_count()).map(|node| self.parent(node));
        let ages = self.nodes.iter().map(|node| node.age);
        let mut labels = tip_labels.to_vec();
        labels.resize(self.node_count(), String::new());
        Tree::new(parents.collect(), ages.collect(), labels)
    }

    /// The sampling and coalescent times. Fails if an age is negative.
    pub fn events(&self) -> Result<Events> {
        let (tips, coalescences) = self.nodes.split_at(self.tip_count());
        let ages = |nodes: &[Node]| nodes.iter().map(|node| node.age).collect();
        Events::new(ages(tips), ages(coalescences))
    }

    /// The number of nodes, tips included.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of tips.
    #[inline]
    pub fn tip_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// Whether a node is a tip.
    #[inline]
    pub fn is_tip(&self, node: usize) -> bool {
        node < self.tip_count()
    }

    /// The node with no parent.
    #[inline]
    pub fn root(&self) -> usize {
        self.root
    }

    /// A node's age.
    #[inline]
    pub fn age(&self, node: usize) -> f64 {
        self.nodes[node].age
    }

    /// A node's parent: `None` for the root.
    #[inline]
    pub fn parent(&self, node: usize) -> Option<usize> {
        (node != self.root).then(|| self.nodes[node].parent)
    }

    /// The two children of a coalescence.
    #[inline]
    pub fn children(&self, node: usize) -> [usize; 2] {
        debug_assert!(!self.is_tip(node));
        self.nodes[node].children
    }

    /// The other child of the parent of a node, which must not be the root.
    #[inline]
    pub fn sibling(&self, node: usize) -> usize {
        debug_assert_ne!(node, self.root);
        let [left, right] = self.children(self.nodes[node].parent);
        left ^ right ^ node
    }

    /// The time from a node up to its parent: 0 for the root.
    #[inline]
    pub fn branch_length(&self, node: usize) -> f64 {
        self.age(self.nodes[node].parent) - self.age(node)
    }

    /// Every node, each after its children.
    pub fn postorder(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.node_count());
        let mut pending = vec![self.root];
        while let Some(node) = pending.pop() {
            order.push(node);
            if !self.is_tip(node) {
                pending.extend(self.children(node));
            }
        }
        order.reverse();
        order
    }

    /// Changes a node's age.
    #[inline]
    pub fn set_age(&mut self, node: usize, age: f64) {
        self.nodes[node].age = age;
    }

    /// Swaps two subtrees, of which neither holds the other. Doing it again undoes it.
    #[inline]
    pub fn exchange(&mut self, one: usize, other: usize) {
        let (first, second) = (self.slot(one), self.slot(other));
        self.fill(first, other);
        self.fill(second, one);
    }

    /// Moves the parent of `subtree` onto the branch above `target`, leaving its age alone.
    #[inline]
    pub(super) fn reattach(&mut self, subtree: usize, target: usize) {
        let (joint, sibling) = (self.nodes[subtree].parent, self.sibling(subtree));
        if target != sibling {
            let vacated = self.slot(sibling);
            self.fill(self.slot(joint), sibling);
            self.fill(self.slot(target), joint);
            self.fill(vacated, target);
        }
    }

    /// Where a node hangs: its parent and its side, or `None` for the root.
    #[inline]
    fn slot(&self, node: usize) -> Option<(usize, usize)> {
        let parent = self.parent(node)?;
        Some((parent, usize::from(self.children(parent)[1] == node)))
    }

    #[inline]
    fn fill(&mut self, slot: Option<(usize, usize)>, node: usize) {
        match slot {
            Some((parent, side)) => {
                self.nodes[parent].children[side] = node;
                self.nodes[node].parent = parent;
            }
            None => {
                self.root = node;
                self.nodes[node].parent = node;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// ((0, 1)4, (2, 3)5)6
    fn balanced() -> BinaryTree {
        let ages = vec![0.0, 0.5, 0.0, 0.25, 1.0, 2.0, 3.0];
        BinaryTree::new(ages, vec![[0, 1], [2, 3], [4, 5]])
    }

    #[test]
    fn converts_to_and_from_a_tree() {
        let labels = ["a", "b", "c", "d"].map(String::from);
        let tree = balanced().to_tree(&labels).unwrap();
        assert_eq!((tree.label(2), tree.parent(2)), ("c", Some(5)));
        assert_eq!(tree.events(), balanced().events());
        assert_eq!(BinaryTree::from_tree(&tree), Ok(balanced()));
    }

    #[test]
    fn refuses_a_polytomy() {
        let parents = vec![Some(3), Some(3), Some(3), None];
        let star = Tree::new(parents, vec![0.0, 0.0, 0.0, 1.0], vec![String::new(); 4]);
        assert!(BinaryTree::from_tree(&star.unwrap()).is_err());
    }

    #[test]
    fn an_exchange_swaps_parents_and_undoes_itself() {
        let mut tree = balanced();
        tree.exchange(1, 2);
        assert_eq!((tree.children(4), tree.children(5)), ([0, 2], [1, 3]));
        assert_eq!((tree.sibling(1), tree.branch_length(1)), (3, 1.5));
        tree.exchange(1, 2);
        assert_eq!(tree, balanced());
    }
}
