//! From branch lengths to the ages of nodes.

use super::raw::RawTree;

/// Tips are never merged across more than this share of the tree's height, whatever the digits.
const MAX_MERGE: f64 = 1e-3;
/// The share of the height that floating-point arithmetic, here or in the writer, may have cost.
const ARITHMETIC: f64 = 1e-11;

/// Each node's age, with tips that differ only by the rounding of printed lengths made equal.
///
/// A branch of length zero joins two exactly equal ages, and no other branch changes its sign
/// to negative.
pub(super) fn node_ages(tree: &RawTree) -> Vec<f64> {
    let nodes = tree.parents.len();
    let (mut depths, mut errors) = (vec![0.0; nodes], vec![0.0; nodes]);
    let error = tree.precision.error();
    for node in 1..nodes {
        let (parent, length) = (tree.parents[node], tree.lengths[node]);
        depths[node] = depths[parent] + length;
        errors[node] = errors[parent] + error(length);
    }
    let mut tips: Vec<usize> = (0..nodes).filter(|&node| tree.is_tip(node)).collect();
    tips.sort_unstable_by(|&a, &b| depths[b].total_cmp(&depths[a]));
    let height = depths[tips[0]];

    // Each tip is compared with the youngest of its group, so that small gaps cannot add up.
    let mut leader = tips[0];
    for &tip in &tips[1..] {
        let rounding = (errors[leader] + errors[tip]).min(MAX_MERGE * height);
        if depths[leader] - depths[tip] <= rounding + ARITHMETIC * height {
            depths[tip] = depths[leader];
        } else {
            leader = tip;
        }
    }
    // A tip that moved takes along the nodes that zero-length branches tie to it.
    for node in (1..nodes).rev().filter(|&node| tree.lengths[node] == 0.0) {
        depths[tree.parents[node]] = f64::max(depths[tree.parents[node]], depths[node]);
    }
    for node in (1..nodes).filter(|&node| tree.lengths[node] >= 0.0) {
        depths[node] = f64::max(depths[node], depths[tree.parents[node]]);
    }
    depths.iter_mut().for_each(|depth| *depth = height - *depth);
    depths
}
