use std::assert_matches;

use proptest::prelude::*;
use rand_distr::StandardNormal;
use skyshoe_genealogy::{Grid, Tree};
use skyshoe_stats::{Random, Seed};

use super::mutation::{Evidence, PRIOR_SD};
use super::{Resolution, Unresolved};
use crate::tree::BinaryTree;
use crate::tree::testing::{
    AGREEMENT, Prior, assert_draws_match_their_trees, clades, discrepancy, properties, z_score,
};
use crate::{Data, Fit, Genealogies, LatentTree, Model, Polytomies, Settings};

/// A tree from each node's parent and age. The root comes last, and is left without a parent.
fn tree(parents: &[usize], ages: &[f64]) -> Tree {
    let parents = parents.iter().copied().map(Some).chain([None]).collect();
    Tree::new(parents, ages.to_vec(), vec![String::new(); ages.len()]).unwrap()
}

fn mutates(tree: &BinaryTree, node: usize, rate: f64, rng: &mut Random) -> bool {
    rng.random::<f64>() > (-rate * tree.branch_length(node)).exp()
}

/// What a dating program would show of a tree: the inner branches on which a mutation fell.
fn observe(truth: &BinaryTree, rate: f64, rng: &mut Random) -> Tree {
    let mut shown = truth.clone();
    for node in truth.postorder().into_iter().rev() {
        if let Some(parent) = truth.parent(node)
            && !truth.is_tip(node)
            && !mutates(truth, node, rate, rng)
        {
            shown.set_age(node, shown.age(parent));
        }
    }
    shown.to_tree(&[]).unwrap()
}

/// An update with the hops that only large polytomies are otherwise given.
fn update_and_hop(chain: &mut Resolution, input: &Unresolved, prior: &Prior, rng: &mut Random) {
    chain.update(&prior.grid, &prior.log_ne, false, rng);
    for group in &input.groups {
        group
            .hidden
            .clone()
            .for_each(|node| chain.hop(group, node, rng));
    }
}

fn counted(tree: &Tree) -> Option<(usize, usize)> {
    Unresolved::find(tree).map(|found| (found.hidden_coalescences(), found.freed_nodes()))
}

/// Simulating a tree, hiding branches and sampling a resolution must give back the coalescent.
#[test]
fn resolving_hidden_branches_restores_the_coalescent() {
    let (prior, rng) = (Prior::serial(5), &mut Seed::new(1).rng());
    let [direct, truths] = [(); 2].map(|()| prior.simulate(20_000, rng));
    let [right, wrong] = [1.5, 3.0].map(|assumed| {
        let restore = |truth: &BinaryTree| {
            let Some(input) = Unresolved::find(&observe(truth, 1.5, rng)) else {
                return truth.clone();
            };
            let mut chain = Resolution::new(&input, &prior.grid, Some(assumed), rng);
            (0..40).for_each(|_| update_and_hop(&mut chain, &input, &prior, rng));
            chain.tree
        };
        discrepancy(&truths.iter().map(restore).collect::<Vec<_>>(), &direct)
    });
    assert!(right < AGREEMENT, "{right}");
    assert!(wrong > AGREEMENT, "{wrong}");
}

/// In ((0, 1, 2), 3, 4), tips 2 and 4 have length zero. No inner node then has a known time, so
/// plain rejection sampling draws from the posterior.
#[test]
fn freed_nodes_and_the_rate_match_rejection_sampling() {
    let (mut prior, rng) = (Prior::serial(5), &mut Seed::new(2).rng());
    prior.log_ne = vec![-1.0, -0.4, 0.5, 0.0];
    let ages = [&prior.samples[..], &[prior.samples[2], prior.samples[4]]].concat();
    let input = Unresolved::find(&tree(&[5, 5, 5, 6, 6, 6], &ages)).unwrap();

    let (mut kept, mut kept_rates) = (Vec::new(), Vec::new());
    for tree in prior.simulate(200_000, rng) {
        let Some(shown) = clades(&tree).iter().position(|&clade| clade == 0b111) else {
            continue;
        };
        let rate = (PRIOR_SD * rng.sample::<f64, _>(StandardNormal)).exp() / input.mean_branch;
        let mut told = [2, 4].into_iter().chain(5..9);
        if told.all(|node| mutates(&tree, node, rate, rng) == (node == shown)) {
            kept.push(tree);
            kept_rates.push(rate.ln());
        }
    }
    assert!(kept.len() > 3000, "{}", kept.len());

    let mut chain = Resolution::new(&input, &prior.grid, None, rng);
    let next = |_| {
        (0..4).for_each(|_| update_and_hop(&mut chain, &input, &prior, rng));
        (chain.tree.clone(), chain.parameters()[0].ln())
    };
    let (trees, rates): (Vec<_>, Vec<_>) = (0..40_000).map(next).unzip();
    let errors = [discrepancy(&trees, &kept), z_score(&rates, &kept_rates)];
    assert!(errors.iter().all(|&error| error < AGREEMENT), "{errors:?}");
}

#[test]
fn finds_each_way_of_being_unresolved() {
    // ((0, 1)3, 2)4, with the ages of tip 1 and node 3 varying.
    let three = |tip, inner| counted(&tree(&[3, 3, 4, 4], &[0.0, tip, 0.0, inner, 2.0]));
    assert_eq!(three(0.0, 1.0), None);
    assert_eq!(three(0.0, 2.0 - 1e-7), None, "one short branch is chance");
    assert_eq!(three(0.0, 2.1), None, "a summary tree keeps its times");
    assert_eq!(three(0.0, 2.0), Some((1, 0)));
    assert_eq!(three(1.0, 1.0), Some((0, 1)));
    assert_eq!(three(2.0, 2.0), Some((1, 1)));
    assert_eq!(
        counted(&tree(&[3, 3, 3], &[0.0, 0.0, 0.0, 1.0])),
        Some((1, 0))
    );
    assert_eq!(counted(&tree(&[3, 3, 3], &[0.0; 4])), None);

    // A ladder of five tips, whose short inner branches are of one length, or not.
    let ladder = |steps: [f64; 4]| {
        let ages = [&[0.0; 5][..], &steps.map(|step| 1.0 + 1e-7 * step)].concat();
        counted(&tree(&[5, 5, 6, 7, 8, 6, 7, 8], &ages))
    };
    assert_eq!(ladder([0.0, 1.0, 2.0, 3.0]), Some((3, 0)));
    assert_eq!(ladder([0.0, 1.0, 3.0, 7.0]), None);
    assert_eq!(ladder([0.0, 1.0, 3.0, 3.0]), Some((1, 0)));
}

#[test]
fn one_tie_leaves_a_huge_tree_resolved() {
    let tied = |tips| {
        let mut tree = Prior::serial(tips)
            .simulate(1, &mut Seed::new(5).rng())
            .remove(0);
        tree.set_age(tips, tree.age(tree.parent(tips).unwrap()));
        counted(&tree.to_tree(&[]).unwrap())
    };
    assert_eq!((tied(4000), tied(6000)), (Some((1, 0)), None));
}

#[test]
fn nodes_with_one_child_are_passed_through() {
    // (((0, 1)3)4, 2)5)6: the branch from 3 to 5 has length, though a part of it has none.
    let ages = [0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 2.0];
    assert_eq!(counted(&tree(&[3, 3, 5, 4, 5, 6], &ages)), None);
}

#[test]
fn negative_branches_beside_a_polytomy_count_as_zero() {
    // ((0, 1)5, (2, 3)6, 4)7: tip 1 is older than node 5, and node 6 than the root.
    let ages = [0.0, 1.1, 0.0, 0.0, 0.0, 1.0, 2.05, 2.0];
    let input = Unresolved::find(&tree(&[5, 5, 6, 6, 7, 7, 7], &ages)).unwrap();
    assert_eq!((input.hidden_coalescences(), input.freed_nodes()), (2, 1));
    assert_eq!(input.evidence[1], Evidence::Silent);
    assert_eq!(input.root_height(), 2.05);
}

fn fit(data: impl Into<Data>, settings: Settings) -> Fit {
    let settings = Settings {
        cells: Some(20),
        draws: Some(200),
        seed: Some(1),
        ..settings
    };
    Model::new(settings).unwrap().fit(&data.into()).unwrap()
}

#[test]
fn a_fit_recovers_the_size_and_the_rate_that_a_literal_reading_misses() {
    let (mut prior, rng) = (Prior::serial(300), &mut Seed::new(3).rng());
    prior.samples.iter_mut().for_each(|age| *age /= 20.0);
    prior.log_ne = vec![0.0; 4];
    let seen = observe(&prior.simulate(1, rng)[0], 3.0, rng);
    let [soft, hard] = [Polytomies::Soft, Polytomies::Hard].map(|polytomies| {
        fit(
            seen.clone(),
            Settings {
                polytomies,
                ..Settings::default()
            },
        )
    });

    let misses = |fit: &Fit| {
        let cells = fit.trajectory().iter();
        cells
            .filter(|cell| !(cell.lower95..cell.upper95).contains(&0.0))
            .count()
    };
    assert!(
        misses(&soft) <= 2 && misses(&hard) >= 8,
        "{:?}",
        [&soft, &hard].map(misses)
    );
    let rate = soft.summaries()[soft.draws().position("mutation_rate").unwrap()];
    assert!((rate.lower95..rate.upper95).contains(&3.0), "{rate:?}");
    assert_eq!(soft.grid(), hard.grid());
    assert!(soft.notices()[0].contains("soft polytomies"));
}

#[test]
fn a_resolved_tree_is_fitted_exactly_as_its_times_are() {
    let resolved = &Prior::serial(30).simulate(1, &mut Seed::new(4).rng())[0];
    let from_tree = fit(resolved.to_tree(&[]).unwrap(), Settings::default());
    let from_times = fit(resolved.events().unwrap(), Settings::default());
    assert_eq!(from_tree.draws(), from_times.draws());
    assert_matches!(from_tree.genealogies(), Genealogies::Fixed(_));
}

#[test]
fn a_star_with_a_given_rate_keeps_its_root_and_pairs_each_draw_with_its_tree() {
    let star = tree(&[40; 40], &[&[0.0; 40][..], &[1.0]].concat());
    let fit = fit(
        star,
        Settings {
            mutation_rate: Some(2.0),
            ..Settings::default()
        },
    );
    assert_eq!(fit.draws().position("mutation_rate"), None);
    assert!(fit.notices()[1].contains("leans on the priors"));
    assert_draws_match_their_trees(&fit);
    assert!(
        fit.paired_draws(50)
            .iter()
            .all(|(_, events)| events.root_height() == 1.0)
    );
}

#[test]
fn a_mutation_rate_must_be_positive_and_of_use() {
    let cases = [
        (0.0, Polytomies::Soft),
        (f64::NAN, Polytomies::Soft),
        (1.0, Polytomies::Hard),
    ];
    for (rate, polytomies) in cases {
        let settings = Settings {
            mutation_rate: Some(rate),
            polytomies,
            ..Settings::default()
        };
        let error = Model::new(settings).err().unwrap();
        assert!(error.to_string().contains("mutation rate"));
    }
}

#[test]
fn too_many_unknown_times_are_refused() {
    let tips = 100_003;
    let star = tree(&vec![tips; tips], &[vec![0.0; tips], vec![1.0]].concat());
    let error = Model::new(Settings::default()).unwrap().check(&star.into());
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("100001 coalescences")
    );
}

proptest! {
    #![proptest_config(properties())]

    /// Coarse, jittered ages give polytomies, tips of length zero and negative branches at once.
    #[test]
    fn resolutions_keep_what_the_input_shows(seed: u64, tips in 3..60_usize) {
        let rng = &mut Seed::new(seed).rng();
        let prior = Prior::serial(tips);
        let mut rough = prior.simulate(1, rng).remove(0);
        for node in 0..rough.node_count() {
            let jitter = if rng.random_bool(0.1) { 0.01 } else { 0.0 };
            rough.set_age(node, rough.age(node).round() + jitter);
        }
        let rough = rough.to_tree(&[]).unwrap();
        let Some(input) = Unresolved::find(&rough) else { return Ok(()) };

        let grid = Grid::equal(4, input.root_height()).unwrap();
        let mut chain = Resolution::new(&input, &grid, None, rng);
        let start = chain.tree.clone();
        (0..50).for_each(|_| chain.update(&grid, &prior.log_ne, false, rng));
        let tree = &chain.tree;
        let mut below_root = (0..tree.node_count()).filter(|&node| node != tree.root());
        prop_assert!(below_root.all(|node| tree.branch_length(node) > 0.0));
        prop_assert!(rough.tips().all(|tip| tree.age(tip) == rough.age(tip)));
        for group in &input.groups {
            prop_assert_eq!(clades(tree)[group.top], clades(&start)[group.top]);
            let stated = (0..rough.len()).any(|node| rough.age(node) == tree.age(group.top));
            prop_assert_eq!(stated, !group.free);
        }
    }
}
