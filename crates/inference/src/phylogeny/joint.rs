//! Moving the tree and the trajectory together.
//!
//! Where a change in size makes many lineages coalesce at once, the change holds those coalescences
//! in place and they hold it, although the sequences date them only loosely. Shifting both by one
//! whole cell leaves the coalescent density nearly as it was. So does lowering the oldest sizes
//! while the oldest coalescences close up.

use rand::RngExt;
use skyshoe_genealogy::Grid;
use skyshoe_samplers::{Chains, Deformation, Towards};
use skyshoe_stats::Random;

use super::chain::PhylogenyChain;
use super::proposals::{Rescaled, log_size, warp};
use crate::tree::{BinaryTree, Coalescent};

type Propose = fn(&BinaryTree, &Grid, &mut Random) -> Option<(Deformation, Rescaled)>;

/// Each proposal, and how often it is tried in a sweep. Most windows hold nothing worth moving.
const SCHEDULE: [(Propose, usize); 3] = [(shift_all, 3), (shift_window, 12), (lift_oldest, 1)];

/// A smaller grid has no room for shifts.
const LEAST_CELLS: usize = 6;

impl PhylogenyChain {
    pub(super) fn move_with_field(
        &mut self,
        grid: &Grid,
        field: &mut dyn Chains,
        rng: &mut Random,
    ) {
        if grid.cells() < LEAST_CELLS {
            return;
        }
        let mut log_ne = vec![0.0; grid.cells()];
        let mut log_density = |tree: &BinaryTree, field: &dyn Chains| {
            field.read(0, &mut log_ne);
            Coalescent::new(tree, grid, &log_ne).log_density()
        };
        let mut density = log_density(&self.state.tree, field);
        let mut likelihood = None;
        for propose in SCHEDULE
            .into_iter()
            .flat_map(|(propose, times)| std::iter::repeat_n(propose, times))
        {
            let Some((deformation, (tree, log_jacobian))) = propose(&self.state.tree, grid, rng)
            else {
                continue;
            };
            let Some(field_ratio) = field.deform(&deformation) else {
                continue;
            };
            let proposed_density = log_density(&tree, field);
            // The sequences are consulted only if the cheap terms pass a test of their own. Two such
            // tests in turn keep detailed balance.
            let log_ratio = field_ratio + proposed_density - density + log_jacobian;
            if rng.random::<f64>() < log_ratio.exp()
                && self.adopt_if_likely(tree, &mut likelihood, rng)
            {
                density = proposed_density;
            } else {
                field.deform(&deformation.inverse());
            }
        }
        if let Some(value) = likelihood {
            self.likelihood
                .end_global(&self.state.tree, &self.point.model, value, rng);
        }
    }

    /// Tests new ages against the sequences, with the model's parameters following the tree's size.
    fn adopt_if_likely(
        &mut self,
        tree: BinaryTree,
        current: &mut Option<f64>,
        rng: &mut Random,
    ) -> bool {
        let coordinates = self
            .state
            .coordinates_along(0, log_size(&tree) - log_size(&self.state.tree));
        let Some(point) = self.problem.space.point(&coordinates) else {
            return false;
        };
        let current = current.get_or_insert_with(|| {
            self.likelihood
                .begin_global(&self.state.tree, &self.point.model)
        });
        let proposed = self.likelihood.global(&tree, &point.model);
        let accepted = rng.random::<f64>()
            < (proposed - *current + point.log_prior - self.point.log_prior).exp();
        if accepted {
            *current = proposed;
            (self.state.tree, self.state.coordinates, self.point) = (tree, coordinates, point);
        }
        accepted
    }
}

/// A whole number from 1 to below `limit`, with every order of magnitude as likely.
fn log_uniform(limit: usize, rng: &mut Random) -> usize {
    (limit as f64).powf(rng.random()) as usize
}

/// Tosses a coin between moving the cell boundaries `near` to `far`, and moving them back.
fn either_way<const N: usize>(
    tree: &BinaryTree,
    grid: &Grid,
    near: [usize; N],
    far: [usize; N],
    rng: &mut Random,
) -> Option<(Towards, Rescaled)> {
    let [near, far] = [near, far].map(|cells| cells.map(|cell| grid.start(cell)));
    Some(match rng.random() {
        true => (Towards::Past, warp(tree, &near, &far)?),
        false => (Towards::Present, warp(tree, &far, &near)?),
    })
}

/// The youngest cells make room, or close the gap.
fn shift_all(tree: &BinaryTree, grid: &Grid, rng: &mut Random) -> Option<(Deformation, Rescaled)> {
    let cell = log_uniform(grid.cells() / 2, rng);
    let (towards, moved) = either_way(tree, grid, [0, cell], [0, cell + 1], rng)?;
    Some((Deformation::Shift(towards), moved))
}

/// One cell becomes two at one end of a window, and two become one at the other.
fn shift_window(
    tree: &BinaryTree,
    grid: &Grid,
    rng: &mut Random,
) -> Option<(Deformation, Rescaled)> {
    let width = 3 * log_uniform(grid.cells() / 3, rng);
    let first = rng.random_range(1..grid.cells() - 1);
    let last = first + width;
    let (towards, moved) = match last + 2 < grid.cells() {
        true => either_way(
            tree,
            grid,
            [first - 1, first, last, last + 2],
            [first - 1, first + 1, last + 1, last + 2],
            rng,
        ),
        false => either_way(tree, grid, [first - 1, first], [first - 1, first + 1], rng),
    }?;
    Some((
        Deformation::ShiftWithin(first..grid.cells().min(last + 2), towards),
        moved,
    ))
}

/// Multiplies Ne from the root's cell back, and the times since that cell began, by one factor.
fn lift_oldest(
    tree: &BinaryTree,
    grid: &Grid,
    rng: &mut Random,
) -> Option<(Deformation, Rescaled)> {
    let (root, log_factor) = (tree.age(tree.root()), rng.random_range(-2.0..2.0_f64));
    let cell = grid.cell_of(root);
    let (start, mut moved, mut count) = (grid.start(cell), tree.clone(), 0.0);
    for node in (tree.tip_count()..tree.node_count()).filter(|&node| tree.age(node) > start) {
        let age = start + (tree.age(node) - start) * log_factor.exp();
        // The way back must find the same nodes in the same cell.
        moved.set_age(node, Some(age).filter(|&age| grid.cell_of(age) == cell)?);
        count += 1.0;
    }
    Some((
        Deformation::Lift(cell, log_factor),
        super::proposals::checked(moved, count * log_factor)?,
    ))
}
