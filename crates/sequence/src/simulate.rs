use rand::{Rng, RngExt};
use skyshoe_genealogy::Tree;

use crate::likelihood::branch_length;
use crate::random::{draw, rare_sites};
use crate::substitution::{IDENTITY, Matrix};
use crate::{Alignment, Bases, Result, SiteModel};

/// Evolves `sites` independent sites down a dated tree.
///
/// The sequences follow the order of [`Tree::tips`], and are named by the tips' labels.
pub fn simulate_alignment<R: Rng + ?Sized>(
    tree: &Tree,
    model: &SiteModel,
    sites: usize,
    rng: &mut R,
) -> Result<Alignment> {
    let variable = model.rates().rates().len();
    // Invariant sites are the category after the last.
    let categories: Vec<usize> = (0..sites)
        .map(|_| {
            if rng.random_bool(model.rates().invariant_share()) {
                variable
            } else {
                rng.random_range(0..variable)
            }
        })
        .collect();

    let mut states: Vec<Vec<u8>> = vec![Vec::new(); tree.len()];
    let frequencies = model.substitution().frequencies();
    states[tree.root()] = (0..sites).map(|_| draw(&frequencies, rng) as u8).collect();
    for parent in tree
        .postorder()
        .into_iter()
        .rev()
        .filter(|&node| !tree.is_tip(node))
    {
        let inherited = std::mem::take(&mut states[parent]);
        for &child in tree.children(parent) {
            let distances = model.distances(branch_length(tree, child)?);
            let transitions: Vec<Matrix> = distances
                .map(|distance| model.substitution().transition(distance))
                .chain([IDENTITY])
                .collect();
            // A change is rare on a short branch, so sites are visited only at the rate of the
            // likeliest, and the visits are then thinned.
            let leaving = |matrix: &Matrix| {
                (0..4)
                    .map(|state| 1.0 - matrix[state][state])
                    .fold(0.0, f64::max)
            };
            let bound = transitions.iter().map(leaving).fold(0.0, f64::max).min(1.0);
            let mut evolved = inherited.clone();
            for site in rare_sites(sites, bound, rng) {
                let state = usize::from(evolved[site]);
                let mut weights = transitions[categories[site]][state];
                weights[state] = (bound - (1.0 - weights[state])).max(0.0);
                evolved[site] = draw(&weights, rng) as u8;
            }
            states[child] = evolved;
        }
    }
    Alignment::new(tree.tips().map(|tip| {
        let sequence = states[tip]
            .iter()
            .map(|&state| Bases::from_state(state.into()));
        (tree.label(tip).to_owned(), sequence.collect())
    }))
}
