//! The part of the likelihood that depends on where one subtree joins the rest of the tree.
//!
//! The joint lies on a branch from an upper node to a lower one. At a site where they have the
//! states u and v, joining multiplies the likelihood of the rest by
//!
//! ```text
//! Σ P(u → a) P(a → v) P(a → x) L(x) / Σ P(u → a) P(a → v)
//! ```
//!
//! over the states a of the joint and x of the subtree's top. L(x) is the likelihood of that node's
//! two children or, at a tip, of its cell. Summing over x matters where a site changed more than once:
//! the subtree's rival places then need different states at its top.
//!
//! Above the root, P(u → a) is the frequency of a. At nearly every site all these nodes have the
//! consensus, so only the number of such sites in each class matters.

use rand::{Rng, RngExt};

use super::{Ancestry, Difference, merge, state_of};
use crate::random::{draw, rare_sites};
use crate::substitution::{Matrix, matrix};
use crate::{Bases, Phylogeny, SiteRates};

/// The nodes around a joint.
#[derive(Clone, Copy)]
struct Junction {
    joint: usize,
    /// The joint's parent. For the root it is the lower node, whose state is then ignored.
    upper: usize,
    lower: usize,
    subtree: usize,
    /// The subtree's children, unless it is a tip.
    children: Option<[usize; 2]>,
}

/// At one site, the state bits of the upper node, the lower node and the two children. A tip gives
/// its cell for both children.
type Around = [u8; 4];

/// One rate category's transitions on the branches around a joint.
#[derive(Debug, Clone)]
pub(super) struct Transitions {
    above: Matrix,
    below: Matrix,
    aside: Matrix,
    children: Option<[Matrix; 2]>,
}

impl Ancestry {
    /// The log-likelihood, up to a term that does not depend on where `subtree` joins the rest of
    /// the tree or on its own age if it is a tip.
    ///
    /// The sequences at the joint and at the subtree's top are summed over.
    ///
    /// # Panics
    /// If the subtree is the whole tree.
    pub fn attachment(&mut self, tree: &impl Phylogeny, subtree: usize) -> f64 {
        let junction = self.prepare(tree, subtree);
        self.log_attachment(junction)
    }

    /// Draws the sequences that [`attachment`](Self::attachment) sums over.
    ///
    /// # Panics
    /// If the subtree is the whole tree.
    pub fn redraw_joint(&mut self, tree: &impl Phylogeny, subtree: usize, rng: &mut impl Rng) {
        let junction = self.prepare(tree, subtree);
        let tip = self.data.sequences.get(subtree);
        let consensus = &self.data.consensus;

        // Where all the neighbours are the consensus a departure is rare, so sites are visited
        // only at the rate of the likeliest departure, and the visits are then thinned.
        let has_missing = (self.data.missing.get(subtree)).is_some_and(|sites| !sites.is_empty());
        let mut bound: f64 = 0.0;
        for transitions in &self.transitions {
            for usual in 0..4 {
                let top = if has_missing {
                    Bases::ANY.bits()
                } else {
                    1 << usual
                };
                let weights = transitions.outcomes([1 << usual, 1 << usual, top, top]);
                bound = bound
                    .max(1.0 - weights[usual][usual] / weights.as_flattened().iter().sum::<f64>());
            }
        }
        let mut visits = Vec::new();
        merge(self.neighbours(junction), consensus, |site, around| {
            visits.push((site, around, 1.0))
        });
        let listed = visits.len();
        for site in rare_sites(consensus.len(), bound, rng) {
            if visits[..listed]
                .binary_search_by_key(&site, |visit| visit.0)
                .is_err()
            {
                visits.push((site, [1 << consensus[site]; 4], bound));
            }
        }

        let mut drawn = [Vec::new(), Vec::new()];
        for (site, mut around, rate) in visits {
            let usual = usize::from(consensus[site]);
            if let Some(cells) = tip {
                around[2..].fill(cells[site].bits());
            }
            let category = usize::from(self.history.categories[site]);
            let mut weights = self.transitions[category].outcomes(around);
            let total: f64 = weights.as_flattened().iter().sum();
            let can_stay = std::mem::take(&mut weights[usual][usual]) > 0.0;
            let departure: f64 = weights.as_flattened().iter().sum();
            if !can_stay || rng.random::<f64>() * rate * total < departure {
                let outcome = draw(weights.as_flattened(), rng);
                for (list, state) in drawn.iter_mut().zip([outcome / 4, outcome % 4]) {
                    list.extend((state != usual).then_some(Difference(site as u32, 1 << state)));
                }
            }
        }
        for (node, mut list) in [junction.joint, subtree].into_iter().zip(drawn) {
            list.sort_unstable_by_key(|difference| difference.0);
            self.history.differences[node] = list;
        }
    }

    /// Finds the nodes around the joint, and fills in the transitions on their branches.
    fn prepare(&mut self, tree: &impl Phylogeny, subtree: usize) -> Junction {
        let joint = tree.parent(subtree).expect("the root cannot be pruned");
        let [left, right] = tree.children(joint);
        let (lower, upper) = (left ^ right ^ subtree, tree.parent(joint));
        let children = (subtree >= self.data.sequences.len()).then(|| tree.children(subtree));
        let length = |node: usize| (tree.age(node) - tree.age(joint)).abs();
        let inner = children.map(|pair| pair.map(|child| tree.age(subtree) - tree.age(child)));
        self.fill_transitions(upper.map(length), [lower, subtree].map(length), inner);
        Junction {
            joint,
            upper: upper.unwrap_or(lower),
            lower,
            subtree,
            children,
        }
    }

    fn fill_transitions(
        &mut self,
        above: Option<f64>,
        [below, aside]: [f64; 2],
        children: Option<[f64; 2]>,
    ) {
        let process = self.model.substitution();
        let of_category = |&(_, rate): &(f64, f64)| {
            let along = |time: f64| process.transition(rate * time);
            Transitions {
                above: above.map_or([process.frequencies(); 4], along),
                below: along(below),
                aside: along(aside),
                children: children.map(|[left, right]| [along(left), along(right)]),
            }
        };
        self.transitions.clear();
        self.transitions
            .extend(self.categories.iter().map(of_category));
    }

    /// The differences of the nodes of an [`Around`].
    fn neighbours(&self, junction: Junction) -> [&[Difference]; 4] {
        let sampled = |node: usize| &self.history.differences[node][..];
        let [left, right] = match junction.children {
            Some(children) => children.map(sampled),
            None => [&self.data.differences[junction.subtree][..]; 2],
        };
        [
            sampled(junction.upper),
            sampled(junction.lower),
            left,
            right,
        ]
    }

    fn log_attachment(&self, junction: Junction) -> f64 {
        let known = self
            .tip_classes
            .get(junction.subtree)
            .unwrap_or(&self.classes);
        let mut agreeing = [[0.0; 4]; SiteRates::MAX_CATEGORIES + 1];
        agreeing[..known.len()].copy_from_slice(known);

        let tip = self.data.sequences.get(junction.subtree);
        let (mut total, mut product) = (0.0, 1.0);
        merge(
            self.neighbours(junction),
            &self.data.consensus,
            |site, around| {
                if tip.is_some_and(|cells| cells[site] == Bases::ANY) {
                    return;
                }
                let category = usize::from(self.history.categories[site]);
                agreeing[category][usize::from(self.data.consensus[site] & 3)] -= 1.0;
                if around == [around[0]; 4] {
                    agreeing[category][state_of(around[0])] += 1.0;
                    return;
                }
                product *= self.transitions[category].factor(around);
                if product < 1e-150 {
                    total += std::mem::replace(&mut product, 1.0).ln();
                }
            },
        );
        for (transitions, counts) in self.transitions.iter().zip(agreeing) {
            for (state, count) in counts.into_iter().enumerate() {
                total += count * transitions.factor([1 << state; 4]).ln();
            }
        }
        total + product.ln()
    }
}

impl Transitions {
    /// The weight of each state of the joint on the rest of the tree, and of each state of the top.
    #[inline]
    fn sides(&self, [upper, lower, left, right]: Around) -> [[f64; 4]; 2] {
        let through =
            |joint: usize| self.above[state_of(upper)][joint] * self.below[joint][state_of(lower)];
        let top = |state: usize| match &self.children {
            Some([first, second]) => first[state][state_of(left)] * second[state][state_of(right)],
            None => f64::from(left >> state & 1),
        };
        [std::array::from_fn(through), std::array::from_fn(top)]
    }

    /// One site's factor.
    #[inline]
    fn factor(&self, around: Around) -> f64 {
        let dot =
            |a: &[f64; 4], b: &[f64; 4]| (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
        let [through, top] = self.sides(around);
        let reached = std::array::from_fn(|joint| dot(&self.aside[joint], &top));
        dot(&through, &reached) / dot(&through, &[1.0; 4])
    }

    /// The weight of each state of the joint (row) with each state of the subtree's top (column).
    #[inline]
    fn outcomes(&self, around: Around) -> Matrix {
        let [through, top] = self.sides(around);
        matrix(|joint, state| through[joint] * self.aside[joint][state] * top[state])
    }
}
