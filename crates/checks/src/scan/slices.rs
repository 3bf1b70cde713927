//! Running totals over slices of time, from which any window's sums are one subtraction.

use std::ops::Range;

use ndarray::{Array2, ArrayView1};
use skyshoe_genealogy::{CellCounts, Grid};

use super::Tally;
use crate::Posterior;
use crate::pieces::pair_rate;

/// Cells are split or pooled to give about this many slices: enough to see misfit inside the cells
/// of a coarse grid, and few enough to keep the search on a fine one cheap and powerful.
const SLICES: usize = 100;

/// Totals from age 0 to each boundary between slices.
pub(super) struct Slices {
    boundaries: Vec<f64>,
    /// Coalescences, averaged over draws.
    observed: Vec<f64>,
    /// Exposure / Ne, averaged over draws.
    expected: Vec<f64>,
    /// Observed minus expected, by boundary and draw.
    residuals: Array2<f64>,
    genealogies: usize,
}

impl Slices {
    pub fn new(posterior: &Posterior) -> Self {
        let (grid, draws) = (posterior.grid, &posterior.draws);
        let parts = split(grid, posterior.oldest_root());
        let cells: Vec<usize> = (0..parts.cells())
            .map(|part| grid.cell_of(parts.end(part)))
            .collect();
        let pooled = ((grid.cells() + SLICES / 2) / SLICES).max(1);
        let starts = (0..parts.cells()).step_by(pooled).map(|p| parts.start(p));
        let end = parts.end(parts.cells() - 1);
        let boundaries: Vec<f64> = starts.chain([end]).collect();

        let mut observed = vec![0.0; boundaries.len()];
        let mut expected = vec![0.0; boundaries.len()];
        let mut residuals = Array2::zeros((boundaries.len(), draws.len()));
        let share = 1.0 / draws.len() as f64;
        let (mut draw, mut genealogies) = (0, 0);
        for run in posterior.by_genealogy() {
            genealogies += 1;
            let mut counts = CellCounts::of_loci(run[0].1, posterior.ploidy, &parts);
            // With no exposure at all nothing is expected anywhere, so no window will be tested.
            counts.move_unexposed().ok();
            for (log_ne, _) in run {
                let (mut count, mut hazard) = (0.0, 0.0);
                for (slice, cells) in cells.chunks(pooled).enumerate() {
                    for (part, &cell) in (slice * pooled..).zip(cells) {
                        count += counts.coalescences[part];
                        hazard += counts.exposure[part] * pair_rate(log_ne[cell]);
                    }
                    observed[slice + 1] += count;
                    expected[slice + 1] += hazard * share;
                    residuals[[slice + 1, draw]] = count - hazard;
                }
                draw += 1;
            }
        }
        observed.iter_mut().for_each(|sum| *sum /= draw as f64);
        Self {
            boundaries,
            observed,
            expected,
            residuals,
            genealogies,
        }
    }

    pub fn len(&self) -> usize {
        self.boundaries.len() - 1
    }

    /// How many values a variance rests on: the trees if they vary, as a few pooled ones may.
    pub fn sample_size(&self) -> usize {
        match self.genealogies {
            1 => self.residuals.ncols(),
            trees => trees,
        }
    }

    pub fn tally(&self, slices: Range<usize>) -> Tally {
        Tally {
            start: self.boundaries[slices.start],
            end: self.boundaries[slices.end],
            observed: self.observed[slices.end] - self.observed[slices.start],
            expected: self.expected[slices.end] - self.expected[slices.start],
        }
    }

    /// Each draw's residual from age 0 to a boundary.
    pub fn residuals(&self, boundary: usize) -> ArrayView1<'_, f64> {
        self.residuals.row(boundary)
    }
}

/// The grid with each cell cut into equal parts, and its last cell reaching to `oldest` at least.
fn split(grid: &Grid, oldest: f64) -> Grid {
    let mut ends = grid.boundaries().to_vec();
    if grid.is_open() {
        ends.push(oldest);
    } else {
        ends[grid.cells()] = oldest.max(ends[grid.cells()]);
    }
    ends.dedup_by(|later, earlier| later <= earlier);
    let parts = (SLICES / (ends.len() - 1)).max(1);
    let mut boundaries = vec![0.0];
    for (before, cell) in ends.windows(2).enumerate() {
        // The last may hold most of the tree, so it is cut as finely as the rest, into up to half as many.
        let parts = match before + 2 == ends.len() && before > 0 {
            true => {
                parts.max(((before * parts) as f64 * (cell[1] / cell[0] - 1.0).min(0.5)) as usize)
            }
            false => parts,
        };
        let step = (cell[1] - cell[0]) / parts as f64;
        boundaries.extend((1..parts).map(|part| cell[0] + part as f64 * step));
        boundaries.push(cell[1]);
    }
    boundaries.dedup_by(|later, earlier| later <= earlier);
    Grid::from_boundaries(boundaries, false).expect("the boundaries are finite and increase from 0")
}
