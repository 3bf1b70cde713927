//! The moves against direct simulation with the data off, and the two likelihoods against each other.

use std::sync::Arc;

use approx::assert_relative_eq;
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::{Distribution as _, Gamma};
use skyshoe_genealogy::{Piecewise, simulate_events};
use skyshoe_sequence::{Alignment, log_likelihood, simulate_alignment};
use skyshoe_stats::{Random, Seed};

use super::chain::{PhylogenyChain, Problem};
use super::parsimony::Parsimony;
use super::proposals::{Guide, Rescaled, scale, stretch, walk};
use super::warp::Warp;
use super::{Ancestors, DatedAlignment, Distribution, SequencePriors};
use crate::design::Design;
use crate::tree::testing::{AGREEMENT, Prior, discrepancy, properties, simulate, z_score};
use crate::tree::{BinaryTree, Coalescent, Proposal};
use crate::{LatentTree, Model, Order, Settings};

type Move<'a> = &'a dyn Fn(&BinaryTree, &mut Random) -> Option<Rescaled>;

/// Checks that a move reproduces `direct`, and that it does not without its Hastings term.
fn assert_needs_its_correction(prior: &Prior, direct: &[BinaryTree], propose: Move, support: Move) {
    let rng = &mut Seed::new(1).rng();
    let log_density =
        |tree: &BinaryTree| Coalescent::new(tree, &prior.grid, &prior.log_ne).log_density();
    let [right, wrong] = [1.0, 0.0].map(|power| {
        let mut tree = direct[0].clone();
        let mut current = log_density(&tree);
        let mut draw = |_| {
            for (propose, power) in [(propose, power), (support, 1.0)].repeat(5) {
                let Some((proposal, log_hastings)) = propose(&tree, rng) else {
                    continue;
                };
                let proposed = log_density(&proposal);
                if rng.random::<f64>() < (proposed - current + power * log_hastings).exp() {
                    (tree, current) = (proposal, proposed);
                }
            }
            tree.clone()
        };
        discrepancy(&(0..30_000).map(&mut draw).collect::<Vec<_>>(), direct)
    });
    assert!(right < AGREEMENT, "with the correction: {right}");
    assert!(wrong > 1.5 * AGREEMENT, "without it: {wrong}");
}

fn applied(tree: &BinaryTree, Proposal { regraft, hastings }: Proposal) -> Rescaled {
    let mut moved = tree.clone();
    moved.apply(regraft);
    (moved, hastings.ln())
}

fn any_walk(tree: &BinaryTree, rng: &mut Random) -> Option<Rescaled> {
    let subtree = rng.random_range(0..tree.node_count());
    Some(applied(
        tree,
        walk(tree, subtree, rng.random_range(0.0..1.5), rng)?,
    ))
}

fn direct(tips: usize) -> (Prior, Vec<BinaryTree>) {
    let prior = Prior::serial(tips);
    let trees = prior.simulate(40_000, &mut Seed::new(2).rng());
    (prior, trees)
}

#[test]
fn walks_match_simulation_only_with_the_hastings_ratio() {
    for tips in [4, 5] {
        let (prior, direct) = direct(tips);
        assert_needs_its_correction(&prior, &direct, &any_walk, &|_, _| None);
    }
}

#[test]
fn leaps_match_simulation_only_with_the_hastings_ratio() {
    // The guide has data although the target has none, so its weights are far from equal.
    let guide = Alignment::from_text([
        ("a", "AAC"),
        ("b", "CAA"),
        ("c", "ACC"),
        ("d", "CCA"),
        ("e", "CAN"),
    ]);
    let guide = std::cell::RefCell::new(Parsimony::new(&guide.unwrap(), 2));
    let guided = |tree: &BinaryTree, rng: &mut Random| {
        let subtree = rng.random_range(0..tree.node_count());
        let guide = Guide::new(tree, subtree, &mut guide.borrow_mut(), 0.4)?;
        Some(applied(tree, guide.leap(tree, rng)?))
    };
    let slide = |tree: &BinaryTree, rng: &mut Random| {
        let node = rng.random_range(tree.tip_count()..tree.node_count());
        Some(applied(tree, tree.propose_slide(node, 0.5, rng)?))
    };
    let (prior, direct) = direct(5);
    assert_needs_its_correction(&prior, &direct, &guided, &slide);
}

#[test]
fn rescalings_match_simulation_only_with_their_jacobians() {
    let (prior, direct) = direct(4);
    let scaled = |tree: &BinaryTree, rng: &mut Random| scale(tree, rng.random_range(-1.0..1.0));
    let stretched = |tree: &BinaryTree, rng: &mut Random| {
        stretch(tree, rng.random_range(1..4), rng.random_range(-1.0..1.0))
    };
    let warped = |tree: &BinaryTree, rng: &mut Random| {
        let [from, to] =
            [(); 2].map(|()| [0.1, rng.random_range(0.5..2.5), rng.random_range(2.5..3.5)]);
        Warp::new(&from, &to).tree(tree)
    };
    assert_needs_its_correction(&prior, &direct, &warped, &any_walk);
    assert_needs_its_correction(&prior, &direct, &scaled, &any_walk);
    assert_needs_its_correction(&prior, &direct, &stretched, &any_walk);
}

const GAMMA: Distribution = Distribution::Gamma {
    shape: 3.0,
    scale: 0.25,
};

fn settings(substitution: &str, ancestors: Ancestors) -> Settings {
    let invariant_share = Distribution::Uniform {
        lower: 0.1,
        upper: 0.7,
    };
    let priors = SequencePriors {
        kappa: GAMMA,
        gamma_shape: GAMMA,
        invariant_share,
        clock_rate: Some(GAMMA),
        frequencies: 3.0,
        exchange_rates: 3.0,
    };
    Settings {
        substitution: substitution.parse().unwrap(),
        ancestors,
        priors,
        ..Settings::default()
    }
}

/// Five tips, of which the third and the last have partial dates.
const AGES: [[f64; 2]; 5] = [[0.0, 0.0], [0.0, 0.0], [0.05, 0.35], [0.4, 0.4], [0.5, 1.5]];

fn chain(sequences: &[&str], settings: &Settings, rng: &mut Random) -> PhylogenyChain {
    let alignment =
        Alignment::from_text(["a", "b", "c", "d", "e"].into_iter().zip(sequences)).unwrap();
    let data = DatedAlignment::new(alignment, AGES.to_vec()).unwrap();
    PhylogenyChain::new(
        Arc::new(Problem::new(&data, settings, Seed::new(0)).unwrap()),
        rng,
    )
    .unwrap()
}

/// Trees, and each parameter's draws, after tuning. A sweep has this many quick rounds.
fn sample(
    mut chain: PhylogenyChain,
    quick_rounds: usize,
    draws: usize,
    rng: &mut Random,
) -> (Vec<BinaryTree>, Vec<Vec<f64>>) {
    let prior = Prior::serial(5);
    let mut sweep = |chain: &mut PhylogenyChain, tuning: bool| {
        // The full round comes first, so that the draws show what the quick ones did.
        for round in [chain.rounds() - 1].into_iter().chain(0..quick_rounds) {
            chain.begin_round(round, rng);
            chain.update(&prior.grid, &prior.log_ne, tuning, rng);
        }
    };
    (0..500).for_each(|_| sweep(&mut chain, true));
    let (mut trees, mut columns) = (Vec::new(), vec![Vec::new(); chain.point.columns.len()]);
    for _ in 0..draws {
        sweep(&mut chain, false);
        trees.push(chain.state.tree.clone());
        columns
            .iter_mut()
            .zip(&chain.point.columns)
            .for_each(|(column, &(_, value))| column.push(value));
    }
    (trees, columns)
}

/// Compares the first two moments of each column.
fn assert_same_parameters(left: &[Vec<f64>], right: &[Vec<f64>]) {
    assert_eq!(left.len(), right.len());
    for (index, (left, right)) in left.iter().zip(right).enumerate() {
        for power in [1, 2] {
            let [left, right] = [left, right].map(|column| {
                column
                    .iter()
                    .map(|value| value.powi(power))
                    .collect::<Vec<_>>()
            });
            let z = z_score(&left, &right);
            assert!(z < AGREEMENT, "moment {power} of parameter {index}: {z}");
        }
    }
}

#[test]
fn with_no_data_the_whole_sampler_gives_the_prior() {
    const DRAWS: usize = 20_000;
    let (prior, rng) = (Prior::serial(5), &mut Seed::new(3).rng());
    let dated = |_| {
        simulate(
            &AGES.map(|[young, old]| rng.random_range(young..=old)),
            &prior.grid,
            &prior.log_ne,
            rng,
        )
    };
    let direct: Vec<BinaryTree> = (0..2 * DRAWS).map(dated).collect();

    let mut column =
        |draw: &dyn Fn(&mut Random) -> f64| (0..DRAWS).map(|_| draw(rng)).collect::<Vec<f64>>();
    let gamma = |shape: f64, rng: &mut Random| Gamma::new(shape, 0.25).unwrap().sample(rng);
    let positive = column(&|rng| gamma(3.0, rng));
    let invariant = column(&|rng| rng.random_range(0.1..0.7));
    let frequency = column(&|rng| 1.0 / (1.0 + gamma(9.0, rng) / gamma(3.0, rng)));
    let mut parameters = vec![positive.clone(), positive.clone(), invariant, positive];
    parameters.extend(vec![frequency; 4]);

    for ancestors in [Ancestors::Summed, Ancestors::Sampled] {
        let chain = chain(&["N"; 5], &settings("hky+g2+i", ancestors), rng);
        let (trees, columns) = sample(chain, 2, DRAWS, rng);

        let distance = discrepancy(&trees, &direct);
        assert!(distance < AGREEMENT, "{ancestors:?}: {distance}");
        assert_same_parameters(&columns, &parameters);
    }
}

#[test]
fn all_three_likelihoods_give_one_posterior() {
    let sequences = [
        "AAAACCGTTAGGCT",
        "AAAACCGTCAGNCT",
        "AGANNNNNCAGGYT",
        "AGAACTGTTARGCT",
        "AAAACTGTTCGNCT",
    ];
    let rng = &mut Seed::new(4).rng();
    let mut run = |ancestors, quick_rounds| {
        let chain = chain(&sequences, &settings("gtr+g2+i", ancestors), rng);
        sample(chain, quick_rounds, 15_000, rng)
    };
    let plain = run(Ancestors::Summed, 0);
    for (ancestors, quick_rounds) in [
        (Ancestors::Sampled, 0),
        (Ancestors::Sampled, 4),
        (Ancestors::Summed, 4),
    ] {
        let (trees, columns) = run(ancestors, quick_rounds);
        let distance = discrepancy(&trees, &plain.0);
        assert!(
            distance < AGREEMENT,
            "{ancestors:?}, {quick_rounds}: {distance}"
        );
        assert_same_parameters(&columns, &plain.1);
    }
}

/// With no data, a fit must return the joint prior: a field, and a tree simulated under it.
#[test]
fn with_no_data_a_fit_gives_the_joint_prior() {
    let alignment = Alignment::from_text(["a", "b", "c", "d"].map(|name| (name, "N"))).unwrap();
    let data = DatedAlignment::contemporaneous(alignment).unwrap().into();
    for order in [Order::First, Order::Second] {
        let settings = Settings {
            order,
            cells: Some(9),
            cutoff: Some(1.5),
            zeta: Some(if order == Order::First { 0.1 } else { 0.02 }),
            level_mean: Some(0.5),
            level_sd: 0.3,
            substitution: "jc".parse().unwrap(),
            clock_rate: Some(1.0),
            draws: Some(3000),
            thin: Some(1),
            seed: Some(5),
            ..Settings::default()
        };
        let fit = Model::new(settings.clone()).unwrap().fit(&data).unwrap();
        let prior = Design::on(fit.grid().clone(), &settings, fit.events())
            .unwrap()
            .prior;

        let rng = &mut Seed::new(6).rng();
        let direct = (0..40_000).map(|_| {
            let log_ne = prior.sample(rng).unwrap().log_ne;
            let events = simulate_events(
                &[0.0; 4],
                &Piecewise::new(fit.grid(), &log_ne).unwrap(),
                rng,
            );
            (log_ne, events.unwrap().root_height())
        });
        let roots = fit
            .draws()
            .parameter(fit.draws().position("root_height").unwrap());
        let sampled = roots
            .iter()
            .enumerate()
            .map(|(draw, &root)| (fit.log_ne(draw), root));
        assert_same_parameters(&moderate(sampled), &moderate(direct));
    }
}

/// The columns of the draws whose sizes are all moderate. With no data the horseshoe also draws
/// sizes such as 1e-50, which no chain would visit often enough to be compared there.
fn moderate(draws: impl Iterator<Item = (Vec<f64>, f64)>) -> Vec<Vec<f64>> {
    let rows: Vec<Vec<f64>> = draws
        .filter(|(log_ne, _)| log_ne.iter().all(|value| value.abs() < 2.0))
        .map(|(log_ne, root)| vec![log_ne[0], log_ne[1] - log_ne[0], log_ne[4], log_ne[8], root])
        .collect();
    (0..5)
        .map(|column| rows.iter().map(|row| row[column]).collect())
        .collect()
}

proptest! {
    #![proptest_config(properties())]

    #[test]
    fn a_tour_keeps_the_likelihood_up_to_date(seed: u64, tips in 3..25_usize) {
        let (prior, rng) = (Prior::serial(tips), &mut Seed::new(seed).rng());
        let settings = settings("hky+g2", Ancestors::Summed);
        let model = chain(&["N"; 5], &settings, rng).point.model;
        let labels: Vec<String> = (0..tips).map(|tip| tip.to_string()).collect();
        let truth = prior.simulate(1, rng)[0].to_tree(&labels).unwrap();
        let ages = prior.samples.iter().map(|&age| [age, 1.5 * age]).collect();
        let data = DatedAlignment::new(simulate_alignment(&truth, &model, 9, rng).unwrap(), ages).unwrap();
        let problem = Problem::new(&data, &settings, Seed::new(seed)).unwrap();
        let mut chain = PhylogenyChain::new(Arc::new(problem), rng).unwrap();
        for _ in 0..4 {
            chain.update(&prior.grid, &prior.log_ne, true, rng);
            chain.tour(&mut Coalescent::new(&chain.state.tree, &prior.grid, &prior.log_ne), true, rng);
            let tree = chain.state.tree.to_tree(&labels).unwrap();
            let plain = log_likelihood(data.alignment(), &tree, &chain.point.model).unwrap();
            assert_relative_eq!(chain.likelihood.known.unwrap(), plain, max_relative = 1e-9);
        }
    }
}

#[test]
fn substitution_models_are_named_as_the_field_names_them() {
    let name = |text: &str| {
        text.parse::<super::SubstitutionModel>()
            .map(|model| model.to_string())
            .ok()
    };
    assert_eq!(name("GTR+I+G").as_deref(), Some("gtr+g4+i"));
    assert_eq!(name("jc").as_deref(), Some("jc"));
    assert_eq!(
        ["", "wag", "hky+g1", "hky+g4+g4", "hky+f"].map(name),
        [const { None }; 5]
    );
}
