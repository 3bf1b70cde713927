//! The steps that visit the whole tree.

use rand::{Rng, RngExt};

use super::{Ancestry, Difference, categories, merge, state_of};
use crate::mapping::{Ends, Jumps, Substitutions};
use crate::random::draw;
use crate::substitution::{Matrix, matrix};
use crate::{Phylogeny, SiteModel};

impl Ancestry {
    /// The log probability of every node's sequence under a model, summed over rate categories.
    ///
    /// The tree must have the shape on which the sequences were drawn, but may have other ages.
    pub fn evaluate(&self, tree: &impl Phylogeny, model: &SiteModel) -> f64 {
        let sites = self.weigh_categories(tree, model);
        sites
            .log_totals
            .iter()
            .zip(&sites.counts)
            .map(|(log, count)| log * count)
            .sum()
    }

    /// Takes a model, and draws each site's rate category given the sequences.
    pub fn reset(&mut self, tree: &impl Phylogeny, model: SiteModel, rng: &mut impl Rng) {
        let sites = self.weigh_categories(tree, &model);
        self.set_model(model);
        let width = self.categories.len();
        for (category, &row) in self.history.categories.iter_mut().zip(&sites.rows) {
            *category = draw(&sites.weights[row as usize * width..][..width], rng) as u8;
        }
        self.count_classes();
    }

    /// Draws the substitutions on the branch above each node, given the sequences at its ends.
    ///
    /// The time taken grows with the substitutions expected, so check first that the tree is not
    /// absurdly long, nor any
    /// [change](crate::Substitution::rarest_change) absurdly rare.
    pub fn draw_substitutions(
        &self,
        tree: &impl Phylogeny,
        rng: &mut impl Rng,
    ) -> Vec<Substitutions> {
        let (jumps, consensus) = (Jumps::new(&self.model), &self.data.consensus);
        let diagonal = |class: &[f64; 4]| matrix(|from, to| f64::from(from == to) * class[from]);
        let unchanged: Vec<Ends> = self.classes.iter().map(diagonal).collect();
        let mut ends = unchanged.clone();
        let branch = |(node, differences): (usize, &Vec<Difference>)| {
            let Some(parent) = tree.parent(node) else {
                return Substitutions::default();
            };
            ends.copy_from_slice(&unchanged);
            let inherited = &self.history.differences[parent];
            merge([inherited, differences], consensus, |site, bits| {
                let ([from, to], usual) = (bits.map(state_of), usize::from(consensus[site] & 3));
                let ends = &mut ends[usize::from(self.history.categories[site])];
                ends[usual][usual] -= 1.0;
                ends[from][to] += 1.0;
            });
            jumps.branch(&ends, tree.age(parent) - tree.age(node), rng)
        };
        self.history
            .differences
            .iter()
            .enumerate()
            .map(branch)
            .collect()
    }

    /// Draws the whole history of a few sites, picked at random from those where several tips
    /// depart from the consensus. That can exchange rival histories which differ at many nodes.
    pub fn redraw_contested(&mut self, tree: &impl Phylogeny, sites: usize, rng: &mut impl Rng) {
        let contested = &self.data.contested;
        let picks = (0..sites.min(contested.len()))
            .map(|_| contested[rng.random_range(0..contested.len())]);
        let picks: Vec<u32> = picks.collect();
        self.redraw_sites(tree, &picks, rng);
    }

    /// Draws each node's state at some sites, given the tips and the sites' categories: pruning on
    /// the way up, and drawing on the way down.
    pub(super) fn redraw_sites(
        &mut self,
        tree: &impl Phylogeny,
        sites: &[u32],
        rng: &mut impl Rng,
    ) {
        let (tips, process) = (self.data.sequences.len(), self.model.substitution());
        // Each node after its parent. The root hangs from a spare node, by a branch that forgets.
        let nodes = 2 * tips - 1;
        let mut order = vec![(tree.root(), nodes)];
        for next in 0..nodes {
            let node = order[next].0;
            if node >= tips {
                order.extend(tree.children(node).map(|child| (child, node)));
            }
        }
        let mut transitions: Vec<Vec<Matrix>> = vec![Vec::new(); self.categories.len()];
        let (mut below, mut states) = (vec![[1.0; 4]; nodes + 1], vec![0; nodes + 1]);
        for &site in sites {
            let category = usize::from(self.history.categories[site as usize]);
            let matrices = &mut transitions[category];
            if matrices.is_empty() {
                let rate = self.categories[category].1;
                let branch = |&(node, parent)| {
                    process.transition(rate * (tree.age(parent) - tree.age(node)))
                };
                matrices.push([process.frequencies(); 4]);
                matrices.extend(order[1..].iter().map(branch));
            }

            below.fill([1.0; 4]);
            for (partial, cells) in below.iter_mut().zip(&self.data.sequences) {
                *partial = [0, 1, 2, 3].map(|state| f64::from(cells[site as usize].allows(state)));
            }
            for (&(node, parent), matrix) in order.iter().zip(&*matrices).rev() {
                let total: f64 = below[node].iter().sum();
                if total < 1e-100 {
                    below[node] = below[node].map(|part| part / total);
                }
                let near = below[node];
                for (partial, row) in below[parent].iter_mut().zip(matrix) {
                    *partial *= row.iter().zip(near).map(|(p, l)| p * l).sum::<f64>();
                }
            }

            let usual = usize::from(self.data.consensus[site as usize]);
            for (&(node, parent), matrix) in order.iter().zip(&*matrices) {
                let row = matrix[states[parent]];
                let state = draw(
                    &[0, 1, 2, 3].map(|state| row[state] * below[node][state]),
                    rng,
                );
                states[node] = state;
                let list = &mut self.history.differences[node];
                match (
                    list.binary_search_by_key(&site, |difference| difference.0),
                    state == usual,
                ) {
                    (Ok(place), true) => drop(list.remove(place)),
                    (Ok(place), false) => list[place].1 = 1 << state,
                    (Err(place), false) => list.insert(place, Difference(site, 1 << state)),
                    (Err(_), true) => {}
                }
            }
        }
    }

    fn weigh_categories(&self, tree: &impl Phylogeny, model: &SiteModel) -> SiteWeights {
        let (consensus, process) = (&self.data.consensus, model.substitution());
        let categories = categories(model);
        let width = categories.len();
        let mut rows: Vec<u32> = consensus.iter().map(|&state| state.into()).collect();
        // A site's own row first gathers how its logs differ from those of an unchanging site.
        let mut logs = vec![0.0; 4 * width];
        let mut usual_states = vec![0, 1, 2, 3];
        let mut matrices = vec![[[0.0; 4]; 4]; width];
        let mut staying = vec![0.0; 4 * width];

        for (node, differences) in self.history.differences.iter().enumerate() {
            let parent = tree.parent(node);
            for (category, &(_, rate)) in categories.iter().enumerate() {
                let along = |parent| process.transition(rate * (tree.age(parent) - tree.age(node)));
                matrices[category] = parent.map_or([process.frequencies(); 4], along);
                for state in 0..4 {
                    staying[state * width + category] = matrices[category][state][state].ln();
                }
            }
            logs.iter_mut()
                .zip(&staying)
                .for_each(|(sum, log)| *sum += log);
            let inherited = &self.history.differences[parent.unwrap_or(node)];
            merge([inherited, differences], consensus, |site, bits| {
                let ([from, to], usual) = (bits.map(state_of), usize::from(consensus[site]));
                if rows[site] < 4 {
                    rows[site] = usual_states.len() as u32;
                    usual_states.push(usual);
                    logs.resize(logs.len() + width, 0.0);
                }
                for (category, sum) in logs[rows[site] as usize * width..][..width]
                    .iter_mut()
                    .enumerate()
                {
                    let log = if from == to {
                        staying[to * width + category]
                    } else {
                        matrices[category][from][to].ln()
                    };
                    *sum += log - staying[usual * width + category];
                }
            });
        }

        let mut counts = vec![0.0; usual_states.len()];
        rows.iter().for_each(|&row| counts[row as usize] += 1.0);
        let unchanging = logs[..4 * width].to_vec();
        let mut log_totals = Vec::with_capacity(counts.len());
        for (index, (row, usual)) in logs.chunks_exact_mut(width).zip(usual_states).enumerate() {
            if index >= 4 {
                row.iter_mut()
                    .zip(&unchanging[usual * width..])
                    .for_each(|(sum, log)| *sum += log);
            }
            let largest = row.iter().copied().fold(f64::MIN, f64::max);
            row.iter_mut()
                .zip(&categories)
                .for_each(|(log, (share, _))| *log = share * (*log - largest).exp());
            log_totals.push(largest + row.iter().sum::<f64>().ln());
        }
        SiteWeights {
            rows,
            counts,
            weights: logs,
            log_totals,
        }
    }
}

/// How well each category explains each site. The first four rows are shared by the sites that are
/// A, C, G or T at every node; each other site has a row of its own.
struct SiteWeights {
    /// Each site's row.
    rows: Vec<u32>,
    /// The sites in each row.
    counts: Vec<f64>,
    /// By row, then category, up to a factor for each row.
    weights: Vec<f64>,
    /// The log probability of a site in each row.
    log_totals: Vec<f64>,
}
