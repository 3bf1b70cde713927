//! Drawing ancestral states from the partial likelihoods, from the root down.

use rand::{Rng, RngExt};

use super::kernel::{SCALE_BELOW, block_size};
use super::packed::{Cells, LANES, Lanes};
use super::{Phylogeny, Pruner, UP};
use crate::mapping::{Ends, Jumps, Substitutions};
use crate::random::draw;
use crate::substitution::Matrix;

/// Sites that share a pattern, a rate category and, at one node, a state.
#[derive(Clone, Copy)]
struct Group {
    pattern: u32,
    category: u8,
    state: u8,
    sites: u32,
}

impl Pruner {
    /// Draws the substitutions on the branch above each node, given the tree and the alignment.
    ///
    /// It moves the focus to the root. The time taken grows with the substitutions expected, so
    /// check first that the tree is not absurdly long, nor any
    /// [change](crate::Substitution::rarest_change) absurdly rare.
    pub fn draw_substitutions(
        &mut self,
        tree: &impl Phylogeny,
        rng: &mut impl Rng,
    ) -> Vec<Substitutions> {
        let mut pending = vec![(tree.root(), self.draw_root(tree, rng))];
        let (jumps, size) = (Jumps::new(&self.model), block_size(&self.model));
        let mut drawn = vec![Substitutions::default(); self.partials.len()];
        let (mut transitions, mut ends): (Vec<Matrix>, Vec<Ends>) = Default::default();
        while let Some((parent, groups)) = pending.pop() {
            for child in tree.children(parent) {
                let time = tree.age(parent) - tree.age(child);
                let transition = |distance| self.model.substitution().transition(distance);
                transitions.clear();
                transitions.extend(self.model.distances(time).map(transition));
                ends.clear();
                ends.resize(transitions.len(), Ends::default());

                let tip = self.data.tips.get(child);
                let mut below = Vec::with_capacity(if tip.is_some() { 0 } else { groups.len() });
                for &group in &groups {
                    let (pattern, category) = (group.pattern as usize, usize::from(group.category));
                    let (block, lane) = (pattern / LANES, pattern % LANES);
                    let tally = &mut ends[category][usize::from(group.state & 3)];
                    let likelihoods = match tip.map(|cells| bits(cells[block], lane)) {
                        Some(known) if known.is_power_of_two() => {
                            tally[known.trailing_zeros() as usize & 3] += f64::from(group.sites);
                            continue;
                        }
                        Some(allowed) => indicators(allowed),
                        None => {
                            let values = &self.partials[child].values;
                            by_state(&values[block * size + 4 * category..], lane)
                        }
                    };
                    let row = transitions[category][usize::from(group.state & 3)];
                    let weights = std::array::from_fn(|state| row[state] * likelihoods[state]);
                    divide(group, weights, rng, |part| {
                        tally[usize::from(part.state & 3)] += f64::from(part.sites);
                        if tip.is_none() {
                            below.push(part);
                        }
                    });
                }
                drawn[child] = jumps.branch(&ends, time, rng);
                if tip.is_none() {
                    pending.push((child, below));
                }
            }
        }
        drawn
    }

    /// Draws each site's category and its state at the root. Invariant sites are left out.
    fn draw_root(&mut self, tree: &impl Phylogeny, rng: &mut impl Rng) -> Vec<Group> {
        self.focus(tree, tree.root());
        let buffer = self.spare.pop().unwrap_or_default();
        let values = self.partial(tree, tree.root(), UP, buffer);
        let (data, model) = (&*self.data, &self.model);

        let (rates, frequencies) = (model.rates(), model.substitution().frequencies());
        let variable = 4 * rates.rates().len();
        let (mut groups, mut weights) = (Vec::new(), vec![0.0; variable + 1]);
        let blocks = values.chunks_exact(block_size(model)).zip(&data.weights);
        for (block, (values, counts)) in blocks.enumerate() {
            for (lane, &sites) in counts.0.iter().enumerate() {
                let shared = indicators(bits(data.shared[block], lane));
                let constant: f64 = shared.iter().zip(frequencies).map(|(a, b)| a * b).sum();
                weights[variable] = rates.invariant_share() * constant;
                let mut share = rates.category_share();
                if weights[variable] > 0.0 {
                    share *= SCALE_BELOW.powf(values[variable].0[lane]);
                }
                for (index, weight) in weights[..variable].iter_mut().enumerate() {
                    *weight = share * frequencies[index % 4] * values[index].0[lane];
                }
                let first = groups.len();
                for index in (0..sites as usize).map(|_| draw(&weights, rng)) {
                    let (category, state) = ((index / 4) as u8, (index % 4) as u8);
                    let is_same = |one: &&mut Group| (one.category, one.state) == (category, state);
                    match groups[first..].iter_mut().find(is_same) {
                        Some(group) => group.sites += 1,
                        None if index < variable => groups.push(Group {
                            pattern: (block * LANES + lane) as u32,
                            category,
                            state,
                            sites: 1,
                        }),
                        None => {}
                    }
                }
            }
        }
        self.spare.push(values);
        groups
    }
}

/// Draws a new state for each site of a group. Most keep theirs, so only the departures are visited.
#[inline]
fn divide(group: Group, mut weights: [f64; 4], rng: &mut impl Rng, mut emit: impl FnMut(Group)) {
    let single = |state: usize| Group {
        state: state as u8,
        sites: 1,
        ..group
    };
    if group.sites == 1 {
        return emit(single(draw(&weights, rng)));
    }
    let staying = std::mem::take(&mut weights[usize::from(group.state & 3)]);
    let odds = weights.iter().sum::<f64>() / staying;
    let (mut left, mut stayed) = (group.sites, group.sites);
    loop {
        // The first test is Bernoulli's inequality, which nearly always spares the logarithms.
        let uniform = rng.random::<f64>();
        if uniform >= odds * f64::from(left) {
            break;
        }
        let passed = (-(-uniform).ln_1p() / odds.ln_1p()) as u32;
        if passed >= left {
            break;
        }
        (left, stayed) = (left - passed - 1, stayed - 1);
        emit(single(draw(&weights, rng)));
        if left == 0 {
            break;
        }
    }
    if stayed > 0 {
        emit(Group {
            sites: stayed,
            ..group
        });
    }
}

#[inline]
fn bits(cells: Cells, lane: usize) -> u8 {
    cells.to_le_bytes()[lane]
}

#[inline]
fn indicators(bits: u8) -> [f64; 4] {
    std::array::from_fn(|state| f64::from(bits >> state & 1))
}

#[inline]
fn by_state(values: &[Lanes], lane: usize) -> [f64; 4] {
    std::array::from_fn(|state| values[state].0[lane])
}
