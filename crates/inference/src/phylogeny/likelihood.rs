//! One face for the two ways of computing the likelihood, so that each move is written once.

use skyshoe_sequence::{Ancestry, Phylogeny, Pruner, SiteModel};
use skyshoe_stats::Random;

use crate::tree::BinaryTree;

/// The sites whose whole history is redrawn in a sweep, when ancestors are sampled.
const SITES_REDRAWN: usize = 16;

impl Phylogeny for BinaryTree {
    #[inline]
    fn root(&self) -> usize {
        self.root()
    }

    #[inline]
    fn parent(&self, node: usize) -> Option<usize> {
        self.parent(node)
    }

    #[inline]
    fn children(&self, node: usize) -> [usize; 2] {
        self.children(node)
    }

    #[inline]
    fn age(&self, node: usize) -> f64 {
        self.age(node)
    }
}

/// The likelihood of the sequences. Its values are logs, and only those of one kind of move,
/// between one `begin` and the next `end`, may be compared.
#[derive(Debug, Clone)]
pub(super) struct Likelihood {
    pub pruner: Pruner,
    /// When present, this does the work, and the pruner only reports.
    pub ancestry: Option<Ancestry>,
    /// The pruner's value for the current tree, once known.
    pub known: Option<f64>,
}

impl Likelihood {
    pub fn new(pruner: Pruner, ancestry: Option<Ancestry>) -> Self {
        Self {
            pruner,
            ancestry,
            known: None,
        }
    }

    /// Starts moves of `joint`, with its child `subtree`, and gives the current value.
    pub fn begin_local(&mut self, tree: &BinaryTree, joint: usize, subtree: usize) -> f64 {
        if let Some(ancestry) = &mut self.ancestry {
            return ancestry.attachment(tree, subtree);
        }
        self.pruner.focus(tree, joint);
        *self
            .known
            .get_or_insert_with(|| self.pruner.propose(tree, joint))
    }

    /// The value after such a move, which must then be settled.
    pub fn local(&mut self, tree: &BinaryTree, joint: usize, subtree: usize) -> f64 {
        match &mut self.ancestry {
            Some(ancestry) => ancestry.attachment(tree, subtree),
            None => self.pruner.propose(tree, joint),
        }
    }

    /// Keeps or drops what the last call of `local` computed.
    pub fn settle(&mut self, accepted: bool) {
        if accepted {
            self.pruner.accept()
        } else {
            self.pruner.reject()
        }
    }

    /// Ends moves of one joint that changed the tree, leaving it with the given value.
    pub fn end_local(&mut self, tree: &BinaryTree, subtree: usize, value: f64, rng: &mut Random) {
        match &mut self.ancestry {
            Some(ancestry) => ancestry.redraw_joint(tree, subtree, rng),
            None => self.known = Some(value),
        }
    }

    /// Starts moves of the model and of many ages, and gives the current value.
    pub fn begin_global(&mut self, tree: &BinaryTree, model: &SiteModel) -> f64 {
        self.known
            .take()
            .unwrap_or_else(|| self.global(tree, model))
    }

    /// The value after such a move.
    pub fn global(&mut self, tree: &BinaryTree, model: &SiteModel) -> f64 {
        match &self.ancestry {
            Some(ancestry) => ancestry.evaluate(tree, model),
            None => self.pruner.evaluate(tree, model),
        }
    }

    /// Ends those moves, with the tree and model that they left, and their value.
    pub fn end_global(
        &mut self,
        tree: &BinaryTree,
        model: &SiteModel,
        value: f64,
        rng: &mut Random,
    ) {
        if let Some(ancestry) = &mut self.ancestry {
            ancestry.reset(tree, model.clone(), rng);
            ancestry.redraw_contested(tree, SITES_REDRAWN, rng);
        } else {
            self.pruner.reset(model.clone());
            self.known = Some(value);
        }
    }

    /// The log probability of the alignment alone, between sweeps.
    pub fn reported(&self, tree: &BinaryTree, model: &SiteModel) -> f64 {
        self.known
            .unwrap_or_else(|| self.pruner.clone().evaluate(tree, model))
    }
}
