//! What a model is fitted to.

use skyshoe_genealogy::{Events, Tree};

/// The observations.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Data {
    /// Sampling and coalescent times, taken as exact.
    Events(Events),
    /// One dated tree.
    Tree(Tree),
}

impl From<Events> for Data {
    fn from(events: Events) -> Self {
        Self::Events(events)
    }
}

impl From<Tree> for Data {
    fn from(tree: Tree) -> Self {
        Self::Tree(tree)
    }
}
