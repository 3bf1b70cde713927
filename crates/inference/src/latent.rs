//! The seam between the field and a tree that is itself sampled.

use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_samplers::Chains;
use skyshoe_stats::Random;

/// One chain's tree, where the data leave it uncertain. It is updated between sweeps of the field.
pub trait LatentTree: Send {
    /// Sweeps of the field to each update of the tree: more than one where the tree costs far more.
    const FIELD_SWEEPS: usize = 1;

    /// The updates of the tree in one sweep of the whole model.
    fn rounds(&self) -> usize {
        1
    }

    /// Is called before each of those, counting from 0.
    fn begin_round(&mut self, _round: usize, _rng: &mut Random) {}

    /// Moves the tree given log Ne in each cell. Proposals may adapt only while `tuning`.
    fn update(&mut self, grid: &Grid, log_ne: &[f64], tuning: bool, rng: &mut Random);

    /// Moves the tree and the field together, where each would hold the other in place.
    fn update_jointly(&mut self, _grid: &Grid, _field: &mut dyn Chains, _rng: &mut Random) {}

    /// The coalescences and exposure in each cell: all that the field sees of the tree.
    fn counts(&self, grid: &Grid) -> CellCounts;

    /// The sampling and coalescent times.
    fn events(&self) -> Events;

    /// The names of the further columns that this model adds to the draws.
    fn parameter_names(&self) -> Vec<String>;

    /// The values of those columns.
    fn parameters(&self) -> Vec<f64>;
}
