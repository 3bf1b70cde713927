use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A partition of time into cells `(start, end]`, youngest first.
///
/// Time 0 belongs to the first cell, and any time beyond the grid to the last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Grid {
    boundaries: Vec<f64>,
    open: bool,
}

#[derive(Deserialize)]
struct Unchecked {
    boundaries: Vec<f64>,
    open: bool,
}

impl TryFrom<Unchecked> for Grid {
    type Error = Error;

    fn try_from(grid: Unchecked) -> Result<Self> {
        Self::from_boundaries(grid.boundaries, grid.open)
    }
}

impl Grid {
    /// The most cells that a grid may have.
    pub const MAX_CELLS: usize = 100_000;

    /// `cells` equal cells from 0 to `end`.
    pub fn equal(cells: usize, end: f64) -> Result<Self> {
        Self::evenly_spaced(cells, end, false)
    }

    /// `cells - 1` equal cells from 0 to `cutoff`, then one without an end.
    pub fn open_ended(cells: usize, cutoff: f64) -> Result<Self> {
        Self::evenly_spaced(cells, cutoff, true)
    }

    /// A cell from 0 to `first`, then boundaries in constant ratio up to `end`.
    ///
    /// If `open`, the last of the `cells` starts at `end` and has no end. Where that leaves one
    /// bounded cell, it runs from 0 to `end`.
    pub fn log_spaced(cells: usize, first: f64, end: f64, open: bool) -> Result<Self> {
        let bounded = bounded_cells(cells, end, open)?;
        if bounded > 1 && !(first > 0.0 && first < end) {
            return Err(Error::Grid(format!(
                "the first cell must end between 0 and {end}, not at {first}"
            )));
        }
        let inner = (0..bounded - 1)
            .map(|step| first * (end / first).powf(step as f64 / (bounded - 1) as f64));
        Self::from_boundaries(inner.chain([end]).collect(), open)
    }

    /// Cells between increasing `boundaries`, of which the leading 0 may be left out.
    ///
    /// If `open`, one more cell starts at the last boundary and has no end.
    pub fn from_boundaries(mut boundaries: Vec<f64>, open: bool) -> Result<Self> {
        if boundaries.first() != Some(&0.0) {
            boundaries.insert(0, 0.0);
        }
        let disordered = |pair: &&[f64]| !(pair[1].is_finite() && pair[1] > pair[0]);
        if let Some(pair) = boundaries.windows(2).find(disordered) {
            return Err(Error::Grid(format!(
                "boundaries must be finite and increase from 0, but {} follows {}",
                pair[1], pair[0]
            )));
        }
        if boundaries.len() < 2 {
            return Err(Error::Grid("give at least one boundary above 0".into()));
        }
        let grid = Self { boundaries, open };
        check_cells(grid.cells(), open)?;
        Ok(grid)
    }

    fn evenly_spaced(cells: usize, end: f64, open: bool) -> Result<Self> {
        let bounded = bounded_cells(cells, end, open)?;
        // The last fraction is exactly 1, so the grid ends exactly at `end`.
        let boundaries = (0..=bounded).map(|step| end * (step as f64 / bounded as f64));
        Self::from_boundaries(boundaries.collect(), open)
    }

    /// The number of cells.
    #[inline]
    pub fn cells(&self) -> usize {
        self.boundaries.len() - usize::from(!self.open)
    }

    /// Whether the last cell has no end.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The finite boundaries, from 0 up.
    pub fn boundaries(&self) -> &[f64] {
        &self.boundaries
    }

    /// The younger end of a cell.
    #[inline]
    pub fn start(&self, cell: usize) -> f64 {
        self.boundaries[cell]
    }

    /// The older end of a cell: infinite for an open one.
    #[inline]
    pub fn end(&self, cell: usize) -> f64 {
        *self.boundaries.get(cell + 1).unwrap_or(&f64::INFINITY)
    }

    /// The oldest time that belongs to a cell: its end, but infinite for the last cell of any grid.
    #[inline]
    pub fn reach(&self, cell: usize) -> f64 {
        *self.breaks().get(cell).unwrap_or(&f64::INFINITY)
    }

    /// The cell that holds `time`.
    #[inline]
    pub fn cell_of(&self, time: f64) -> usize {
        self.breaks().partition_point(|&end| end < time)
    }

    /// The width of each cell. An open cell counts as wide as its neighbour.
    pub fn widths(&self) -> Vec<f64> {
        (0..self.cells()).map(|cell| self.width(cell)).collect()
    }

    /// The middle of each cell. An open cell counts as wide as its neighbour.
    pub fn midpoints(&self) -> Vec<f64> {
        (0..self.cells())
            .map(|cell| self.start(cell) + 0.5 * self.width(cell))
            .collect()
    }

    fn width(&self, cell: usize) -> f64 {
        let bounded = cell.min(self.boundaries.len() - 2);
        self.end(bounded) - self.start(bounded)
    }

    /// The boundaries that separate two cells.
    #[inline]
    fn breaks(&self) -> &[f64] {
        &self.boundaries[1..self.cells()]
    }
}

fn bounded_cells(cells: usize, end: f64, open: bool) -> Result<usize> {
    check_cells(cells, open)?;
    if !(end.is_finite() && end > 0.0) {
        let what = if open { "cutoff" } else { "end" };
        return Err(Error::Grid(format!(
            "the {what} must be a positive, finite time, not {end}"
        )));
    }
    Ok(cells - usize::from(open))
}

fn check_cells(cells: usize, open: bool) -> Result<()> {
    let (fewest, with) = if open { (2, " with a cutoff") } else { (1, "") };
    if (fewest..=Grid::MAX_CELLS).contains(&cells) {
        return Ok(());
    }
    Err(Error::Grid(format!(
        "the number of cells{with} must be from {fewest} to {}, not {cells}",
        Grid::MAX_CELLS
    )))
}
