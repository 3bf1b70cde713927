use approx::assert_relative_eq;
use ndarray::array;
use skyshoe_genealogy::{Exponential, Grid};
use skyshoe_scenarios::Recovery;
use skyshoe_stats::Summary;

/// The truth is -0.5, -1.5, -2.5 and, in the open cell, -3.5.
fn recovery() -> Recovery {
    let cell = |(lower95, median, upper95)| Summary {
        lower95,
        median,
        upper95,
        ..Summary::of(array![[0.0]].view())
    };
    let cells = [
        (-1.0, -0.5, 0.0),
        (-1.4, -0.5, 0.6),
        (-4.0, -3.0, -1.0),
        (-4.0, -3.0, -2.0),
    ];
    let truth = Exponential::new(1.0, 1.0).unwrap();
    Recovery::new(&Grid::open_ended(4, 3.0).unwrap(), &cells.map(cell), &truth)
}

#[test]
fn metrics_match_a_calculation_by_hand() {
    let all = recovery().accuracy();
    let found = [
        all.mad,
        all.mciw,
        all.envelope,
        all.masv,
        all.tmasv,
        all.roughness,
    ];
    let expected = [0.5, 2.0, 0.75, 2.5 / 3.0, 1.0, 2.5];
    assert_relative_eq!(&found[..], &expected[..], max_relative = 1e-12);
}

#[test]
fn a_window_takes_cells_by_their_middle() {
    let middle = recovery().within(1.2, 2.6).accuracy();
    assert_relative_eq!(middle.mad, 0.75, max_relative = 1e-12);
    assert_eq!(middle.envelope, 0.5);
    assert!(middle.roughness.is_nan() && recovery().within(9.0, 10.0).accuracy().mad.is_nan());
}

#[test]
fn a_rival_is_confused_when_it_is_covered_as_often() {
    let old = recovery().within(2.0, 4.0);
    assert!(old.confuses(|_| (-3.0_f64).exp()));
    assert!(!old.confuses(|_| (-1.5_f64).exp()));
}
