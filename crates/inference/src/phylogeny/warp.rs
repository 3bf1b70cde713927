//! Changes of the time axis, which move coalescences and leave the tips.

use skyshoe_genealogy::Events;

use super::proposals::{Rescaled, checked};
use crate::tree::BinaryTree;

/// A rising map of ages that is linear between knots.
pub(super) struct Warp(Vec<Piece>);

/// The part of the map above one knot.
struct Piece {
    from: f64,
    to: f64,
    slope: f64,
    log_slope: f64,
}

impl Warp {
    /// Moves the knots `from` some ages `to` others.
    ///
    /// The first must stay where it is. Younger ages stay too, and those beyond the last move with it.
    pub fn new(from: &[f64], to: &[f64]) -> Self {
        let spans = from.array_windows().zip(to.array_windows());
        let slopes =
            spans.map(|([start, end], [new_start, new_end])| (new_end - new_start) / (end - start));
        let piece = |((&from, &to), slope): ((_, _), f64)| Piece {
            from,
            to,
            slope,
            log_slope: slope.ln(),
        };
        let knots = from.iter().zip(to);
        Self(knots.zip(slopes.chain([1.0])).map(piece).collect())
    }

    /// The moved times and the log of the Jacobian, unless no tree could have them.
    pub fn events(&self, events: &Events) -> Option<(Events, f64)> {
        let mut log_jacobian = 0.0;
        let moved = events.coalescences().iter();
        let moved = moved.map(|&age| self.apply(age, &mut log_jacobian));
        let events = Events::new(events.samples().to_vec(), moved.collect());
        Some((events.ok()?, log_jacobian))
    }

    /// The moved tree, unless a node would pass a tip below it.
    pub fn tree(&self, tree: &BinaryTree) -> Option<Rescaled> {
        let (mut warped, mut log_jacobian) = (tree.clone(), 0.0);
        for node in tree.tip_count()..tree.node_count() {
            warped.set_age(node, self.apply(tree.age(node), &mut log_jacobian));
        }
        checked(warped, log_jacobian)
    }

    #[inline]
    fn apply(&self, age: f64, log_jacobian: &mut f64) -> f64 {
        let Some(piece) = self.0.iter().rfind(|piece| piece.from < age) else {
            return age;
        };
        *log_jacobian += piece.log_slope;
        piece.to + piece.slope * (age - piece.from)
    }
}
