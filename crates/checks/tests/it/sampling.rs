use approx::{assert_abs_diff_eq, assert_relative_eq};
use skyshoe_checks::{Error, check_sampling};
use skyshoe_stats::Seed;

#[test]
fn both_measures_match_a_worked_case() {
    let expected = vec![vec![2.0, 0.0, 1.0, 3.0]; 2];
    let checks = check_sampling(&[4.0, 0.0, 2.0, 0.0], &expected, Seed::new(1)).unwrap();
    assert_relative_eq!(
        checks[0].observed()[0],
        12.0 * f64::ln(2.0),
        epsilon = 1e-12
    );
    assert_eq!(checks[1].observed()[0], 3.0);
}

/// With one expected, three or more samples are at least as far off as the three observed.
#[test]
fn p_values_match_the_poisson_tail() {
    let checks = check_sampling(&[3.0], &vec![vec![1.0]; 20_000], Seed::new(1)).unwrap();
    for check in checks {
        assert_abs_diff_eq!(check.p_value(), 1.0 - 2.5 * f64::exp(-1.0), epsilon = 0.008);
    }
}

#[test]
fn impossible_expectations_are_refused() {
    for bad in [vec![], vec![-1.0], vec![f64::INFINITY]] {
        let error = check_sampling(&[3.0], &[vec![1.0], bad], Seed::new(1)).unwrap_err();
        assert_eq!(error, Error::Draw { draw: 2, cells: 1 });
    }
}
