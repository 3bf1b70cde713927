use std::assert_matches;

use approx::assert_relative_eq;
use proptest::prelude::*;
use skyshoe_genealogy::{
    Constant, Demography, Error, Exponential, Grid, LogLinear, Piecewise, Seasonal, Smooth,
};

use crate::support::seeded;

/// One curve of each kind. Their jumps are at whole times.
pub fn curves() -> Vec<Box<dyn Demography>> {
    let grid = Grid::open_ended(4, 3.0).unwrap();
    let points = [(0.5, 2.0), (2.0, 0.3), (2.0, 1.0), (4.0, 3.0)];
    vec![
        Box::new(Constant::new(0.7).unwrap()),
        Box::new(Exponential::new(3.0, 0.8).unwrap()),
        Box::new(Piecewise::new(&grid, &[0.5, -1.5, 1.0, 0.0]).unwrap()),
        Box::new(LogLinear::new(&points).unwrap()),
        Box::new(Smooth::new(5.0, |time| 1.2 + (3.0 * time).sin()).unwrap()),
        Box::new(Seasonal::new(0.8, 1.5, 0.9).unwrap()),
    ]
}

#[test]
fn intensity_integrates_the_reciprocal_size() {
    for curve in curves() {
        let step = 1e-4;
        let midpoints = (2_000..60_000).map(|i| (f64::from(i) + 0.5) * step);
        let sum: f64 = midpoints.map(|time| step / curve.size(time)).sum();
        assert_relative_eq!(curve.intensity(0.2, 6.0), sum, max_relative = 1e-8);
    }
}

#[test]
fn log_linear_curves_interpolate_step_and_level_off() {
    let curve = LogLinear::new(&[(1.0, 1.0), (3.0, 100.0), (3.0, 5.0)]).unwrap();
    let sizes = [0.0, 2.0, 3.0, 3.1, f64::INFINITY].map(|time| curve.size(time));
    assert_relative_eq!(
        &sizes[..],
        &[1.0, 10.0, 100.0, 5.0, 5.0][..],
        max_relative = 1e-14
    );
}

#[test]
fn a_closure_with_a_jump_matches_the_closed_form_in_any_unit() {
    for unit in [1.0, 1e-9, 1e9] {
        let points = [(0.0, 1.0), (1.234, 9.0), (1.234, 0.1), (3.0, 2.0)];
        let exact = LogLinear::new(&points.map(|(time, size)| (unit * time, unit * size))).unwrap();
        let copy = exact.clone();
        let smooth = Smooth::new(4.0 * unit, move |time| copy.size(time)).unwrap();
        for amount in [0.1, 0.6, 3.0, 50.0] {
            let time = exact.advance(0.0, amount);
            assert_relative_eq!(smooth.intensity(0.0, time), amount, max_relative = 1e-10);
            assert_relative_eq!(
                smooth.advance(0.0, amount) / time,
                1.0,
                max_relative = 1e-10
            );
        }
    }
}

#[test]
fn a_tiny_size_does_not_swamp_older_cells() {
    let curve = Piecewise::new(&Grid::equal(2, 2.0).unwrap(), &[-500.0, 0.0]).unwrap();
    assert_eq!(
        (curve.intensity(1.0, 1.5), curve.advance(1.0, 3.0)),
        (0.5, 4.0)
    );
}

#[test]
fn an_ever_larger_past_has_finite_intensity() {
    let curve = Exponential::new(1.0, -2.0).unwrap();
    assert_eq!(curve.intensity(0.0, f64::INFINITY), 0.5);
    assert_eq!(curve.advance(0.0, 0.6), f64::INFINITY);
}

#[test]
fn invalid_curves_are_refused_with_the_time() {
    let grid = Grid::equal(2, 2.0).unwrap();
    assert!(Constant::new(0.0).is_err());
    assert!(Exponential::new(1.0, f64::NAN).is_err());
    assert!(Piecewise::new(&grid, &[0.0]).is_err());
    assert_matches!(
        Piecewise::new(&grid, &[0.0, f64::NAN]),
        Err(Error::Size { time: 1.0, .. })
    );
    assert!(LogLinear::new(&[]).is_err());
    assert!(LogLinear::new(&[(2.0, 1.0), (1.0, 1.0)]).is_err());
    let negative = LogLinear::new(&[(0.0, 1.0), (2.0, -1.0)]);
    assert_eq!(
        negative,
        Err(Error::Size {
            time: 2.0,
            size: -1.0
        })
    );
    let dips = Smooth::new(4.0, |time| {
        if (2.0..2.01).contains(&time) {
            0.0
        } else {
            1.0
        }
    });
    assert_matches!(dips, Err(Error::Size { time: 2.0, .. }));
    let noise = Smooth::new(1.0, |time| 2.0 + (1e12 * time).sin());
    assert!(noise.unwrap_err().to_string().contains("too often"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn advance_inverts_intensity(from in 0.0..6.0, log_amount in -8.0..3.0_f64) {
        for curve in curves() {
            let amount = log_amount.exp();
            let found = curve.intensity(from, curve.advance(from, amount));
            assert_relative_eq!(found, amount, max_relative = 1e-9);
        }
    }
}
