use std::assert_matches;

use ndarray::{Array2, Array3, array};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use skyshoe_stats::{
    Draws, Error, Seed, Summary, ess_bulk, ess_mean, ess_quantile, ess_tail, r_hat,
};

use crate::fixture::cases;

fn uniform(chains: usize, draws: usize, seed: u64) -> Array2<f64> {
    let mut rng = Seed::new(seed).rng();
    Array2::from_shape_simple_fn((chains, draws), || rng.random())
}

#[test]
fn summaries_match_the_posterior_package() {
    let cases = cases(include_str!("../fixtures/posterior.txt"));
    assert_eq!(cases.len(), 11);
    for case in cases.values() {
        let values = case.values();
        let draws = values.view();
        let s = Summary::of(draws);
        case.expect("moments", &[s.mean, s.sd]);
        let quantiles = [s.lower95, s.lower50, s.median, s.upper50, s.upper95];
        case.expect("quantiles", &quantiles);
        case.expect("r_hat", &[s.r_hat]);
        case.expect("r_hat", &[r_hat(draws)]);
        case.expect("ess", &[s.ess_bulk, s.ess_tail]);
        case.expect("ess", &[ess_bulk(draws), ess_tail(draws)]);
        case.expect("ess_other", &[ess_mean(draws), ess_quantile(draws, 0.3)]);
        case.expect("mcse", &[s.mcse_mean, s.mcse_median]);
    }
}

#[test]
fn one_frozen_chain_among_many_is_not_converged() {
    let mut draws = uniform(400, 100, 1);
    assert!(Summary::of(draws.view()).converged());
    draws.row_mut(7).fill(0.3);
    let summary = Summary::of(draws.view());
    assert!(summary.r_hat < Summary::MAX_R_HAT, "R-hat alone misses it");
    assert!(!summary.converged());
}

#[test]
fn undefined_summaries_are_unconverged_and_survive_json() {
    let mut with_nan = uniform(4, 1000, 2);
    with_nan[[2, 5]] = f64::NAN;
    let constant = Array2::from_elem((4, 1000), 0.1);
    for draws in [with_nan, constant, array![[1.0]], Array2::zeros((0, 0))] {
        let json = serde_json::to_string(&Summary::of(draws.view())).unwrap();
        let summary: Summary = serde_json::from_str(&json).unwrap();
        assert!(summary.r_hat.is_nan() && summary.ess_bulk.is_nan());
        assert!(!summary.converged());
    }
}

#[test]
fn draws_are_validated_and_made_contiguous() {
    let new =
        |names: &[&str], values| Draws::new(names.iter().map(|&n| n.into()).collect(), values);
    let values = Array3::from_shape_fn((5, 3, 2), |(draw, _, p)| (10 * p + draw) as f64);
    let draws = new(&["a", "b"], values.reversed_axes()).unwrap();
    assert_eq!((draws.chains(), draws.per_chain()), (3, 5));
    assert!(draws.parameter(1).is_standard_layout());
    assert_eq!(draws.summaries()[draws.position("b").unwrap()].mean, 12.0);

    let two = || Array3::zeros((2, 1, 1));
    assert_matches!(new(&["a"], two()), Err(Error::NameCount { .. }));
    assert_eq!(
        new(&["a", "a"], two()),
        Err(Error::DuplicateName("a".into()))
    );
    assert_eq!(new(&["a"], Array3::zeros((1, 4, 0))), Err(Error::NoDraws));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Squeezed next to -1, the draws differ only in the bits that the sort first sets aside.
    #[test]
    fn bulk_ess_depends_only_on_ranks(chains in 1..5usize, draws in 0..140usize, seed: u64) {
        let steps = uniform(chains, draws, seed).mapv(|u| (u * 50.0).floor());
        let squeezed = steps.mapv(|step| step * f64::EPSILON - 1.0);
        let ess = Summary::of(steps.view()).ess_bulk;
        prop_assert_eq!(ess.is_nan(), draws < 6);
        prop_assert_eq!(ess.to_bits(), ess_bulk(squeezed.view()).to_bits());
    }
}
