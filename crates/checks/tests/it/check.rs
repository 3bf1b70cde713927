use std::assert_matches;

use approx::assert_abs_diff_eq;
use skyshoe_checks::{Check, Error, Nll, Pcoal, Posterior, Tmrca, Window};
use skyshoe_genealogy::{Events, Grid};
use skyshoe_stats::Seed;

fn pair(root: f64) -> Events {
    Events::new(vec![0.0; 2], vec![root]).unwrap()
}

/// Two lineages meet after an exponential time with mean Ne.
#[test]
fn p_values_match_theory_with_each_draw_paired_to_its_own_tree() {
    let grid = Grid::equal(1, 1.0).unwrap();
    let (young, old) = (pair(0.5), pair(4.0));
    let both = [(vec![0.0], &young), (vec![f64::ln(8.0)], &old)];
    let draws: Vec<_> = both.into_iter().cycle().take(20_000).collect();
    let early = Pcoal(Window::new(0.0, 1.0).unwrap());
    let checks = Posterior::new(&grid, &draws)
        .and_then(|posterior| posterior.check(&[&Tmrca, &early], Seed::new(1)))
        .unwrap();

    // Four standard errors of a share of 20,000.
    let epsilon = 0.014;
    assert_abs_diff_eq!(checks[0].p_value(), f64::exp(-0.5), epsilon = epsilon);
    // Only the young tree coalesces in the window. A replicate does with these chances.
    let (small, large) = (1.0 - f64::exp(-1.0), 1.0 - f64::exp(-0.125));
    let mid_p = (small / 2.0 + (1.0 + large) / 2.0) / 2.0;
    assert_abs_diff_eq!(checks[1].p_value(), (small + 1.0) / 2.0, epsilon = epsilon);
    assert_abs_diff_eq!(checks[1].mid_p(), mid_p, epsilon = epsilon);
}

#[test]
fn results_depend_on_the_seed_but_not_on_threads_or_other_checks() {
    let (grid, events) = (Grid::equal(1, 1.0).unwrap(), pair(1.0));
    let draws = vec![(vec![0.0], &events); 500];
    let posterior = Posterior::new(&grid, &draws).unwrap();
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let check = || posterior.check(&[&Tmrca], Seed::new(seed)).unwrap();
        pool.build().unwrap().install(check)
    };
    assert_eq!(on(1, 7), on(3, 7));
    assert_ne!(on(1, 7), on(1, 8));
    let with_others = posterior.check(&[&Nll(Window::ALL), &Tmrca], Seed::new(7));
    assert_eq!(with_others.unwrap()[1..], on(1, 7));
}

#[test]
fn unusable_draws_and_values_are_refused() {
    let (grid, events) = (Grid::equal(2, 1.0).unwrap(), pair(1.0));
    let good = (vec![0.0; 2], &events);
    for bad in [vec![0.0], vec![0.0, f64::NAN]] {
        let error = Posterior::new(&grid, &[good.clone(), (bad, &events)]).unwrap_err();
        assert_eq!(error, Error::Draw { draw: 2, cells: 2 });
    }
    let error = Posterior::new(&grid, &[good]).unwrap_err();
    assert_eq!(error, Error::TooFewDraws(1));
    let error = Check::new("mine", Window::ALL, [(0.0, 1.0), (0.0, f64::NAN)]).unwrap_err();
    assert_matches!(error, Error::NotANumber { draw: 2, .. });
}
