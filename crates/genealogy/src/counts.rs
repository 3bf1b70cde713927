use serde::{Deserialize, Serialize};

use crate::{Error, Events, Grid, Result};

/// The sufficient statistics of a genealogy for a size that is constant within each cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CellCounts {
    /// The coalescences in each cell, with ties counted one by one.
    pub coalescences: Vec<f64>,
    /// The integral of k(k-1)/2 over each cell, where k is the number of lineages.
    pub exposure: Vec<f64>,
}

impl CellCounts {
    /// Counts in one pass over the events and the cells.
    pub fn new(events: &Events, grid: &Grid) -> Self {
        let mut coalescences = vec![0.0; grid.cells()];
        let mut exposure = vec![0.0; grid.cells()];
        let (mut cell, mut reach) = (0, grid.reach(0));
        for interval in events.intervals() {
            let mut from = interval.start;
            while reach < interval.end {
                exposure[cell] += interval.pairs() * (reach - from).max(0.0);
                from = from.max(reach);
                cell += 1;
                reach = grid.reach(cell);
            }
            exposure[cell] += interval.pairs() * (interval.end - from);
            coalescences[cell] += f64::from(interval.ends_in_coalescence);
        }
        Self {
            coalescences,
            exposure,
        }
    }

    /// The total counts of unlinked loci, whose sizes are these multiples of Ne.
    pub fn of_loci(loci: &[Events], ploidy: &[f64], grid: &Grid) -> Self {
        let mut sum = Self::zero(grid);
        for (events, factor) in loci.iter().zip(ploidy) {
            sum.add(&Self::new(events, grid), 1.0, *factor);
        }
        sum
    }

    /// No coalescences and no exposure.
    pub fn zero(grid: &Grid) -> Self {
        Self {
            coalescences: vec![0.0; grid.cells()],
            exposure: vec![0.0; grid.cells()],
        }
    }

    /// Adds `weight` times the counts of a locus whose size is `ploidy` times Ne.
    pub fn add(&mut self, other: &Self, weight: f64, ploidy: f64) {
        for (sum, count) in self.coalescences.iter_mut().zip(&other.coalescences) {
            *sum += weight * count;
        }
        for (sum, exposure) in self.exposure.iter_mut().zip(&other.exposure) {
            *sum += weight * exposure / ploidy;
        }
    }

    /// The log density of the tree given log Ne in each cell: -Σ (c θ + w exp(-θ)).
    ///
    /// The density of the times alone adds log(k(k-1)/2) at each coalescence.
    ///
    /// # Panics
    /// If `log_ne` does not have one value for each cell.
    pub fn log_likelihood(&self, log_ne: &[f64]) -> f64 {
        assert_eq!(
            log_ne.len(),
            self.exposure.len(),
            "one log Ne for each cell"
        );
        let cells = self.coalescences.iter().zip(&self.exposure).zip(log_ne);
        cells
            .map(|((&coalescences, &exposure), &log_ne)| {
                // Where the data say nothing, exp(-θ) may overflow, and 0 × ∞ is NaN.
                let hazard = if exposure > 0.0 {
                    exposure * (-log_ne).exp()
                } else {
                    0.0
                };
                -(coalescences * log_ne + hazard)
            })
            .sum()
    }

    /// Moves coalescences out of cells with no exposure, and returns how many moved.
    ///
    /// Such a cell would pull its size to zero without limit. Its coalescences go to the nearest
    /// younger cell with exposure or, failing that, the nearest older one.
    pub fn move_unexposed(&mut self) -> Result<usize> {
        let exposed = |exposure: &f64| *exposure > 0.0;
        let mut target = self
            .exposure
            .iter()
            .position(exposed)
            .ok_or(Error::NoExposure)?;
        let mut moved = 0.0;
        for (cell, exposure) in self.exposure.iter().enumerate() {
            if exposed(exposure) {
                target = cell;
            } else {
                let stranded = std::mem::take(&mut self.coalescences[cell]);
                self.coalescences[target] += stranded;
                moved += stranded;
            }
        }
        Ok(moved as usize)
    }
}
