use crate::{Error, Events, Result};

/// A dated, rooted tree, whose nodes may have any number of children.
///
/// Nodes are numbered as they were given to [`Tree::new`]. Nothing here recurses, so depth is no limit.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    root: usize,
    /// The root is its own parent.
    parents: Vec<usize>,
    /// Node n's children are `children[first_child[n]..first_child[n + 1]]`.
    first_child: Vec<usize>,
    children: Vec<usize>,
    ages: Vec<f64>,
    labels: Vec<String>,
}

impl Tree {
    /// Builds a tree from each node's parent, age and label (empty if it has none), in any order.
    ///
    /// Ages are shifted so that the youngest tip is at 0. A child may be older than its parent, as
    /// in summary trees.
    pub fn new(parents: Vec<Option<usize>>, ages: Vec<f64>, labels: Vec<String>) -> Result<Self> {
        let root = find_root(&parents, ages.len(), labels.len())?;
        let parents: Vec<usize> = parents
            .iter()
            .map(|parent| parent.unwrap_or(root))
            .collect();
        let (first_child, children) = group_children(&parents, root);
        let mut tree = Self {
            root,
            parents,
            first_child,
            children,
            ages,
            labels,
        };
        let cut_off = tree.len() - tree.postorder().len();
        if cut_off > 0 {
            return Err(Error::Tree(format!(
                "a cycle of parents cuts {cut_off} of its nodes off from the root"
            )));
        }
        tree.check_ages()?;
        let youngest = tree
            .tips()
            .map(|tip| tree.age(tip))
            .fold(f64::INFINITY, f64::min);
        tree.ages.iter_mut().for_each(|age| *age -= youngest);
        tree.check_ages()?; // the shift can overflow
        Ok(tree)
    }

    /// The number of nodes, tips included.
    #[expect(clippy::len_without_is_empty, reason = "a tree always has a root")]
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// The node with no parent.
    pub fn root(&self) -> usize {
        self.root
    }

    /// A node's parent: `None` for the root.
    #[inline]
    pub fn parent(&self, node: usize) -> Option<usize> {
        (node != self.root).then(|| self.parents[node])
    }

    /// A node's children, in increasing order.
    #[inline]
    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[self.first_child[node]..self.first_child[node + 1]]
    }

    /// A node's time before the youngest tip.
    #[inline]
    pub fn age(&self, node: usize) -> f64 {
        self.ages[node]
    }

    /// The time from a node up to its parent: 0 for the root, and possibly negative.
    #[inline]
    pub fn branch_length(&self, node: usize) -> f64 {
        self.ages[self.parents[node]] - self.ages[node]
    }

    /// A node's label: empty if it has none.
    pub fn label(&self, node: usize) -> &str {
        &self.labels[node]
    }

    /// Whether a node has no children.
    #[inline]
    pub fn is_tip(&self, node: usize) -> bool {
        self.children(node).is_empty()
    }

    /// The tips, in increasing order.
    pub fn tips(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.len()).filter(|&node| self.is_tip(node))
    }

    /// The number of tips.
    pub fn tip_count(&self) -> usize {
        self.tips().count()
    }

    /// Every node, depth first, with each after its children and those in their order.
    pub fn postorder(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.len());
        let mut pending = vec![self.root];
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(self.children(node));
        }
        order.reverse();
        order
    }

    /// The most recent common ancestor of the tips: the root, unless that has only one child.
    pub fn common_ancestor(&self) -> usize {
        let mut node = self.root;
        while let &[only] = self.children(node) {
            node = only;
        }
        node
    }

    /// The age of the tips' most recent common ancestor.
    pub fn root_height(&self) -> f64 {
        self.age(self.common_ancestor())
    }

    /// The sum of the branch lengths below the tips' most recent common ancestor.
    pub fn total_length(&self) -> f64 {
        let stem = self.age(self.root) - self.root_height();
        (0..self.len())
            .map(|node| self.branch_length(node))
            .sum::<f64>()
            - stem
    }

    /// The tree of the tips for which `keep(node)` holds, without nodes that have only one child.
    ///
    /// Nodes are renumbered, and ages count from the youngest tip that is left.
    pub fn retain_tips(&self, mut keep: impl FnMut(usize) -> bool) -> Result<Self> {
        let (mut parents, mut ages, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        // The new node that stands for each old node's subtree, if any of it is left.
        let mut heirs: Vec<Option<usize>> = vec![None; self.len()];
        for node in self.postorder() {
            let below = || self.children(node).iter().filter_map(|&child| heirs[child]);
            let survives = below().count() > 1 || (self.is_tip(node) && keep(node));
            heirs[node] = if survives {
                let new = parents.len();
                below().for_each(|child| parents[child] = Some(new));
                parents.push(None);
                ages.push(self.age(node));
                labels.push(self.labels[node].clone());
                Some(new)
            } else {
                below().next()
            };
        }
        if parents.is_empty() {
            return Err(Error::TooFewSamples(0));
        }
        Self::new(parents, ages, labels)
    }

    /// The sampling and coalescent times. A node with k children is k - 1 tied coalescences.
    pub fn events(&self) -> Result<Events> {
        let samples = self.tips().map(|tip| self.age(tip)).collect();
        let joins = |node| self.children(node).len().saturating_sub(1);
        let coalescences = (0..self.len())
            .flat_map(|node| std::iter::repeat_n(self.age(node), joins(node)))
            .collect();
        Events::new(samples, coalescences).map_err(|error| {
            let (Error::NoLineages { time: age } | Error::Time { time: age, .. }) = error else {
                return error;
            };
            let culprit = (0..self.len()).find(|&node| joins(node) > 0 && self.age(node) == age);
            culprit.map_or(error, |node| Error::NodeTooYoung {
                node: self.describe(node),
                age,
            })
        })
    }

    /// Words that let a user find a node in their file.
    pub fn describe(&self, node: usize) -> String {
        let name = |node: usize| match self.label(node) {
            "" => format!("number {}", node + 1),
            label => format!("{label:?}"),
        };
        let first_tip = |mut node: usize| {
            while let Some(&child) = self.children(node).first() {
                node = child;
            }
            name(node)
        };
        // Labels of inner nodes are often support values, so tips identify a node better.
        match *self.children(node) {
            [] => format!("tip {}", name(node)),
            [only] => format!("a node above tip {}", first_tip(only)),
            [left, .., right] => format!(
                "the common ancestor of tips {} and {}",
                first_tip(left),
                first_tip(right)
            ),
        }
    }

    fn check_ages(&self) -> Result<()> {
        match self.ages.iter().position(|age| !age.is_finite()) {
            Some(node) => Err(Error::Tree(format!(
                "{} has the age {}; every age must be a finite number",
                self.describe(node),
                self.age(node)
            ))),
            None => Ok(()),
        }
    }
}

fn find_root(parents: &[Option<usize>], ages: usize, labels: usize) -> Result<usize> {
    let nodes = parents.len();
    if ages != nodes || labels != nodes {
        return Err(Error::Tree(format!(
            "{nodes} nodes have {ages} ages and {labels} labels"
        )));
    }
    if let Some(parent) = parents.iter().flatten().find(|&&parent| parent >= nodes) {
        return Err(Error::Tree(format!(
            "the parent {parent} is not among the {nodes} nodes"
        )));
    }
    let roots: Vec<usize> = (0..nodes).filter(|&node| parents[node].is_none()).collect();
    match roots[..] {
        [root] => Ok(root),
        _ => Err(Error::Tree(format!(
            "exactly one node must have no parent, but {} have none",
            roots.len()
        ))),
    }
}

/// A counting sort of the nodes by parent.
fn group_children(parents: &[usize], root: usize) -> (Vec<usize>, Vec<usize>) {
    let offspring = || (0..parents.len()).filter(|&node| node != root);
    let mut first_child = vec![0; parents.len() + 1];
    for node in offspring() {
        first_child[parents[node]] += 1;
    }
    for node in 0..parents.len() {
        first_child[node + 1] += first_child[node];
    }
    // Each entry is now the end of its group; filling backwards leaves it at the start.
    let mut children = vec![0; parents.len() - 1];
    for node in offspring().rev() {
        first_child[parents[node]] -= 1;
        children[first_child[parents[node]]] = node;
    }
    (first_child, children)
}
