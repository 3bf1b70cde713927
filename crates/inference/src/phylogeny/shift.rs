//! Moving the tree and the trajectory through time together.
//!
//! Where a change in size makes many lineages coalesce at once, the change holds those coalescences
//! in place and they hold it, although the sequences date them only loosely. Shifting both by one
//! whole cell leaves the coalescent density nearly as it was.

use rand::RngExt;
use skyshoe_genealogy::Grid;
use skyshoe_samplers::{Chains, Towards};
use skyshoe_stats::Random;

use super::chain::PhylogenyChain;
use super::proposals::{log_size, warp};
use crate::tree::{BinaryTree, Coalescent};

/// Attempts in each sweep.
const SHIFTS: usize = 3;

impl PhylogenyChain {
    pub(super) fn shift_with_field(
        &mut self,
        grid: &Grid,
        field: &mut dyn Chains,
        rng: &mut Random,
    ) {
        if grid.cells() < 4 {
            return;
        }
        let mut log_ne = vec![0.0; grid.cells()];
        let mut log_density = |tree: &BinaryTree, field: &dyn Chains| {
            field.read(0, &mut log_ne);
            Coalescent::new(tree, grid, &log_ne).log_density()
        };
        let mut density = log_density(&self.state.tree, field);
        let mut likelihood = None;
        for _ in 0..SHIFTS {
            // The cells before this one make room, or close the gap.
            let cell = ((grid.cells() / 2) as f64).powf(rng.random()) as usize;
            let (near, far) = (grid.start(cell), grid.start(cell + 1));
            let (there, back, from, to) = match rng.random() {
                true => (Towards::Past, Towards::Present, near, far),
                false => (Towards::Present, Towards::Past, far, near),
            };
            let Some((tree, log_jacobian)) = warp(&self.state.tree, from, to) else {
                continue;
            };
            let Some(field_ratio) = field.shift(there) else {
                return;
            };
            let proposed_density = log_density(&tree, field);

            // The cheap terms are tested first, and the sequences only if they pass: with serial
            // tips that is rare. Two such tests in turn keep detailed balance.
            if rng.random::<f64>() < (field_ratio + proposed_density - density + log_jacobian).exp()
                && let coordinates = self
                    .state
                    .coordinates_along(0, log_size(&tree) - log_size(&self.state.tree))
                && let Some(point) = self.problem.space.point(&coordinates)
            {
                let current = likelihood.get_or_insert_with(|| {
                    self.likelihood
                        .begin_global(&self.state.tree, &self.point.model)
                });
                let proposed = self.likelihood.global(&tree, &point.model);
                if rng.random::<f64>()
                    < (proposed - *current + point.log_prior - self.point.log_prior).exp()
                {
                    (*current, density) = (proposed, proposed_density);
                    (self.state.tree, self.state.coordinates, self.point) =
                        (tree, coordinates, point);
                    continue;
                }
            }
            field.shift(back);
        }
        if let Some(value) = likelihood {
            self.likelihood
                .end_global(&self.state.tree, &self.point.model, value, rng);
        }
    }
}
