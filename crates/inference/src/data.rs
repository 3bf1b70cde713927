//! What a model is fitted to.

use skyshoe_genealogy::{Events, Tree};

use crate::Locus;
use crate::phylogeny::DatedAlignment;

/// The observations.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Data {
    /// Sampling and coalescent times, taken as exact.
    Events(Events),
    /// One dated tree.
    Tree(Tree),
    /// Alternative trees for the same tips, such as a sample from another program's posterior.
    Posterior(Vec<PosteriorTree>),
    /// The trees of unlinked loci, which share one population.
    Loci(Vec<Locus>),
    /// Sequences, whose tree is sampled.
    Sequences(DatedAlignment),
}

/// One tree of a set, placed on the set's time axis.
#[derive(Debug, Clone)]
pub struct PosteriorTree {
    /// The tree, whose own ages count from its youngest tip.
    pub tree: Tree,
    /// The age of that tip on the common axis. It is 0 unless tips' dates vary between the trees.
    pub offset: f64,
}

impl From<Tree> for PosteriorTree {
    fn from(tree: Tree) -> Self {
        Self { tree, offset: 0.0 }
    }
}

impl From<Events> for Data {
    fn from(events: Events) -> Self {
        Self::Events(events)
    }
}

impl From<DatedAlignment> for Data {
    fn from(sequences: DatedAlignment) -> Self {
        Self::Sequences(sequences)
    }
}

impl From<Tree> for Data {
    fn from(tree: Tree) -> Self {
        Self::Tree(tree)
    }
}
