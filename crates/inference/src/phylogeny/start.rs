//! Starting trees: random addition by parsimony, rooted and dated by root-to-tip regression.

use rand::RngExt;
use rand::seq::SliceRandom;
use skyshoe_stats::{Random, mean};

use super::DatedAlignment;
use super::parsimony::Parsimony;
use crate::tree::{BinaryTree, Regraft};

/// Larger trees skip the rounds of regrafting, whose cost grows with the square of the tips.
const MOST_TIPS_POLISHED: usize = 1500;

/// A tree to start a chain from.
#[derive(Debug, Clone)]
pub(super) struct Start {
    pub tree: BinaryTree,
    /// The rate that dated it.
    pub clock_rate: f64,
    /// The share of sites that must change on an average branch; never zero.
    pub divergence: f64,
}

/// Each node's neighbours in the unrooted tree, with the substitutions per site on the way.
type Neighbours = Vec<Vec<(usize, f64)>>;

impl Start {
    /// A different tree for each stream of random numbers. The clock rate is estimated unless given.
    pub fn new(data: &DatedAlignment, clock_rate: Option<f64>, rng: &mut Random) -> Self {
        let (alignment, tips) = (data.alignment(), data.alignment().tips());
        let shape = most_parsimonious(&Parsimony::new(alignment, 2), tips, rng);
        let changes = Parsimony::new(alignment, 1).changes(&shape);
        let sites = alignment.sites() as f64;
        let mut neighbours: Neighbours = vec![Vec::new(); shape.node_count()];
        for (node, &count) in changes.iter().enumerate() {
            let far = match shape.parent(node) {
                Some(parent) if parent != shape.root() => parent,
                Some(_) if node < shape.sibling(node) => shape.sibling(node),
                _ => continue,
            };
            // A little extra keeps every branch positive.
            let length = (f64::from(count) + rng.random_range(0.1..0.5)) / sites;
            neighbours[node].push((far, length));
            neighbours[far].push((node, length));
        }

        let mut ages: Vec<f64> = data
            .ages()
            .iter()
            .map(|&[young, old]| rng.random_range(young..=old))
            .collect();
        let edges = neighbours
            .iter()
            .enumerate()
            .flat_map(|(node, list)| list.iter().map(move |&(far, length)| (node, far, length)));
        let rootings = edges.filter(|(node, far, _)| node < far).map(|edge| {
            let mut depths = vec![0.0; shape.node_count()];
            for (node, parent, length) in hang(&neighbours, edge, shape.root()) {
                depths[node] = depths[parent] + length;
            }
            (edge, regress(&depths[..tips], &ages, clock_rate))
        });
        let best = rootings.min_by(|(_, a), (_, b)| a.misfit.total_cmp(&b.misfit));
        let (edge, Regression { clock_rate, .. }) = best.expect("three tips have three branches");

        let mut below: Neighbours = vec![Vec::new(); shape.node_count()];
        let order = hang(&neighbours, edge, shape.root());
        for &(node, parent, length) in &order {
            below[parent].push((node, length / clock_rate));
        }
        ages.resize(shape.node_count(), 0.0);
        for node in order
            .iter()
            .rev()
            .map(|&(node, ..)| node)
            .chain([shape.root()])
        {
            if let [(left, to_left), (right, to_right)] = below[node][..] {
                let lowest = ages[left].max(ages[right]) + 0.5 * to_left.min(to_right);
                ages[node] = lowest.max(0.5 * (ages[left] + to_left + ages[right] + to_right));
            }
        }
        let children = below[tips..]
            .iter()
            .map(|pair| [pair[0].0, pair[1].0])
            .collect();
        let divergence =
            f64::from(changes.iter().sum::<u32>() + 1) / sites / shape.node_count() as f64;
        Self {
            tree: BinaryTree::new(ages, children),
            clock_rate,
            divergence,
        }
    }
}

/// Adds the tips in random order, each where it costs least, and then regrafts each node likewise.
fn most_parsimonious(data: &Parsimony, tips: usize, rng: &mut Random) -> BinaryTree {
    // Tips wait on a comb. While they are blank they change no cost.
    let comb = (1..tips).map(|tip| [tip, if tip == 1 { 0 } else { tips + tip - 2 }]);
    let mut tree = BinaryTree::new(vec![0.0; 2 * tips - 1], comb.collect());
    let mut parsimony = data.blank();
    let rounds = if tips <= MOST_TIPS_POLISHED { 3 } else { 1 };
    for round in 0..rounds {
        let mut order: Vec<usize> =
            (0..if round == 0 { tips } else { tree.node_count() }).collect();
        order.shuffle(rng);
        for subtree in order {
            if round == 0 {
                parsimony.reveal(subtree, data);
            }
            if subtree != tree.root() {
                let placements = parsimony.placements(&tree, subtree, f64::NEG_INFINITY);
                let best = placements
                    .into_iter()
                    .min_by_key(|&(_, cost)| (cost, rng.random::<u32>()));
                let (target, _) = best.expect("some of the tree is left");
                tree.apply(Regraft {
                    subtree,
                    target,
                    age: 0.0,
                });
            }
        }
    }
    tree
}

/// Each node with its parent and branch length, parents first, when `root` halves an edge.
fn hang(
    neighbours: &Neighbours,
    (one, other, length): (usize, usize, f64),
    root: usize,
) -> Vec<(usize, usize, f64)> {
    let mut order = vec![(one, other, 0.5 * length), (other, one, 0.5 * length)];
    let mut next = 0;
    while let Some(&(node, from, _)) = order.get(next) {
        let onward = neighbours[node].iter().filter(|&&(far, _)| far != from);
        order.extend(onward.map(|&(far, length)| (far, node, length)));
        next += 1;
    }
    (order[0].1, order[1].1) = (root, root);
    order
}

struct Regression {
    clock_rate: f64,
    /// The sum of squared residuals.
    misfit: f64,
}

/// Fits the tips' distances from the root to their ages.
fn regress(depths: &[f64], ages: &[f64], clock_rate: Option<f64>) -> Regression {
    let (depth, age) = (mean(depths), mean(ages));
    let centred = || depths.iter().zip(ages).map(|(y, t)| (y - depth, t - age));
    let clock_rate = clock_rate.unwrap_or_else(|| {
        let slope = -centred().map(|(y, t)| y * t).sum::<f64>()
            / centred().map(|(_, t)| t * t).sum::<f64>();
        // With no signal, put the root 30 sampling spans back.
        slope.max(depth / (30.0 * ages.iter().copied().fold(0.0, f64::max)))
    });
    Regression {
        clock_rate,
        misfit: centred().map(|(y, t)| (y + clock_rate * t).powi(2)).sum(),
    }
}
