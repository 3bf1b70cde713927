//! Moving the tree and the trajectory together.
//!
//! Where a change in size makes many lineages coalesce at once, the change holds those coalescences
//! in place and they hold it, although the sequences date them only loosely. Shifting both by one
//! whole cell leaves the coalescent density nearly as it was. So does lowering the oldest sizes
//! while the oldest coalescences close up, and rescaling all sizes and times at once.

use rand::RngExt;
use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_samplers::{Chains, Deformation, Towards};
use skyshoe_stats::Random;

use super::chain::PhylogenyChain;
use super::proposals::{log_size, scale};
use super::warp::Warp;
use crate::LatentTree;
use crate::tree::BinaryTree;

/// Draws a change of the trajectory and the matching change of time, given the root's age.
type Propose = fn(f64, &Grid, &mut Random) -> Option<(Deformation, Warp)>;

/// Each proposal, and how often it is tried in a full and in a quick round. Most windows hold nothing
/// worth moving.
const WARPS: [(Propose, [usize; 2]); 3] = [
    (shift_all, [3, 2]),
    (shift_window, [12, 5]),
    (lift_oldest, [1, 1]),
];

/// The rescalings tried in each round.
const SCALES: usize = 2;

/// A smaller grid has no room for shifts.
const LEAST_CELLS: usize = 6;

impl PhylogenyChain {
    pub(super) fn move_with_field(
        &mut self,
        grid: &Grid,
        field: &mut dyn Chains,
        rng: &mut Random,
    ) {
        let (events, is_quick) = (self.events(), self.likelihood.mapped.is_some());
        let mut moves = Moves {
            density: log_density(&events, grid, field),
            likelihood: None,
            events,
            chain: self,
            grid,
            field,
            rng,
        };
        for _ in 0..SCALES {
            moves.scale();
        }
        if grid.cells() >= LEAST_CELLS {
            for (propose, times) in WARPS {
                for _ in 0..times[usize::from(is_quick)] {
                    moves.warp(propose);
                }
            }
        }
        if let Some(value) = moves.likelihood {
            self.likelihood
                .end_global(&self.state.tree, &self.point.model, value, rng);
        }
    }
}

fn log_density(events: &Events, grid: &Grid, field: &dyn Chains) -> f64 {
    let mut log_ne = vec![0.0; grid.cells()];
    field.read(0, &mut log_ne);
    CellCounts::new(events, grid).log_likelihood(&log_ne)
}

/// Each move gives `None` if it is refused.
struct Moves<'a> {
    chain: &'a mut PhylogenyChain,
    grid: &'a Grid,
    field: &'a mut dyn Chains,
    rng: &'a mut Random,
    /// The current tree's times, and their log density under the current trajectory.
    events: Events,
    density: f64,
    /// The current log-likelihood, once it has been needed.
    likelihood: Option<f64>,
}

impl Moves<'_> {
    fn scale(&mut self) -> Option<()> {
        // With Ne following, the tree can go further than the step that was tuned without.
        let step = self.chain.state.directions.steps[0].draw(self.rng);
        let log_factor = step * (1.5 * self.rng.random::<f64>()).exp();
        let (tree, log_jacobian) = scale(&self.chain.state.tree, log_factor)?;
        let moved = (tree.events().ok()?, log_jacobian);
        self.attempt(Deformation::Lift(0, log_factor), moved, |_| Some(tree))
    }

    fn warp(&mut self, propose: Propose) -> Option<()> {
        let (deformation, warp) = propose(self.events.root_height(), self.grid, self.rng)?;
        let moved = warp.events(&self.events)?;
        self.attempt(deformation, moved, |tree| Some(warp.tree(tree)?.0))
    }

    /// The tree is built, and the sequences consulted, only if the cheap terms pass a test of their
    /// own. Two such tests in turn keep detailed balance.
    fn attempt(
        &mut self,
        deformation: Deformation,
        (events, log_jacobian): (Events, f64),
        build: impl FnOnce(&BinaryTree) -> Option<BinaryTree>,
    ) -> Option<()> {
        let field_ratio = self.field.deform(&deformation)?;
        let density = log_density(&events, self.grid, self.field);
        if self.rng.random::<f64>() < (field_ratio + density - self.density + log_jacobian).exp()
            && let Some(tree) = build(&self.chain.state.tree)
            && self.adopt_if_likely(tree)
        {
            (self.events, self.density) = (events, density);
            return Some(());
        }
        self.field.deform(&deformation.inverse());
        None
    }

    /// Tests new ages against the sequences, with the model's parameters following the tree's size.
    fn adopt_if_likely(&mut self, tree: BinaryTree) -> bool {
        let chain = &mut *self.chain;
        let coordinates = chain.coordinates_along(0, log_size(&tree) - log_size(&chain.state.tree));
        let current = (self.likelihood).get_or_insert_with(|| {
            (chain.likelihood).begin_global(&chain.state.tree, &chain.point.model)
        });
        chain.test_globally(Some(tree), coordinates, 0.0, current, self.rng)
    }
}

/// A whole number from 1 to below `limit`, with every order of magnitude as likely.
fn log_uniform(limit: usize, rng: &mut Random) -> usize {
    (limit as f64).powf(rng.random()) as usize
}

/// Tosses a coin between moving the cell boundaries `near` to `far`, and moving them back.
fn either_way<const N: usize>(
    grid: &Grid,
    near: [usize; N],
    far: [usize; N],
    rng: &mut Random,
) -> (Towards, Warp) {
    let [near, far] = [near, far].map(|cells| cells.map(|cell| grid.start(cell)));
    match rng.random() {
        true => (Towards::Past, Warp::new(&near, &far)),
        false => (Towards::Present, Warp::new(&far, &near)),
    }
}

/// The youngest cells make room, or close the gap.
fn shift_all(_: f64, grid: &Grid, rng: &mut Random) -> Option<(Deformation, Warp)> {
    let cell = log_uniform(grid.cells() / 2, rng);
    let (towards, warp) = either_way(grid, [0, cell], [0, cell + 1], rng);
    Some((Deformation::Shift(towards), warp))
}

/// One cell becomes two at one end of a window, and two become one at the other.
fn shift_window(_: f64, grid: &Grid, rng: &mut Random) -> Option<(Deformation, Warp)> {
    let width = 3 * log_uniform(grid.cells() / 3, rng);
    let first = rng.random_range(1..grid.cells() - 1);
    let last = first + width;
    let (towards, warp) = match last + 2 < grid.cells() {
        true => either_way(
            grid,
            [first - 1, first, last, last + 2],
            [first - 1, first + 1, last + 1, last + 2],
            rng,
        ),
        false => either_way(grid, [first - 1, first], [first - 1, first + 1], rng),
    };
    let cells = first..grid.cells().min(last + 2);
    Some((Deformation::ShiftWithin(cells, towards), warp))
}

/// Multiplies Ne from the root's cell back, and the times since that cell began, by one factor.
fn lift_oldest(root: f64, grid: &Grid, rng: &mut Random) -> Option<(Deformation, Warp)> {
    let (cell, log_factor) = (grid.cell_of(root), rng.random_range(-2.0..2.0_f64));
    let start = grid.start(cell);
    let lifted = start + (root - start) * log_factor.exp();
    // The way back must find the root in the same cell.
    let warp = (grid.cell_of(lifted) == cell).then(|| Warp::new(&[start, root], &[start, lifted]));
    Some((Deformation::Lift(cell, log_factor), warp?))
}
