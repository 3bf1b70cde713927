//! Random choices of states and sites.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

/// An index drawn in proportion to the weights, of which at least one must be positive.
#[inline]
pub(crate) fn draw(weights: &[f64], rng: &mut (impl Rng + ?Sized)) -> usize {
    let target = rng.random::<f64>() * weights.iter().sum::<f64>();
    let (mut below, mut index) = (0.0, 0);
    for weight in &weights[..weights.len() - 1] {
        below += weight;
        index += usize::from(below <= target);
    }
    index
}

/// Picks each of `0..sites` with this probability, in time proportional to the number picked.
pub(crate) fn rare_sites(
    sites: usize,
    probability: f64,
    rng: &mut (impl Rng + ?Sized),
) -> Vec<usize> {
    let spacing = (-probability).ln_1p().abs().recip();
    let mut next = 0_usize;
    let picks = std::iter::from_fn(|| {
        let site = next.saturating_add((rng.sample::<f64, _>(Exp1) * spacing) as usize);
        next = site.saturating_add(1);
        (site < sites && probability > 0.0).then_some(site)
    });
    picks.collect()
}
