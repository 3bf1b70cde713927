//! Which trees of a set to keep, and how to put them on one time axis.

use std::collections::HashMap;

use skyshoe_genealogy::Tree;

use crate::list_names;

/// Offsets below this share of the root's height are rounding.
const SAME_AGE: f64 = 1e-5;

/// The positions to keep in each run of the given sizes: evenly spaced over all that the burn-in
/// leaves, and in increasing order.
pub(super) fn thin(sizes: &[usize], burnin: f64, max_trees: usize) -> Vec<Vec<usize>> {
    // The nudge keeps 0.29 of 100 trees from being 28.
    let burnt = |size: usize| ((size as f64 * burnin + 1e-9) as usize).min(size - 1);
    let left: usize = sizes.iter().map(|&size| size - burnt(size)).sum();
    let kept = left.min(max_trees);
    let mut picks = (1..=kept).map(|pick| pick * left / kept - 1).peekable();
    let mut passed = 0;
    let in_run = |&size: &usize| {
        passed += size - burnt(size);
        let mine = std::iter::from_fn(|| picks.next_if(|&pick| pick < passed));
        mine.map(|pick| size - (passed - pick)).collect()
    };
    sizes.iter().map(in_run).collect()
}

/// The tips of the first tree kept, against which the others are placed.
///
/// When sampling dates are estimated, even the youngest tip may move from tree to tree. Most
/// tips' dates are fixed, so the shift on which most agree aligns the trees.
pub(super) struct Reference {
    ages: HashMap<String, f64>,
    tips: usize,
}

impl Reference {
    pub(super) fn new(tree: &Tree) -> Self {
        let age = |tip| (tree.label(tip).to_owned(), tree.age(tip));
        Self {
            ages: tree.tips().map(age).collect(),
            tips: tree.tip_count(),
        }
    }

    /// The age of a tree's youngest tip on the reference's axis, or why it is of other samples.
    pub(super) fn offset(&self, tree: &Tree) -> Result<f64, String> {
        let names = tree.tips().map(|tip| tree.label(tip));
        let strangers = list_names(names.filter(|&name| !self.ages.contains_key(name)));
        let difference = if !strangers.is_empty() {
            format!("the first tree lacks the tips {strangers}")
        } else if tree.tip_count() != self.tips {
            format!("it has {} tips, not {}", tree.tip_count(), self.tips)
        } else {
            return Ok(self.common_shift(tree));
        };
        Err(format!(
            "posterior trees must be of the same samples, but {difference}"
        ))
    }

    fn common_shift(&self, tree: &Tree) -> f64 {
        let shift = |tip| self.ages[tree.label(tip)] - tree.age(tip);
        let mut shifts: Vec<f64> = tree.tips().map(shift).collect();
        shifts.sort_unstable_by(f64::total_cmp);
        let tolerance = SAME_AGE * tree.root_height();
        let supporters = |shift: f64| {
            shifts.partition_point(|&other| other <= shift + tolerance)
                - shifts.partition_point(|&other| other < shift - tolerance)
        };
        // Trees stay as they are unless more tips, and more than one, speak for moving them.
        let mut best = (supporters(0.0).max(1), 0.0);
        for &shift in shifts.iter().filter(|shift| shift.abs() > 2.0 * tolerance) {
            if supporters(shift) > best.0 {
                best = (supporters(shift), shift);
            }
        }
        best.1
    }
}
