use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use skyshoe_genealogy::{Constant, Tree, simulate_tree};
use skyshoe_sequence::{
    Alignment, Discretization, Error, Pruner, SiteModel, SiteRates, Substitution, log_likelihood,
    simulate_alignment,
};

use crate::support::{Binary, EXCHANGE_RATES, UNEVEN, fixture, rich_model, rows};

#[test]
fn both_likelihoods_match_phangorn() {
    let (tree, alignment) = fixture();
    let cases = rows(include_str!("../fixtures/phangorn.tsv"));
    assert_eq!(cases.len(), 24);
    for case in cases {
        let substitution = match case[0] {
            "jc" => Substitution::jc(),
            "hky" => Substitution::hky(7.0, UNEVEN).unwrap(),
            _ => Substitution::gtr(EXCHANGE_RATES, UNEVEN).unwrap(),
        };
        let gamma = |shape| SiteRates::gamma(shape, 4, Discretization::Mean).unwrap();
        let rates = case[1].parse().map_or(SiteRates::uniform(), gamma);
        let rates = rates.with_invariant(case[2].parse().unwrap()).unwrap();
        let model = SiteModel::new(substitution, rates, 0.02).unwrap();

        let expected: f64 = case[3].parse().unwrap();
        let plain = log_likelihood(&alignment, &tree, &model).unwrap();
        let tuned = Pruner::new(&alignment, model.clone()).evaluate(&Binary(&tree), &model);
        assert_abs_diff_eq!(plain, expected, epsilon = 1e-6);
        assert_abs_diff_eq!(tuned, expected, epsilon = 1e-6);
    }
}

#[test]
fn median_rates_match_r() {
    for row in rows(include_str!("../fixtures/medians.tsv")) {
        let values: Vec<f64> = row.iter().map(|field| field.parse().unwrap()).collect();
        let rates = SiteRates::gamma(values[0], 4, Discretization::Median).unwrap();
        assert_relative_eq!(
            rates.rates(),
            &values[1..],
            epsilon = 0.0,
            max_relative = 1e-9
        );
    }
}

#[test]
fn thousands_of_divergent_tips_do_not_underflow() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let tree = simulate_tree(&[0.0; 4000], &Constant::new(1.0).unwrap(), rng).unwrap();
    let model = rich_model(500.0);
    let alignment = simulate_alignment(&tree, &model, 19, rng).unwrap();
    let plain = log_likelihood(&alignment, &tree, &model).unwrap();
    assert!(
        plain / 19.0 < f64::MIN_POSITIVE.ln(),
        "a typical site would underflow"
    );

    let mut pruner = Pruner::new(&alignment, model.clone());
    assert_relative_eq!(
        pruner.evaluate(&Binary(&tree), &model),
        plain,
        max_relative = 1e-10
    );
    assert_relative_eq!(
        pruner.propose(&Binary(&tree), 4000),
        plain,
        max_relative = 1e-10
    );
}

#[test]
fn a_change_in_no_time_is_impossible() {
    let labels = ["a", "b", ""].map(String::from).to_vec();
    let tree = Tree::new(vec![Some(2), Some(2), None], vec![0.0; 3], labels).unwrap();
    let (alignment, model) = (
        Alignment::from_text([("a", "AC"), ("b", "AT")]).unwrap(),
        rich_model(1.0),
    );
    assert_eq!(
        log_likelihood(&alignment, &tree, &model),
        Ok(f64::NEG_INFINITY)
    );
    assert_eq!(
        Pruner::new(&alignment, model.clone()).evaluate(&Binary(&tree), &model),
        f64::NEG_INFINITY
    );

    let other = Alignment::from_text([("a", "AC"), ("c", "AT")]).unwrap();
    assert_eq!(
        log_likelihood(&other, &tree, &model),
        Err(Error::UnmatchedTip("b".into()))
    );
}

#[test]
fn parameters_out_of_range_are_refused() {
    assert!(Substitution::hky(0.0, UNEVEN).is_err());
    assert!(Substitution::hky(2.0, [0.3; 4]).is_err());
    assert!(SiteRates::gamma(f64::NAN, 4, Discretization::Mean).is_err());
    assert!(SiteRates::gamma(1.0, 0, Discretization::Mean).is_err());
    assert!(SiteRates::uniform().with_invariant(1.0).is_err());
    assert!(SiteModel::new(Substitution::jc(), SiteRates::uniform(), -1.0).is_err());
}

/// The tree with a new age for one inner node.
fn slide(tree: &Tree, node: usize, rng: &mut Xoshiro256PlusPlus) -> Tree {
    let lowest = tree
        .children(node)
        .iter()
        .map(|&child| tree.age(child))
        .fold(0.0, f64::max);
    let highest = tree
        .parent(node)
        .map_or(lowest + 1.0, |parent| tree.age(parent));
    let nodes = || 0..tree.len();
    let mut ages: Vec<f64> = nodes().map(|node| tree.age(node)).collect();
    ages[node] = rng.random_range(lowest..highest);
    let parents = nodes().map(|node| tree.parent(node)).collect();
    Tree::new(
        parents,
        ages,
        nodes().map(|node| tree.label(node).into()).collect(),
    )
    .unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_pruner_follows_a_changing_tree(seed: u64, tips in 2..14_usize, log_rate in -12.0..2.0_f64) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let samples: Vec<f64> = (0..tips).map(|tip| 0.1 * tip as f64).collect();
        let mut tree = simulate_tree(&samples, &Constant::new(1.0).unwrap(), rng).unwrap();
        let alignment = simulate_alignment(&tree, &rich_model(0.5), 20, rng).unwrap();
        let model = rich_model(log_rate.exp());
        let mut pruner = Pruner::new(&alignment, model.clone());
        for _ in 0..20 {
            let node = rng.random_range(tips..tree.len());
            pruner.focus(&Binary(&tree), node);
            let proposal = slide(&tree, node, rng);
            let plain = log_likelihood(&alignment, &proposal, &model).unwrap();
            assert_relative_eq!(pruner.propose(&Binary(&proposal), node), plain, max_relative = 1e-10);
            if rng.random() {
                pruner.accept();
                tree = proposal;
            } else {
                pruner.reject();
            }
        }
    }

    /// Models with one transversion rate have a kernel of their own.
    #[test]
    fn any_transition_rates_give_the_plain_likelihood(
        log_transitions in prop::array::uniform2(-8.0..8.0_f64),
        log_weights in prop::array::uniform4(-8.0..0.0_f64),
        log_rate in -14.0..3.0_f64,
    ) {
        let (tree, alignment) = fixture();
        let ([ag, ct], weights) = (log_transitions.map(f64::exp), log_weights.map(f64::exp));
        let frequencies = weights.map(|weight| weight / weights.iter().sum::<f64>());
        let substitution = Substitution::gtr([1.0, ag, 1.0, 1.0, ct, 1.0], frequencies).unwrap();
        let model = SiteModel::new(substitution, SiteRates::uniform(), log_rate.exp()).unwrap();
        assert_relative_eq!(
            Pruner::new(&alignment, model.clone()).evaluate(&Binary(&tree), &model),
            log_likelihood(&alignment, &tree, &model).unwrap(),
            max_relative = 1e-8
        );
    }

    #[test]
    fn gamma_rates_rise_and_average_one(log_shape in -6.9..6.9_f64, categories in 2..=32_usize, by_mean: bool) {
        let discretization = if by_mean { Discretization::Mean } else { Discretization::Median };
        let rates = SiteRates::gamma(log_shape.exp(), categories, discretization).unwrap();
        prop_assert!(rates.rates().is_sorted() && rates.rates()[0] >= 0.0);
        assert_relative_eq!(rates.rates().iter().sum::<f64>(), categories as f64, max_relative = 1e-12);
    }
}
