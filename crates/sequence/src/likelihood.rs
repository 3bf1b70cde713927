//! The plain likelihood. It shares no arithmetic with the tuned one, which is tested against it.

use std::collections::HashMap;

use skyshoe_genealogy::Tree;

use crate::substitution::{IDENTITY, Matrix, matrix};
use crate::{Alignment, Error, Result, SiteModel};

/// The log probability of an alignment on a dated tree, by Felsenstein's pruning algorithm.
///
/// Tips find their sequences by label, and nodes may have any number of children. This is written
/// to be plainly right; samplers should use [`Pruner`](crate::Pruner).
pub fn log_likelihood(alignment: &Alignment, tree: &Tree, model: &SiteModel) -> Result<f64> {
    let rows: HashMap<&str, usize> = alignment
        .names()
        .iter()
        .map(String::as_str)
        .zip(0..)
        .collect();
    let mut tips = Vec::new();
    for tip in tree.tips() {
        let label = tree.label(tip);
        tips.push((
            tip,
            *rows
                .get(label)
                .ok_or_else(|| Error::UnmatchedTip(label.into()))?,
        ));
    }

    // Invariant sites are one more category, whose rate is zero.
    let mut shares = vec![model.rates().category_share(); model.rates().rates().len()];
    shares.push(model.rates().invariant_share());
    let mut transitions: Vec<Vec<Matrix>> = Vec::new();
    for node in 0..tree.len() {
        let distances = model.distances(branch_length(tree, node)?).chain([0.0]);
        transitions.push(
            distances
                .map(|d| exponential(model.substitution().generator(), d))
                .collect(),
        );
    }

    let order = tree.postorder();
    let mut total = 0.0;
    for pattern in alignment.patterns() {
        let by_category = shares.iter().enumerate().map(|(category, share)| {
            let mut below = vec![[0.0; 4]; tree.len()];
            for &(tip, row) in &tips {
                below[tip] =
                    [0, 1, 2, 3].map(|state| f64::from(pattern.column[row].allows(state)).ln());
            }
            for &node in &order {
                let Some(parent) = tree.parent(node) else {
                    continue;
                };
                let message =
                    transitions[node][category].map(|row| log_mixture(&row, &below[node]));
                below[parent] = [0, 1, 2, 3].map(|state| below[parent][state] + message[state]);
            }
            share.ln() + log_mixture(&model.substitution().frequencies(), &below[tree.root()])
        });
        let by_category: Vec<f64> = by_category.collect();
        total += pattern.sites as f64 * log_mixture(&vec![1.0; shares.len()], &by_category);
    }
    Ok(total)
}

/// The length of a branch that sequences can evolve along.
pub(crate) fn branch_length(tree: &Tree, node: usize) -> Result<f64> {
    let length = tree.branch_length(node);
    if length < 0.0 {
        Err(Error::NegativeBranch(tree.describe(node)))
    } else {
        Ok(length)
    }
}

/// The log of a weighted sum of exponentials.
fn log_mixture(weights: &[f64], logs: &[f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    largest
        + weights
            .iter()
            .zip(logs)
            .map(|(weight, log)| weight * (log - largest).exp())
            .sum::<f64>()
            .ln()
}

/// The exponential of `distance` times a generator: Taylor's series for a short step, then squaring.
fn exponential(generator: &Matrix, distance: f64) -> Matrix {
    let product = |a: &Matrix, b: &Matrix| matrix(|i, j| (0..4).map(|k| a[i][k] * b[k][j]).sum());
    let fastest = (0..4)
        .map(|state| -generator[state][state])
        .fold(0.0, f64::max);
    let squarings = (4.0 * fastest * distance).log2().ceil().max(0.0) as i32;
    let step = distance * 0.5_f64.powi(squarings);
    let series = (1..=16).rev().fold(IDENTITY, |tail, order| {
        let term = product(generator, &tail);
        matrix(|i, j| IDENTITY[i][j] + term[i][j] * step / f64::from(order))
    });
    (0..squarings).fold(series, |half, _| product(&half, &half))
}
