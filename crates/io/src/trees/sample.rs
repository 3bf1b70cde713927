//! Which trees of a set to keep, and how to put them on one time axis.

use foldhash::HashMap;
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

    /// Where a tree's tips lie on the reference's axis, or why it is of other samples.
    pub(super) fn place(&self, tree: &Tree) -> Result<Placement, String> {
        let shift = |tip| Some(self.ages.get(tree.label(tip))? - tree.age(tip));
        let difference = match tree.tips().map(shift).collect::<Option<Vec<f64>>>() {
            Some(shifts) if shifts.len() == self.tips => {
                return Ok(Placement::of(shifts, SAME_AGE * tree.root_height()));
            }
            Some(shifts) => format!("it has {} tips, not {}", shifts.len(), self.tips),
            None => {
                let names = tree.tips().map(|tip| tree.label(tip));
                let strangers = list_names(names.filter(|&name| !self.ages.contains_key(name)));
                format!("the first tree lacks the tips {strangers}")
            }
        };
        Err(format!(
            "posterior trees must be of the same samples, but {difference}"
        ))
    }
}

/// A tree's place against the [`Reference`].
pub(super) struct Placement {
    /// The age of its youngest tip.
    pub(super) offset: f64,
    /// Every tip has the same age in both.
    pub(super) is_exact: bool,
}

impl Placement {
    fn of(mut shifts: Vec<f64>, tolerance: f64) -> Self {
        let is_exact = shifts.iter().all(|shift| shift.abs() <= tolerance);
        let mut offset = 0.0;
        if !is_exact {
            shifts.sort_unstable_by(f64::total_cmp);
            let supporters = |shift: f64| {
                let below = shifts.partition_point(|&other| other < shift - tolerance);
                shifts[below..].partition_point(|&other| other <= shift + tolerance)
            };
            // A tree stays as it is unless more tips, and more than one, speak for moving it.
            let mut most = supporters(0.0).max(1);
            for &shift in shifts.iter().filter(|shift| shift.abs() > 2.0 * tolerance) {
                if supporters(shift) > most {
                    (most, offset) = (supporters(shift), shift);
                }
            }
        }
        Self { offset, is_exact }
    }
}
