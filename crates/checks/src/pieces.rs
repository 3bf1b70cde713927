//! A genealogy cut where either its lineages or the population size change.

use std::sync::LazyLock;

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

/// The log of a piece's pairs, looked up where lineages are few: every replicate needs hundreds.
#[inline]
pub(crate) fn log_pairs(piece: &Interval) -> f64 {
    static TABLE: LazyLock<[f64; 1024]> = LazyLock::new(|| {
        std::array::from_fn(|lineages| ((lineages * lineages.saturating_sub(1) / 2) as f64).ln())
    });
    (TABLE.get(piece.lineages).copied()).unwrap_or_else(|| piece.pairs().ln())
}

/// The coalescence rate of one pair, 1/Ne. Finite, so that no exposure always means no hazard.
#[inline]
pub(crate) fn pair_rate(log_ne: f64) -> f64 {
    (-log_ne).exp().min(f64::MAX)
}
