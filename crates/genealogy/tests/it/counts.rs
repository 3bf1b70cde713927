use approx::assert_relative_eq;
use proptest::prelude::*;
use skyshoe_genealogy::{CellCounts, Error, Events, Grid};

use crate::support::{events, pairs_at, seeded, tied_events};

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

/// The expected counts were computed by the R package spmrf.
#[test]
fn counts_agree_with_spmrf_in_any_time_unit() {
    for unit in [1.0, 1e-6, 1e6, 1e-100, 1e100] {
        let times = |kind: &str| {
            rows(include_str!("../fixtures/piecewise-constant.events.tsv"))
                .filter(|row| row[1] == kind)
                .flat_map(|row| {
                    vec![unit * row[0].parse::<f64>().unwrap(); row[2].parse().unwrap()]
                })
                .collect()
        };
        let events = Events::new(times("sample"), times("coalescence")).unwrap();
        let counts = CellCounts::new(&events, &Grid::equal(100, events.root_height()).unwrap());
        let column = |column: usize| -> Vec<f64> {
            rows(include_str!("../fixtures/piecewise-constant.counts.tsv"))
                .map(|row| row[column].parse().unwrap())
                .collect()
        };
        assert_eq!(counts.coalescences, column(3));
        for (found, expected) in counts.exposure.iter().zip(column(4)) {
            assert_relative_eq!(found / unit, expected, epsilon = 0.0, max_relative = 1e-9);
        }
    }
}

#[test]
fn two_tips_have_an_exponential_likelihood() {
    let counts = CellCounts::new(&events(&[0.0, 1.0], &[4.0]), &Grid::equal(4, 4.0).unwrap());
    assert_eq!(counts.exposure, [0.0, 1.0, 1.0, 1.0]);
    let log_ne = [-1e4, 2_f64.ln(), 2_f64.ln(), 2_f64.ln()];
    let density = 0.5 * (-3.0_f64 / 2.0).exp();
    assert_relative_eq!(counts.log_likelihood(&log_ne), density.ln());
}

#[test]
fn unexposed_coalescences_move_to_the_nearest_exposed_cell() {
    // Zero-length branches join two tips at 0, and the oldest tip to the root.
    let events = events(&[0.0, 0.0, 1.0, 5.0], &[0.0, 3.0, 5.0]);
    let mut counts = CellCounts::new(&events, &Grid::equal(5, 5.0).unwrap());
    assert_eq!(counts.coalescences, [1.0, 0.0, 1.0, 0.0, 1.0]);
    assert_eq!(counts.move_unexposed(), Ok(2));
    assert_eq!(counts.coalescences, [0.0, 1.0, 2.0, 0.0, 0.0]);
    assert_eq!(counts.move_unexposed(), Ok(0));
}

#[test]
fn no_exposure_at_all_is_an_error() {
    let mut counts = CellCounts::new(&events(&[0.0, 1.0], &[1.0]), &Grid::equal(2, 1.0).unwrap());
    assert_eq!(counts.move_unexposed(), Err(Error::NoExposure));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn counts_match_a_step_by_step_sum(
        events in tied_events(),
        offset in 0..6,
        ends in prop::collection::btree_set(1..20, 1..8),
        open: bool,
    ) {
        let events = events.shifted(f64::from(offset)).unwrap();
        let grid = Grid::from_boundaries(ends.into_iter().map(f64::from).collect(), open).unwrap();
        let zeros = vec![0.0; grid.cells()];
        let mut expected = CellCounts { coalescences: zeros.clone(), exposure: zeros };
        for &time in events.coalescences() {
            expected.coalescences[grid.cell_of(time)] += 1.0;
        }
        for time in (0..30).map(|step| f64::from(step) + 0.5) {
            expected.exposure[grid.cell_of(time)] += pairs_at(&events, time);
        }
        prop_assert_eq!(CellCounts::new(&events, &grid), expected);
    }
}
