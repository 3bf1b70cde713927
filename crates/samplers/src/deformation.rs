//! Changes to a whole trajectory, for moves that change a sampled tree to match.

use std::ops::Range;

/// A direction in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Towards {
    /// To older cells.
    Past,
    /// To younger cells.
    Present,
}

/// A reversible change of a trajectory that keeps volume. Cells count from 0.
#[derive(Debug, Clone, PartialEq)]
pub enum Deformation {
    /// Moves every value by one cell.
    Shift(Towards),
    /// Moves the values of these cells by one. The youngest cell, or two at order 2, cannot move.
    ShiftWithin(Range<usize>, Towards),
    /// Adds to the increment into a cell: at order 1, to log Ne from there back. In the youngest cell,
    /// adds to every log Ne.
    Lift(usize, f64),
}

impl Deformation {
    /// The change that undoes this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let opposite = |towards| {
            if towards == Towards::Past {
                Towards::Present
            } else {
                Towards::Past
            }
        };
        match self {
            Self::Shift(towards) => Self::Shift(opposite(*towards)),
            Self::ShiftWithin(cells, towards) => {
                Self::ShiftWithin(cells.clone(), opposite(*towards))
            }
            Self::Lift(cell, amount) => Self::Lift(*cell, -amount),
        }
    }
}
