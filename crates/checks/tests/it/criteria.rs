use std::f64::consts::LN_2;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use skyshoe_checks::{Error, Posterior};
use skyshoe_genealogy::{Events, Grid};
use skyshoe_stats::Seed;

use crate::conjugate::{fit, simulate};

fn first_draws_terms(events: &Events, grid: &Grid, log_ne: &[f64]) -> Vec<f64> {
    let draws = [(log_ne.to_vec(), events), (vec![0.0; log_ne.len()], events)];
    let posterior = Posterior::new(grid, &draws).unwrap();
    posterior.pointwise(|densities| densities[0]).unwrap()
}

#[test]
fn terms_match_the_worked_case() {
    let events = Events::new(vec![0.0, 0.0, 0.0, 1.5], vec![1.0, 3.0, 5.0]).unwrap();
    let terms = first_draws_terms(&events, &Grid::equal(2, 4.0).unwrap(), &[0.0, LN_2]);
    let expected = [f64::ln(3.0) - 3.0, f64::ln(1.5) - 3.5, f64::ln(0.5) - 1.0];
    assert_relative_eq!(terms[..], expected[..], epsilon = 1e-14);
}

#[test]
fn a_coalescence_without_exposure_counts_where_the_fit_counts_it() {
    let events = Events::new(vec![0.0, 0.0, 2.0], vec![0.5, 2.0]).unwrap();
    let terms = first_draws_terms(&events, &Grid::equal(2, 2.0).unwrap(), &[1.0, 900.0]);
    assert_eq!(terms[1], -1.0);
}

/// With one size and a gamma prior, the density of a wait given all the others is a Lomax.
#[test]
fn both_criteria_agree_with_exact_cross_validation() {
    let rng = &mut Seed::new(1).rng();
    let grid = Grid::equal(1, 4.0).unwrap();
    let events = simulate(100, &grid, &[0.5], rng);
    let exposures = events.skyline();
    let (shape, total) = (exposures.len() as f64, 1.0 + exposures.iter().sum::<f64>());
    let ends = events.intervals().filter(|wait| wait.ends_in_coalescence);
    let exact: f64 = (ends.zip(exposures))
        .map(|(end, own)| (end.pairs() * shape / total).ln() + shape * (1.0 - own / total).ln())
        .sum();

    let draws: Vec<_> = (0..20)
        .flat_map(|_| fit(&events, &grid, 1.0, rng))
        .collect();
    let posterior = Posterior::new(&grid, &draws).unwrap();
    let loo = posterior.loo().unwrap();
    assert_eq!(loo.unreliable(), 0);
    // The penalty for the one parameter is about 2 on this scale.
    for criterion in [posterior.waic().unwrap(), loo.criterion] {
        assert_abs_diff_eq!(criterion.estimate().value, -2.0 * exact, epsilon = 0.2);
    }
}

#[test]
fn sampled_times_are_refused() {
    let grid = Grid::equal(1, 1.0).unwrap();
    let trees = [1.0, 2.0].map(|root| Events::new(vec![0.0; 2], vec![root]).unwrap());
    let draws = trees.each_ref().map(|events| (vec![0.0], events));
    let posterior = Posterior::new(&grid, &draws).unwrap();
    assert_eq!(posterior.waic(), Err(Error::SampledTimes));
    assert_eq!(posterior.loo(), Err(Error::SampledTimes));
}
