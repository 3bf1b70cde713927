//! Finding what a tree leaves unresolved, and resolving it at random.

use std::ops::Range;

use rand::{Rng, RngExt};
use skyshoe_genealogy::Tree;

use super::mutation::Evidence;
use crate::tree::BinaryTree;

/// A length below this share of the median branch may be a dating program's stand-in for zero.
const NEGLIGIBLE: f64 = 1e-4;
/// It is one if more than this share of all branches have exactly that length.
const SUSPICIOUS: f64 = 0.01;
/// Up to this share of the branches may be missing or zero in a tree that counts as resolved. In a
/// huge tree rounding alone makes so many, and they cannot move the estimate.
const HARMLESS: f64 = 1e-4;
/// The relative error that adding up branch lengths can leave in an age.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// A node of the input, with every inner node that branches of length zero join to it.
///
/// Nodes have the numbers that they have in each resolution.
#[derive(Debug)]
pub(super) struct Group {
    /// The oldest coalescence.
    pub top: usize,
    /// Whether a tip is as old as the top, which must then move to make room.
    pub free: bool,
    /// The other coalescences: none, unless this is a polytomy.
    pub hidden: Range<usize>,
    /// The tips, and tops of other groups, that hang from it.
    pub members: Vec<usize>,
}

/// A tree with polytomies or branches of length zero.
#[derive(Debug)]
pub(crate) struct Unresolved {
    tips: usize,
    /// By node. Hidden nodes have the age of their top.
    ages: Vec<f64>,
    /// By node, for the branch above it.
    pub(super) evidence: Vec<Evidence>,
    /// Each comes after those that hang from it.
    pub(super) groups: Vec<Group>,
    /// The mean length of the branches that have any.
    pub(super) mean_branch: f64,
}

impl Unresolved {
    /// `None` if the tree is fully resolved, or has no length to resolve anything in.
    ///
    /// Negative branches alone leave a tree resolved: summary trees have them.
    pub fn find(tree: &Tree) -> Option<Self> {
        let mut lengths: Vec<f64> = branches(tree).collect();
        let binary = 2 * tree.tip_count() - 2;
        let missing = binary - lengths.len();
        let rounding = ROUNDING * tree.root_height().abs();
        lengths.retain(|&length| length > rounding);
        if lengths.is_empty() {
            return None;
        }
        let mean_branch = lengths.iter().sum::<f64>() / lengths.len() as f64;
        let tolerance = stand_in_for_zero(lengths, rounding).unwrap_or(0.0) + rounding;
        let zeros = branches(tree).filter(|length| length.abs() <= tolerance);
        let matters = (missing + zeros.count()) as f64 > HARMLESS * binary as f64;
        matters.then(|| Self::collapse(tree, tolerance, mean_branch))
    }

    /// Merges the ends of each inner branch that is negative, or no longer than `tolerance`.
    fn collapse(tree: &Tree, tolerance: f64, mean_branch: f64) -> Self {
        let tips = tree.tip_count();
        let mut unresolved = Self {
            tips,
            ages: tree.tips().map(|tip| tree.age(tip)).collect(),
            evidence: vec![Evidence::Unknown; tips],
            groups: Vec::new(),
            mean_branch,
        };
        let mut tip_numbers = vec![0; tree.len()];
        for (number, tip) in tree.tips().enumerate() {
            tip_numbers[tip] = number;
        }
        // What each finished subtree hands to its parent, in postorder.
        let mut finished: Vec<Cluster> = Vec::new();
        for node in tree.postorder() {
            let children = tree.children(node).len();
            if children == 1 {
                continue;
            }
            let below = finished.split_off(finished.len() - children);
            let stated = tree.age(node);
            let mut cluster = Cluster {
                stated,
                age: below.iter().map(|child| child.age).fold(stated, f64::max),
                free: false,
                members: Vec::new(),
            };
            if children == 0 {
                cluster.members.push(tip_numbers[node]);
            }
            for mut child in below {
                let zero = (stated - child.stated).min(cluster.age - child.age) <= tolerance;
                match child.members[..] {
                    [tip] if zero => {
                        unresolved.evidence[tip] = Evidence::Silent;
                        child.free = true;
                    }
                    [_, _, ..] if !zero => {
                        cluster.members.push(unresolved.add(child));
                        continue;
                    }
                    _ => {}
                }
                cluster.absorb(child);
            }
            finished.push(cluster);
        }
        let root = unresolved.add(finished.pop().expect("a tree has a root"));
        unresolved.evidence[root] = Evidence::Unknown;
        unresolved
    }

    /// Numbers the coalescences of a complete cluster, and returns its top.
    fn add(&mut self, cluster: Cluster) -> usize {
        let hidden = self.ages.len()..self.ages.len() + cluster.members.len() - 2;
        let top = hidden.end;
        self.ages.resize(top + 1, cluster.age);
        self.evidence.resize(top, Evidence::Silent);
        self.evidence.push(Evidence::Mutated);
        self.groups.push(Group {
            top,
            free: cluster.free,
            hidden,
            members: cluster.members,
        });
        top
    }

    /// The same tree with `offset` added to every age.
    pub fn shifted(mut self, offset: f64) -> Self {
        self.ages.iter_mut().for_each(|age| *age += offset);
        self
    }

    /// The number of coalescences in any resolution.
    pub fn coalescences(&self) -> usize {
        self.tips - 1
    }

    /// The number of coalescences that the input does not show.
    pub fn hidden_coalescences(&self) -> usize {
        self.coalescences() - self.groups.len()
    }

    /// The number of inner branches that the input shows.
    pub fn shown_branches(&self) -> usize {
        self.groups.len() - 1
    }

    /// The number of coalescences whose times are sampled.
    pub fn unknown_times(&self) -> usize {
        self.hidden_coalescences() + self.freed_nodes()
    }

    /// The number of nodes that have a tip on a branch of length zero.
    pub fn freed_nodes(&self) -> usize {
        self.groups.iter().filter(|group| group.free).count()
    }

    /// The age of a group's top before it is freed, if it is.
    pub(super) fn stated_age(&self, top: usize) -> f64 {
        self.ages[top]
    }

    /// The same for the root.
    pub fn root_height(&self) -> f64 {
        self.ages[self.ages.len() - 1]
    }

    /// A binary tree that agrees with the input and has no branch of length zero.
    pub(super) fn resolve(&self, rng: &mut impl Rng) -> BinaryTree {
        let mut ages = self.ages.clone();
        let mut room = vec![self.mean_branch; ages.len()];
        for group in self.groups.iter().rev() {
            for &member in &group.members {
                room[member] = room[member].min(self.ages[group.top] - self.ages[member]);
            }
            if group.free {
                ages[group.top] += room[group.top] * rng.random_range(0.1..0.5);
            }
        }
        let mut children = Vec::with_capacity(self.tips - 1);
        for group in &self.groups {
            let mut members = group.members.clone();
            members.sort_by(|&a, &b| ages[a].total_cmp(&ages[b]));
            // The i-th coalescence needs i + 1 members below it, and sorting keeps that true.
            for (node, &member) in group.hidden.clone().zip(&members[1..]) {
                let span = ages[group.top] - ages[member];
                ages[node] = ages[member] + span * rng.random_range(0.1..0.9);
            }
            ages[group.hidden.clone()].sort_unstable_by(f64::total_cmp);

            let mut waiting = members.into_iter().peekable();
            let mut lineages = Vec::new();
            for node in group.hidden.start..=group.top {
                while let Some(member) = waiting.next_if(|&member| ages[member] <= ages[node]) {
                    lineages.push(member);
                }
                let mut take = || lineages.swap_remove(rng.random_range(0..lineages.len()));
                children.push([take(), take()]);
                lineages.push(node);
            }
        }
        BinaryTree::new(ages, children)
    }
}

/// A tip, which is its own one member, or a group that may still merge with its parent.
struct Cluster {
    /// The age of its top in the input.
    stated: f64,
    /// The greatest age in it, which differs from that where branches are negative.
    age: f64,
    free: bool,
    members: Vec<usize>,
}

impl Cluster {
    fn absorb(&mut self, mut other: Self) {
        self.free |= other.free;
        // Copying the shorter list keeps a long ladder of zeros from taking quadratic time.
        if other.members.len() > self.members.len() {
            std::mem::swap(&mut self.members, &mut other.members);
        }
        self.members.append(&mut other.members);
    }
}

/// The minimum length that a program gave to branches without mutations, if it shows.
///
/// Branches that are merely short, as the inner ones of a ladder are, differ in length.
fn stand_in_for_zero(mut lengths: Vec<f64>, rounding: f64) -> Option<f64> {
    let total = lengths.len();
    let median = *lengths.select_nth_unstable_by(total / 2, f64::total_cmp).1;
    lengths.retain(|&length| length < NEGLIGIBLE * median);
    lengths.sort_unstable_by(f64::total_cmp);
    // One repeat is no sign: two tips sampled together share a length.
    let repeats = ((SUSPICIOUS * total as f64) as usize).max(2);
    let mut runs = lengths.windows(repeats + 1);
    let run = runs.find(|run| run[repeats] - run[0] <= rounding)?;
    Some(run[repeats])
}

/// The lengths of the branches below the root, running through nodes that have one child.
fn branches(tree: &Tree) -> impl Iterator<Item = f64> {
    let forks = (0..tree.len()).filter(|&node| tree.children(node).len() > 1);
    forks.flat_map(move |node| {
        tree.children(node).iter().map(move |&child| {
            let mut end = child;
            while let &[only] = tree.children(end) {
                end = only;
            }
            tree.age(node) - tree.age(end)
        })
    })
}
