//! Comparing a sampler of trees with direct simulation.

use std::collections::BTreeMap;

use approx::assert_relative_eq;
use proptest::test_runner::{Config, RngSeed};
use skyshoe_genealogy::{CellCounts, Grid, Piecewise, simulate_tree};
use skyshoe_stats::Random;

use super::BinaryTree;
use crate::{Fit, Genealogies};

/// The bound on [`discrepancy`]: about one false alarm in a thousand over 200 comparisons.
pub const AGREEMENT: f64 = 4.6;

/// Few cases from a fixed seed.
pub fn properties() -> Config {
    Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A coalescent with serial tips and a size that changes where they coalesce.
pub struct Prior {
    pub samples: Vec<f64>,
    pub grid: Grid,
    pub log_ne: Vec<f64>,
}

impl Prior {
    /// Two tips at time 0, and the rest at intervals of 0.2.
    pub fn serial(tips: usize) -> Self {
        let age = |tip: usize| 0.2 * tip.saturating_sub(1) as f64;
        Self {
            samples: (0..tips).map(age).collect(),
            grid: Grid::equal(4, 2.0).unwrap(),
            log_ne: vec![0.9, -0.4, 0.5, 0.0],
        }
    }

    /// Independent trees, whose tips are numbered youngest first.
    pub fn simulate(&self, trees: usize, rng: &mut Random) -> Vec<BinaryTree> {
        let one = |_| simulate(&self.samples, &self.grid, &self.log_ne, rng);
        (0..trees).map(one).collect()
    }
}

/// One tree, whose tips are numbered youngest first.
pub fn simulate(samples: &[f64], grid: &Grid, log_ne: &[f64], rng: &mut Random) -> BinaryTree {
    let tree = simulate_tree(samples, &Piecewise::new(grid, log_ne).unwrap(), rng);
    BinaryTree::from_tree(&tree.unwrap()).unwrap()
}

/// Asserts that each kept tree gives the log-likelihood that was recorded with its draw.
pub fn assert_draws_match_their_trees(fit: &Fit) {
    let Genealogies::Sampled(kept) = fit.genealogies() else {
        panic!("the fit did not sample trees");
    };
    let draws = fit.draws();
    let recorded = draws.parameter(draws.position("log_likelihood").unwrap());
    for (draw, events) in kept {
        assert_relative_eq!(
            CellCounts::new(events, fit.grid()).log_likelihood(&fit.log_ne(*draw)),
            recorded[[draw / draws.per_chain(), draw % draws.per_chain()]],
            epsilon = 1e-6
        );
    }
}

/// The tips below each node, as bits.
pub fn clades(tree: &BinaryTree) -> Vec<u64> {
    let mut clades = vec![0; tree.node_count()];
    for node in tree.postorder() {
        clades[node] = if tree.is_tip(node) {
            1 << node
        } else {
            tree.children(node).iter().map(|&child| clades[child]).sum()
        };
    }
    clades
}

/// A key that two trees share exactly when they have the same rooted topology.
pub fn topology(tree: &BinaryTree) -> Vec<u64> {
    let mut clades = clades(tree);
    clades.sort_unstable();
    clades
}

/// The largest difference between two samples of trees, in standard errors, over the frequency of
/// each topology and the means of the ordered coalescent times and of the tips' branch lengths.
pub fn discrepancy(chain: &[BinaryTree], direct: &[BinaryTree]) -> f64 {
    let mut topologies = BTreeMap::new();
    let [left, right] = [chain, direct].map(|trees| -> Vec<usize> {
        let mut number = |tree| {
            let next = topologies.len();
            *topologies.entry(topology(tree)).or_insert(next)
        };
        trees.iter().map(&mut number).collect()
    });
    let frequencies = (0..topologies.len()).map(|wanted| {
        let hits = |seen: &[usize]| -> Vec<f64> {
            seen.iter().map(|&one| f64::from(one == wanted)).collect()
        };
        z_score(&hits(&left), &hits(&right))
    });

    let [left, right] = [chain, direct].map(|trees| trees.iter().map(times).collect::<Vec<_>>());
    let means = (0..left[0].len()).map(|index| {
        let column = |rows: &[Vec<f64>]| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
        z_score(&column(&left), &column(&right))
    });
    frequencies.chain(means).fold(0.0, f64::max)
}

fn times(tree: &BinaryTree) -> Vec<f64> {
    let coalescences = tree.tip_count()..tree.node_count();
    let mut times: Vec<f64> = coalescences.map(|node| tree.age(node)).collect();
    times.sort_unstable_by(f64::total_cmp);
    times.extend((0..tree.tip_count()).map(|tip| tree.branch_length(tip)));
    times
}

/// The distance between the means of two series, with errors from the means of 100 batches.
pub fn z_score(left: &[f64], right: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let [(left, left_variance), (right, right_variance)] = [left, right].map(|series| {
        let batches: Vec<f64> = series.chunks_exact(series.len() / 100).map(mean).collect();
        let centre = mean(&batches);
        let squares: Vec<f64> = batches.iter().map(|one| (one - centre).powi(2)).collect();
        (centre, mean(&squares) / (batches.len() - 1) as f64)
    });
    // The floor lets two series that hold the same constant agree despite rounding.
    (left - right).abs() / (left_variance + right_variance).sqrt().max(1e-12)
}
