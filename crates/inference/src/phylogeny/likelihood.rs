//! One face for the three ways of computing the likelihood, so that each move is written once.

use skyshoe_sequence::{Ancestry, Phylogeny, Pruner, SiteModel};
use skyshoe_stats::Random;

use super::mapped::Mapped;
use crate::tree::BinaryTree;

/// The sites whose whole history is redrawn in a sweep, when ancestors are sampled.
const SITES_REDRAWN: usize = 16;

/// Drawing a change takes about one over its share of attempts, so none may be rarer than this.
const RAREST_CHANGE: f64 = 1e-5;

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
    /// When present, this does the work of either.
    pub mapped: Option<Mapped>,
    /// The pruner's value for the current tree, once known.
    pub known: Option<f64>,
}

impl Likelihood {
    pub fn new(pruner: Pruner, ancestry: Option<Ancestry>) -> Self {
        Self {
            pruner,
            ancestry,
            mapped: None,
            known: None,
        }
    }

    /// Draws every substitution, if that can be done quickly. Until [`unmap`](Self::unmap), moves
    /// are then judged given those, and must leave all of the model but its clock alone.
    pub fn map(&mut self, tree: &BinaryTree, model: &SiteModel, rng: &mut Random) {
        let clock_rate = model.clock_rate();
        if Mapped::allows(tree, clock_rate) && model.substitution().rarest_change() >= RAREST_CHANGE
        {
            let branches = match &self.ancestry {
                Some(ancestry) => ancestry.draw_substitutions(tree, rng),
                None => self.pruner.draw_substitutions(tree, rng),
            };
            (self.mapped, self.known) = (Some(Mapped::new(tree, branches, clock_rate)), None);
        }
    }

    /// Forgets the substitutions. Sampled ancestors stay valid, as every node kept its sequence.
    pub fn unmap(&mut self, model: &SiteModel) {
        self.mapped = None;
        match &mut self.ancestry {
            Some(ancestry) => ancestry.set_model(model.clone()),
            None => self.pruner.reset(model.clone()),
        }
    }

    /// Starts moves of `joint`, with its child `subtree`, and gives the current value.
    pub fn begin_local(&mut self, tree: &BinaryTree, joint: usize, subtree: usize) -> f64 {
        if let Some(mapped) = &mut self.mapped {
            mapped.home = tree.sibling(subtree);
            return mapped.attachment(tree, joint, subtree);
        }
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
        match (&self.mapped, &mut self.ancestry) {
            (Some(mapped), _) => mapped.attachment(tree, joint, subtree),
            (None, Some(ancestry)) => ancestry.attachment(tree, subtree),
            (None, None) => self.pruner.propose(tree, joint),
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
            _ if self.mapped.is_some() => {}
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
        match (&self.mapped, &self.ancestry) {
            (Some(mapped), _) => mapped.evaluate(tree, model.clock_rate()),
            (None, Some(ancestry)) => ancestry.evaluate(tree, model),
            (None, None) => self.pruner.evaluate(tree, model),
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
        if let Some(mapped) = &mut self.mapped {
            mapped.clock_rate = model.clock_rate();
        } else if let Some(ancestry) = &mut self.ancestry {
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
