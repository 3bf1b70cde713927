//! A genealogy cut where either its lineages or the population size change.

use skyshoe_genealogy::{Events, Grid, Interval};

/// Visits the genealogy's intervals, youngest first, cut at the grid's boundaries. Each piece comes
/// with its cell. Pieces that start after `until` may be left out.
#[inline]
pub(crate) fn for_each_piece(
    events: &Events,
    grid: &Grid,
    until: f64,
    mut visit: impl FnMut(usize, Interval),
) {
    let mut cell = grid.cell_of(events.samples()[0]);
    let mut reach = grid.reach(cell);
    for mut rest in events.intervals().take_while(|next| next.start <= until) {
        while reach < rest.end {
            let piece = Interval {
                end: reach,
                ends_in_coalescence: false,
                ..rest
            };
            visit(cell, piece);
            rest.start = reach;
            cell += 1;
            reach = grid.reach(cell);
        }
        visit(cell, rest);
    }
}

/// The coalescence rate of one pair, 1/Ne. Finite, so that no exposure always means no hazard.
#[inline]
pub(crate) fn pair_rate(log_ne: f64) -> f64 {
    (-log_ne).exp().min(f64::MAX)
}
