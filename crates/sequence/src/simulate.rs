use rand::{Rng, RngExt};
use skyshoe_genealogy::Tree;

use crate::likelihood::branch_length;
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
    states[tree.root()] = (0..sites).map(|_| draw_state(&frequencies, rng)).collect();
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
            let evolve = |(&state, &category): (&u8, &usize)| {
                draw_state(&transitions[category][usize::from(state)], rng)
            };
            states[child] = inherited.iter().zip(&categories).map(evolve).collect();
        }
    }
    Alignment::new(tree.tips().map(|tip| {
        let sequence = states[tip]
            .iter()
            .map(|&state| Bases::from_state(state.into()));
        (tree.label(tip).to_owned(), sequence.collect())
    }))
}

fn draw_state<R: Rng + ?Sized>(&[a, c, g, _]: &[f64; 4], rng: &mut R) -> u8 {
    let uniform: f64 = rng.random();
    u8::from(uniform >= a) + u8::from(uniform >= a + c) + u8::from(uniform >= a + c + g)
}
