use std::collections::BTreeMap;

use approx::assert_relative_eq;
use proptest::prelude::*;
use skyshoe_genealogy::{
    CellCounts, Constant, Events, Exponential, Grid, Piecewise, simulate_events, simulate_tree,
};

use crate::demography::curves;
use crate::support::{events, rng, seeded};

/// Under the right model, the hazard between successive coalescences is Exp(1).
#[test]
fn rescaled_waits_are_standard_exponential() {
    // Batches between the jumps of the curves, so that waits have to cross those.
    let samples: Vec<f64> = (0..40)
        .map(|tip| f64::from((tip - 10).max(0) / 10) * 1.7)
        .collect();
    for (index, curve) in curves().iter().enumerate() {
        let mut rng = rng(index as u64);
        let mut uniforms = Vec::new();
        for _ in 0..500 {
            let mut hazard = 0.0;
            let events = simulate_events(&samples, curve.as_ref(), &mut rng).unwrap();
            for interval in events.intervals() {
                hazard += interval.pairs() * curve.intensity(interval.start, interval.end);
                if interval.ends_in_coalescence {
                    uniforms.push(1.0 - (-std::mem::take(&mut hazard)).exp());
                }
            }
        }
        uniforms.sort_by(f64::total_cmp);
        let n = uniforms.len() as f64;
        let gaps = uniforms
            .iter()
            .enumerate()
            .map(|(i, u)| (u - (i as f64 + 0.5) / n).abs());
        // Kolmogorov's distribution exceeds 1.95 once in 1,000.
        let distance = n.sqrt() * gaps.fold(0.0, f64::max);
        assert!(distance < 1.95, "curve {index}: {distance}");
    }
}

#[test]
fn mean_height_and_length_are_kingmans() {
    let (mut rng, size, runs) = (rng(1), Constant::new(3.0).unwrap(), 20_000);
    let (mut height, mut length) = (0.0, 0.0);
    for _ in 0..runs {
        let events = simulate_events(&[0.0; 5], &size, &mut rng).unwrap();
        height += events.root_height() / f64::from(runs);
        length += events.total_length() / f64::from(runs);
    }
    // The standard errors are 0.023 and 0.051.
    assert_relative_eq!(height, 6.0 * (1.0 - 1.0 / 5.0), epsilon = 0.08);
    assert_relative_eq!(length, 6.0 * 25.0 / 12.0, epsilon = 0.18);
}

#[test]
fn topologies_are_uniform_given_the_order_of_events() {
    // The coalescences choose among 3, 4, 3 and 2 lineages: 3 × 6 × 3 × 1 histories.
    let events = events(&[0.0, 0.0, 0.0, 2.0, 2.0], &[1.0, 2.0, 3.0, 4.0]);
    let mut rng = rng(2);
    let mut seen = BTreeMap::new();
    for _ in 0..54 * 500 {
        let tree = events.random_tree(&mut rng);
        let history: Vec<_> = (0..tree.len()).map(|node| tree.parent(node)).collect();
        *seen.entry(history).or_insert(0.0) += 1.0;
    }
    assert_eq!(seen.len(), 54);
    let chi_square: f64 = seen
        .values()
        .map(|count: &f64| (count - 500.0).powi(2) / 500.0)
        .sum();
    assert!(chi_square < 90.6, "{chi_square}"); // the 99.9% point, with 53 degrees of freedom
}

#[test]
fn a_change_of_unit_only_rescales() {
    let simulate = |unit: f64| {
        let grid = Grid::equal(3, 3.0 * unit).unwrap();
        let curve = Piecewise::new(&grid, &[1.0, -1.0, 0.5].map(|x| x + unit.ln())).unwrap();
        let samples: Vec<f64> = (0..30).map(|tip| unit * f64::from(tip) / 7.1).collect();
        let events = simulate_events(&samples, &curve, &mut rng(3)).unwrap();
        events
            .coalescences()
            .iter()
            .map(|time| time / unit)
            .collect::<Vec<_>>()
    };
    for unit in [1e-12, 1e12] {
        assert_relative_eq!(
            &simulate(unit)[..],
            &simulate(1.0)[..],
            max_relative = 1e-12
        );
    }
}

#[test]
fn lineages_that_never_meet_end_at_the_largest_time() {
    let curve = Exponential::new(1e9, -1.0).unwrap();
    let tree = simulate_tree(&[0.0; 3], &curve, &mut rng(4)).unwrap();
    assert_eq!(tree.root_height(), f64::MAX);
}

#[test]
fn invalid_samples_are_refused() {
    let size = Constant::new(1.0).unwrap();
    assert!(simulate_events(&[], &size, &mut rng(5)).is_err());
    assert!(simulate_tree(&[0.0, f64::NAN], &size, &mut rng(5)).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn extreme_sizes_still_give_proper_data(
        log_ne in prop::collection::vec(
            prop_oneof![-5.0..5.0, -1e3..1e3, Just(f64::INFINITY), Just(f64::NEG_INFINITY)], 6),
        samples in prop::collection::vec(0..8, 2..30),
        seed: u64,
    ) {
        let grid = Grid::open_ended(6, 5.0).unwrap();
        let curve = Piecewise::new(&grid, &log_ne).unwrap();
        let samples: Vec<f64> = samples.into_iter().map(f64::from).collect();
        let first = simulate_events(&samples, &curve, &mut rng(seed)).unwrap();
        prop_assert_eq!(&first.replicate(&curve, &mut rng(seed)), &first);
        prop_assert!(Events::new(samples, first.coalescences().to_vec()).is_ok());
        prop_assert!(first.total_length().is_finite());
        prop_assert_eq!(CellCounts::new(&first, &grid).move_unexposed(), Ok(0));
    }
}
