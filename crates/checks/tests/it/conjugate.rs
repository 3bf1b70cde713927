//! Data with exact posterior draws: a gamma prior on 1/Ne is conjugate to the coalescent.

use rand::RngExt;
use rand_distr::Gamma;
use skyshoe_genealogy::{CellCounts, Events, Grid, Piecewise, simulate_events};
use skyshoe_stats::Random;

/// Simulates tips spread evenly over the grid, under log Ne in each cell.
pub fn simulate(tips: usize, grid: &Grid, log_ne: &[f64], rng: &mut Random) -> Events {
    let step = grid.end(grid.cells() - 1) / tips as f64;
    let samples: Vec<f64> = (0..tips).map(|tip| tip as f64 * step).collect();
    simulate_events(&samples, &Piecewise::new(grid, log_ne).unwrap(), rng).unwrap()
}

/// Draws log Ne, where 1/Ne is independent between cells with a Gamma(`strength`, `strength`) prior.
pub fn draw(counts: &CellCounts, strength: f64, rng: &mut Random) -> Vec<f64> {
    std::iter::zip(&counts.coalescences, &counts.exposure)
        .map(|(c, w)| Gamma::new(strength + c, 1.0 / (strength + w)).unwrap())
        .map(|rate| -rng.sample(rate).ln())
        .collect()
}

pub fn fit<'a>(
    events: &'a Events,
    grid: &Grid,
    strength: f64,
    rng: &mut Random,
) -> Vec<(Vec<f64>, &'a Events)> {
    let counts = CellCounts::new(events, grid);
    let draws = (0..300).map(|_| (draw(&counts, strength, rng), events));
    draws.collect()
}
