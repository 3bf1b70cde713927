//! The tuned likelihood.

mod ancestors;
mod crossing;
mod dispatch;
mod kernel;
mod packed;

use std::sync::Arc;

use self::dispatch::Kernels;
use self::kernel::Source;
use self::packed::{Lanes, Packed};
use crate::{Alignment, SiteModel};

/// A dated binary tree whose n tips are the nodes `0..n`, in the order of the alignment.
pub trait Phylogeny {
    /// The node with no parent.
    fn root(&self) -> usize;
    /// A node's parent: `None` for the root.
    fn parent(&self, node: usize) -> Option<usize>;
    /// The children of an inner node.
    fn children(&self, node: usize) -> [usize; 2];
    /// A node's age, which is at least its children's.
    fn age(&self, node: usize) -> f64;
}

/// An inner node's three branches are numbered: its children's 0 and 1, and its own.
const UP: usize = 2;

/// With four rate categories, this many blocks of a partial take 9 kB.
const BLOCKS_AT_ONCE: usize = 8;

/// A source, and the time from it to the node being computed.
type Branch<'a> = (Source<'a>, f64);

/// The likelihood of an alignment on a tree that changes one node at a time.
///
/// One inner node is the *focus*. Every other keeps the partial likelihood of all that lies behind
/// it as seen from the focus, whether that is the subtree below it or the rest of the tree above.
/// So a new age for the focus costs one node's work, moving the focus to a neighbour costs one more,
/// and regrafting it costs one for each node it passes. None costs a walk to the root.
///
/// The cycle is [`focus`](Self::focus), change the tree, [`propose`](Self::propose), and then
/// [`accept`](Self::accept), or [`reject`](Self::reject) and undo the change. Clones share the data.
#[derive(Debug, Clone)]
pub struct Pruner {
    kernels: Kernels,
    data: Arc<Packed>,
    model: SiteModel,
    /// By node; those of tips stay empty.
    partials: Vec<Partial>,
    /// What the open proposal replaced, so that rejecting it copies nothing.
    displaced: Vec<(usize, Partial)>,
    spare: Vec<Vec<Lanes>>,
    /// Nodes to compute, each with the branch it is to face.
    stale: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, Default)]
struct Partial {
    /// The branch that leads to the focus, if the values are current.
    faces: Option<usize>,
    values: Vec<Lanes>,
}

impl Pruner {
    /// Prepares the alignment's distinct columns. Nothing is computed until a tree is given.
    pub fn new(alignment: &Alignment, model: SiteModel) -> Self {
        Self {
            kernels: Kernels::new(),
            data: Arc::new(Packed::new(alignment)),
            model,
            partials: vec![Partial::default(); 2 * alignment.tips() - 1],
            displaced: Vec::new(),
            spare: Vec::new(),
            stale: Vec::new(),
        }
    }

    /// The model that [`propose`](Self::propose) uses.
    pub fn model(&self) -> &SiteModel {
        &self.model
    }

    /// Takes a model and forgets every partial, as is needed after any change away from the focus.
    pub fn reset(&mut self, model: SiteModel) {
        self.accept();
        self.model = model;
        self.partials
            .iter_mut()
            .for_each(|partial| partial.faces = None);
    }

    /// The log-likelihood of any tree of at least two tips under any model, computed afresh.
    ///
    /// The stored partials are neither read nor changed.
    pub fn evaluate(&mut self, tree: &impl Phylogeny, model: &SiteModel) -> f64 {
        let data = &*self.data;
        let is_inner = |node: &usize| *node >= data.tips.len();
        let (mut preorder, mut pending) = (Vec::new(), vec![tree.root()]);
        while let Some(node) = pending.pop() {
            preorder.push(node);
            pending.extend(tree.children(node).into_iter().filter(is_inner));
        }

        let postorder = || preorder.iter().rev().enumerate();
        for (slot, &node) in postorder() {
            let [left, right] = tree
                .children(node)
                .map(|child| tree.age(node) - tree.age(child));
            let branches = if node == tree.root() { 3 } else { 2 };
            self.kernels
                .prepare(model, slot, &[left, right, 0.0][..branches]);
        }

        // A few blocks go through the whole tree at a time, and a partial is released as soon as its
        // parent has used it. So the buffers stay in the fastest cache.
        let mut finished: Vec<Vec<Lanes>> = Vec::new();
        let mut log_likelihood = 0.0;
        for start in (0..data.weights.len()).step_by(BLOCKS_AT_ONCE) {
            let blocks = start..data.weights.len().min(start + BLOCKS_AT_ONCE);
            for (slot, &node) in postorder() {
                let children = tree.children(node);
                let first =
                    finished.len() - children.iter().filter(|child| is_inner(child)).count();
                let mut inner = finished[first..].iter();
                let [left, right] = children.map(|child| match data.tips.get(child) {
                    Some(cells) => Source::Tip(&cells[start..]),
                    None => {
                        Source::Partial(inner.next().expect("children come before their parent"))
                    }
                });
                let mut out = self.spare.pop().unwrap_or_default();
                if node == tree.root() {
                    let sources = [left, right, Source::Tip(&data.unknown)];
                    log_likelihood +=
                        self.kernels
                            .close(model, slot, data, blocks.clone(), sources);
                } else {
                    self.kernels
                        .join(model, slot, blocks.len(), [left, right], &mut out);
                }
                self.spare.extend(finished.drain(first..));
                finished.push(out);
            }
            self.spare.append(&mut finished);
        }
        log_likelihood
    }

    /// Makes an inner node the focus.
    pub fn focus(&mut self, tree: &impl Phylogeny, node: usize) {
        self.turn_towards(tree, node, false);
    }

    /// The log-likelihood of the tree, in which only the focus `node` may have changed.
    ///
    /// It may have a new age, and so may a tip next to it. It may have been regrafted along with one
    /// child, provided that each node that takes another's place takes the same side of the parent.
    pub fn propose(&mut self, tree: &impl Phylogeny, node: usize) -> f64 {
        self.turn_towards(tree, node, true);
        let branches = [0, 1, UP].map(|side| branch(&self.data, &self.partials, tree, node, side));
        let (sources, blocks) = (
            branches.map(|(source, _)| source),
            0..self.data.weights.len(),
        );
        self.kernels
            .prepare(&self.model, 0, &branches.map(|(_, time)| time));
        self.kernels
            .close(&self.model, 0, &self.data, blocks, sources)
    }

    /// Keeps the partials of the tree last proposed.
    pub fn accept(&mut self) {
        self.spare
            .extend(self.displaced.drain(..).map(|(_, partial)| partial.values));
    }

    /// Restores the partials from before the last proposal.
    pub fn reject(&mut self) {
        while let Some((node, partial)) = self.displaced.pop() {
            self.spare
                .push(std::mem::replace(&mut self.partials[node], partial).values);
        }
    }

    /// Recomputes the partials that do not face `focus`. Behind one that does, all do.
    fn turn_towards(&mut self, tree: &impl Phylogeny, focus: usize, revocable: bool) {
        self.partials[focus].faces = None;
        self.stale.clear();
        for side in [0, 1, UP] {
            self.list_if_stale(tree, focus, side);
        }
        let mut next = 0;
        while let Some(&(node, faces)) = self.stale.get(next) {
            for side in behind(faces) {
                self.list_if_stale(tree, node, side);
            }
            next += 1;
        }

        while let Some((node, faces)) = self.stale.pop() {
            let old = std::mem::take(&mut self.partials[node]);
            let values = if revocable {
                self.displaced.push((node, old));
                self.spare.pop().unwrap_or_default()
            } else {
                old.values
            };
            self.partials[node] = Partial {
                faces: Some(faces),
                values: self.partial(tree, node, faces, values),
            };
        }
    }

    /// Computes, in the buffer `values`, a node's partial from the two that lie behind it.
    fn partial(
        &mut self,
        tree: &impl Phylogeny,
        node: usize,
        faces: usize,
        mut values: Vec<Lanes>,
    ) -> Vec<Lanes> {
        let branches =
            behind(faces).map(|side| branch(&self.data, &self.partials, tree, node, side));
        let (sources, blocks) = (branches.map(|(source, _)| source), self.data.weights.len());
        self.kernels
            .prepare(&self.model, 0, &branches.map(|(_, time)| time));
        self.kernels
            .join(&self.model, 0, blocks, sources, &mut values);
        values
    }

    fn list_if_stale(&mut self, tree: &impl Phylogeny, node: usize, side: usize) {
        let Some(next) = neighbour(tree, node, side).filter(|&next| next >= self.data.tips.len())
        else {
            return;
        };
        let back = if side == UP {
            usize::from(tree.children(next)[1] == node)
        } else {
            UP
        };
        if self.partials[next].faces != Some(back) {
            self.stale.push((next, back));
        }
    }
}

/// The two branches other than `side`.
fn behind(side: usize) -> [usize; 2] {
    [(side + 1) % 3, (side + 2) % 3]
}

fn neighbour(tree: &impl Phylogeny, node: usize, side: usize) -> Option<usize> {
    if side == UP {
        tree.parent(node)
    } else {
        Some(tree.children(node)[side])
    }
}

fn branch<'a>(
    data: &'a Packed,
    partials: &'a [Partial],
    tree: &impl Phylogeny,
    node: usize,
    side: usize,
) -> Branch<'a> {
    let Some(next) = neighbour(tree, node, side) else {
        return (Source::Tip(&data.unknown), 0.0);
    };
    let source = match data.tips.get(next) {
        Some(cells) => Source::Tip(cells),
        None => Source::Partial(&partials[next].values),
    };
    (source, (tree.age(next) - tree.age(node)).abs())
}
