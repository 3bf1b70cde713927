//! The part of the likelihood that depends on where one subtree joins the rest of the tree.
//!
//! The joint lies on a branch from an upper node to a lower one. At a site where they have the
//! states u and v, and the subtree's top has x, joining multiplies the likelihood of the rest by
//!
//! ```text
//! Σ P(u → a) P(a → v) P(a → x) / Σ P(u → a) P(a → v)
//! ```
//!
//! over the joint's states a. Above the root, P(u → a) is the frequency of a. At nearly every site
//! u, v and x are the consensus, so only the number of such sites in each class matters.

use rand::{Rng, RngExt};

use super::{Ancestry, Difference, merge, state_of};
use crate::random::{draw, rare_sites};
use crate::substitution::Matrix;
use crate::{Bases, Phylogeny};

/// The nodes around a joint.
#[derive(Clone, Copy)]
struct Junction {
    joint: usize,
    /// The joint's parent. For the root it is the lower node, whose state is then ignored.
    upper: usize,
    lower: usize,
    subtree: usize,
}

impl Ancestry {
    /// The log-likelihood, up to a term that does not depend on where `subtree` joins the rest of
    /// the tree or on its own age if it is a tip.
    ///
    /// The sequence at the joint, and a tip's unknown cells, are summed over.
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

        // Where all three neighbours are the consensus a departure is rare, so sites are visited
        // only at the rate of the likeliest departure, and the visits are then thinned.
        let has_missing = self
            .data
            .missing
            .get(subtree)
            .is_some_and(|sites| !sites.is_empty());
        let mut bound: f64 = 0.0;
        for matrices in &self.matrices {
            for usual in 0..4 {
                let allowed = if has_missing {
                    Bases::ANY.bits()
                } else {
                    1 << usual
                };
                let weights = outcomes(matrices, [1 << usual, 1 << usual, allowed]);
                bound = bound
                    .max(1.0 - weights[usual][usual] / weights.as_flattened().iter().sum::<f64>());
            }
        }
        let mut visits = Vec::new();
        merge(self.neighbours(junction), consensus, |site, bits| {
            visits.push((site, bits, 1.0))
        });
        let listed = visits.len();
        for site in rare_sites(consensus.len(), bound, rng) {
            if visits[..listed]
                .binary_search_by_key(&site, |visit| visit.0)
                .is_err()
            {
                visits.push((site, [1 << consensus[site]; 3], bound));
            }
        }

        let mut drawn = [Vec::new(), Vec::new()];
        for (site, [upper, lower, top], rate) in visits {
            let usual = usize::from(consensus[site]);
            let top = tip.map_or(top, |cells| cells[site].bits());
            let mut weights = outcomes(
                &self.matrices[usize::from(self.history.categories[site])],
                [upper, lower, top],
            );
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

    /// Finds the nodes around the joint, and fills in the matrices of its three branches.
    fn prepare(&mut self, tree: &impl Phylogeny, subtree: usize) -> Junction {
        let joint = tree.parent(subtree).expect("the root cannot be pruned");
        let [left, right] = tree.children(joint);
        let (lower, upper) = (left ^ right ^ subtree, tree.parent(joint));
        let length = |node: usize| (tree.age(node) - tree.age(joint)).abs();
        self.fill_matrices(upper.map(length), length(lower), length(subtree));
        Junction {
            joint,
            upper: upper.unwrap_or(lower),
            lower,
            subtree,
        }
    }

    fn fill_matrices(&mut self, upper: Option<f64>, lower: f64, subtree: f64) {
        let process = self.model.substitution();
        self.matrices.clear();
        self.matrices
            .extend(self.categories.iter().map(|&(_, rate)| {
                let above = upper.map_or([process.frequencies(); 4], |time| {
                    process.transition(rate * time)
                });
                [
                    above,
                    process.transition(rate * lower),
                    process.transition(rate * subtree),
                ]
            }));
    }

    /// The differences of the upper node, the lower node and the subtree's top, as observed if a tip.
    fn neighbours(&self, junction: Junction) -> [&[Difference]; 3] {
        let sampled = &self.history.differences;
        let top = self
            .data
            .differences
            .get(junction.subtree)
            .unwrap_or(&sampled[junction.subtree]);
        [&sampled[junction.upper], &sampled[junction.lower], top]
    }

    fn log_attachment(&self, junction: Junction) -> f64 {
        let known = self
            .tip_classes
            .get(junction.subtree)
            .unwrap_or(&self.classes);
        let mut agreeing = [[0.0; 4]; crate::SiteRates::MAX_CATEGORIES + 1];
        agreeing[..known.len()].copy_from_slice(known);

        let tip = self.data.sequences.get(junction.subtree);
        let (mut total, mut product) = (0.0, 1.0);
        merge(
            self.neighbours(junction),
            &self.data.consensus,
            |site, [upper, lower, top]| {
                if tip.is_some_and(|cells| cells[site] == Bases::ANY) {
                    return;
                }
                let category = usize::from(self.history.categories[site]);
                agreeing[category][usize::from(self.data.consensus[site] & 3)] -= 1.0;
                if upper == top && lower == top {
                    agreeing[category][state_of(top)] += 1.0;
                    return;
                }
                product *= factor(&self.matrices[category], [upper, lower, top]);
                if product < 1e-150 {
                    total += std::mem::replace(&mut product, 1.0).ln();
                }
            },
        );
        for (matrices, counts) in self.matrices.iter().zip(agreeing) {
            for (state, count) in counts.into_iter().enumerate() {
                total += count * factor(matrices, [1 << state; 3]).ln();
            }
        }
        total + product.ln()
    }
}

/// One site's factor, given the state bits of the upper node, the lower node and the subtree's top.
#[inline]
fn factor([above, below, aside]: &[Matrix; 3], [upper, lower, top]: [u8; 3]) -> f64 {
    let (mut joined, mut apart) = (0.0, 0.0);
    for joint in 0..4 {
        let through = above[state_of(upper)][joint] * below[joint][state_of(lower)];
        let reached = if top.is_power_of_two() {
            aside[joint][state_of(top)]
        } else {
            (0..4)
                .filter(|state| top >> state & 1 == 1)
                .map(|state| aside[joint][state])
                .sum()
        };
        apart += through;
        joined += through * reached;
    }
    joined / apart
}

/// The weight of each state of the joint (row) with each state of the subtree's top (column).
#[inline]
fn outcomes([above, below, aside]: &[Matrix; 3], [upper, lower, top]: [u8; 3]) -> Matrix {
    crate::substitution::matrix(|joint, state| {
        let through = above[state_of(upper)][joint] * below[joint][state_of(lower)];
        through * aside[joint][state] * f64::from(top >> state & 1)
    })
}
