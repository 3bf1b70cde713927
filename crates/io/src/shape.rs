//! What `inspect` says of one genealogy.

use serde::Serialize;
use skyshoe_genealogy::{Events, Tree};

/// The size and the oddities of one tree.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Shape {
    /// The number of samples.
    pub tips: usize,
    /// The time from the youngest tip to the root.
    pub root_height: f64,
    /// The sum of the branch lengths, without the root's own.
    pub total_length: f64,
    /// Nodes with more than two children. Events have no nodes, and so none.
    pub polytomies: usize,
    /// Branches whose child is older than its parent.
    pub negative_branches: usize,
    /// Branches of length zero.
    pub zero_branches: usize,
}

impl Shape {
    /// `length` gives each node's branch, so that a file's own values can be described.
    pub(crate) fn of_tree(tree: &Tree, length: impl Fn(usize) -> f64 + Clone) -> Self {
        let nodes = 0..tree.len();
        let lengths = nodes
            .clone()
            .filter(|&node| node != tree.root())
            .map(length);
        let stem = tree.age(tree.root()) - tree.root_height();
        Self {
            tips: tree.tip_count(),
            root_height: tree.root_height(),
            total_length: lengths.clone().sum::<f64>() - stem,
            polytomies: nodes.filter(|&node| tree.children(node).len() > 2).count(),
            negative_branches: lengths.clone().filter(|&length| length < 0.0).count(),
            zero_branches: lengths.filter(|&length| length == 0.0).count(),
        }
    }

    pub(crate) fn of_events(events: &Events) -> Self {
        Self {
            tips: events.tips(),
            root_height: events.root_height(),
            total_length: events.total_length(),
            polytomies: 0,
            negative_branches: 0,
            zero_branches: 0,
        }
    }
}
