use approx::assert_relative_eq;
use proptest::prelude::*;
use skyshoe_genealogy::Grid;

use crate::support::seeded;

#[test]
fn cells_hold_their_older_end() {
    let grid = Grid::equal(4, 8.0).unwrap();
    let cells = [0.0, 2.0, 2.1, 8.0, 99.0].map(|time| grid.cell_of(time));
    assert_eq!(cells, [0, 0, 1, 3, 3]);
    assert_eq!((grid.end(3), grid.reach(3)), (8.0, f64::INFINITY));
}

#[test]
fn an_open_cell_is_as_wide_as_its_neighbour() {
    let grid = Grid::from_boundaries(vec![1.0, 4.0], true).unwrap();
    assert_eq!(grid.widths(), [1.0, 3.0, 3.0]);
    assert_eq!(grid.midpoints(), [0.5, 2.5, 5.5]);
    assert_eq!((grid.cell_of(4.0), grid.cell_of(4.1)), (1, 2));
    assert_eq!(grid.end(2), f64::INFINITY);
    assert_eq!(
        Grid::open_ended(3, 4.0).unwrap().boundaries(),
        [0.0, 2.0, 4.0]
    );
}

#[test]
fn log_spacing_has_a_constant_ratio() {
    for (cells, open) in [(4, false), (5, true)] {
        let grid = Grid::log_spaced(cells, 0.1, 100.0, open).unwrap();
        assert_eq!(grid.cells(), cells);
        let expected = [0.0, 0.1, 1.0, 10.0, 100.0];
        assert_relative_eq!(grid.boundaries(), &expected[..], max_relative = 1e-14);
    }
    assert_eq!(Grid::log_spaced(1, 0.1, 5.0, false), Grid::equal(1, 5.0));
}

#[test]
fn invalid_grids_are_refused() {
    for (grid, words) in [
        (Grid::equal(0, 1.0), "not 0"),
        (Grid::equal(usize::MAX, 1.0), "to 100000"),
        (Grid::equal(5, 0.0), "positive"),
        (Grid::open_ended(1, 1.0), "with a cutoff must be from 2"),
        (Grid::open_ended(5, f64::NAN), "cutoff"),
        (Grid::log_spaced(5, 2.0, 1.0, false), "first cell"),
        (Grid::from_boundaries(vec![], true), "at least one"),
        (Grid::from_boundaries(vec![2.0, 2.0], false), "2 follows 2"),
        (
            Grid::from_boundaries(vec![-1.0, 2.0], false),
            "-1 follows 0",
        ),
    ] {
        let message = grid.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(serde_json::from_str::<Grid>(r#"{"boundaries":[0,2,1],"open":true}"#).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_equal_grid_ends_exactly_at_the_root(cells in 1..500_usize, log_root in -30.0..30.0_f64) {
        let root = log_root.exp();
        let grid = Grid::equal(cells, root).unwrap();
        prop_assert_eq!(grid.end(cells - 1), root);
        prop_assert_eq!(grid.cell_of(root), cells - 1);
        let text = serde_json::to_string(&grid).unwrap();
        prop_assert_eq!(serde_json::from_str::<Grid>(&text).unwrap(), grid);
    }
}
