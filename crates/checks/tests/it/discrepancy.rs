use std::assert_matches;
use std::f64::consts::LN_2;

use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skyshoe_checks::{Case, Discrepancy, Error, Ks, Nll, Pcoal, Tmrca, TreeLength, Window};
use skyshoe_genealogy::{Events, Grid};
use skyshoe_stats::Seed;

use crate::conjugate::simulate;

/// Measures a case worked on paper. Ne is 1 until age 2, and 2 from then on.
///
/// | Ages       | Lineages | Pairs / Ne | Ends in     |
/// |------------|----------|------------|-------------|
/// | 0 to 1     | 3        | 3          | coalescence |
/// | 1 to 1.5   | 2        | 1          | sample      |
/// | 1.5 to 2   | 3        | 3          |             |
/// | 2 to 3     | 3        | 1.5        | coalescence |
/// | 3 to 5     | 2        | 0.5        | coalescence |
fn on_paper(discrepancy: impl Discrepancy) -> f64 {
    let events = Events::new(vec![0.0, 0.0, 0.0, 1.5], vec![1.0, 3.0, 5.0]).unwrap();
    let grid = Grid::equal(2, 4.0).unwrap();
    discrepancy.measure(&Case::new(&events, &grid, &[0.0, LN_2]))
}

fn window(start: f64, end: f64) -> Window {
    Window::new(start, end).unwrap()
}

#[test]
fn overall_discrepancies_match_the_worked_case() {
    // The three waits have hazards 3, 3.5 and 1.
    assert_relative_eq!(on_paper(Nll(Window::ALL)), 7.5 - f64::ln(3.0 * 1.5 * 0.5));
    // Just below a hazard of 1 the empirical distribution is still 0.
    assert_relative_eq!(on_paper(Ks), 1.0 - f64::exp(-1.0));
    assert_eq!(on_paper(Tmrca), 5.0);
    assert_eq!(on_paper(TreeLength), 3.0 + 1.0 + 4.5 + 4.0);
}

#[test]
fn windows_match_the_worked_case() {
    let cases = [
        (window(0.0, 2.0), 5.0 - f64::ln(3.0), 1.0 / 4.0),
        // An event on the younger end is outside, and one on the older end inside.
        (window(1.0, 3.0), 3.5 - f64::ln(1.5), 1.0 / 3.0),
        (window(0.5, 1.5), 2.0 - f64::ln(3.0), 1.0 / 4.0),
        (window(1.75, 2.5), 1.5, 0.0),
        (
            window(2.5, f64::INFINITY),
            1.75 - f64::ln(1.5 * 0.5),
            2.0 / 3.0,
        ),
        (window(6.0, 7.0), 0.0, 0.0),
    ];
    for (window, nll, pcoal) in cases {
        assert_relative_eq!(on_paper(Nll(window)), nll, epsilon = 1e-14);
        assert_relative_eq!(on_paper(Pcoal(window)), pcoal);
    }
}

#[test]
fn ties_and_windows_before_the_first_sample() {
    let grid = Grid::equal(2, 2.0).unwrap();
    let at_zero = Events::new(vec![0.0; 3], vec![0.0, 0.0]).unwrap();
    let case = Case::new(&at_zero, &grid, &[1.0, 9.0]);
    assert_relative_eq!(Nll(window(0.0, 1.0)).measure(&case), 2.0 - f64::ln(3.0));
    assert_relative_eq!(Pcoal(window(0.0, 1.0)).measure(&case), 2.0 / 3.0);
    assert_eq!(Ks.measure(&case), 1.0);

    let late = at_zero.shifted(1.5).unwrap();
    let case = Case::new(&late, &grid, &[-800.0, -800.0]);
    assert_eq!(Nll(window(0.0, 1.0)).measure(&case), 0.0);
    assert_eq!(Pcoal(window(0.0, 1.0)).measure(&case), 0.0);
    assert_relative_eq!(Nll(Window::ALL).measure(&case), -1600.0 - f64::ln(3.0));
}

#[test]
fn bad_windows_are_refused() {
    let refusal = |start, end| Window::new(start, end).unwrap_err();
    assert_matches!(refusal(5.0, 4.0), Error::ReversedWindow { .. });
    assert_matches!(refusal(4.0, 4.0), Error::EmptyWindow { .. });
    assert_matches!(refusal(4.0, -1.0), Error::EmptyWindow { .. });
    assert_eq!(refusal(-1.0, 4.0), Error::WindowStart(-1.0));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nll_adds_over_windows_and_ks_equals_its_definition(
        tips in prop_oneof![2..60usize, 1000..5000usize],
        log_ne in prop::collection::vec(-2.0..2.0, 1..8),
        cut in 0.01..5.0,
        seed: u64,
    ) {
        let grid = Grid::equal(log_ne.len(), 3.0).unwrap();
        let events = simulate(tips, &grid, &vec![0.0; log_ne.len()], &mut Seed::new(seed).rng());
        let case = Case::new(&events, &grid, &log_ne);

        let nll = |start, end| Nll(window(start, end)).measure(&case);
        let parts = nll(0.0, cut) + nll(cut, f64::INFINITY);
        prop_assert!((parts - nll(0.0, f64::INFINITY)).abs() < 1e-9);

        let mut uniform: Vec<f64> = case.waits().iter().map(|w| 1.0 - (-w.hazard).exp()).collect();
        uniform.sort_by(f64::total_cmp);
        let n = uniform.len() as f64;
        let gaps = (0..).zip(uniform).map(|(i, u)| (u - f64::from(i) / n).max(f64::from(i + 1) / n - u));
        prop_assert!((Ks.measure(&case) - gaps.fold(0.0, f64::max)).abs() < 1e-12);
    }
}
