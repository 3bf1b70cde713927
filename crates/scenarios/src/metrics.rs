use skyshoe_genealogy::{Demography, Grid};
use skyshoe_stats::Summary;

/// An estimate of log Ne set beside the truth, at the middle of each cell.
#[derive(Debug, Clone, PartialEq)]
pub struct Recovery(Vec<Cell>);

#[derive(Debug, Clone, Copy, PartialEq)]
struct Cell {
    time: f64,
    lower: f64,
    median: f64,
    upper: f64,
    truth: f64,
}

/// How well log Ne was recovered. A mean over no cells is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Accuracy {
    /// The mean absolute deviation of the posterior median from the truth.
    pub mad: f64,
    /// The mean width of the equal-tailed 95% interval.
    pub mciw: f64,
    /// The share of cells whose interval holds the truth.
    pub envelope: f64,
    /// The mean absolute step of the median from one cell to the next.
    pub masv: f64,
    /// The same for the truth.
    pub tmasv: f64,
    /// The mean absolute second difference of the median: 0 for a line, and large for stairs.
    pub roughness: f64,
}

impl Recovery {
    /// Pairs summaries of log Ne, one for each cell of `grid`, with the true curve.
    pub fn new(grid: &Grid, log_ne: &[Summary], truth: &(impl Demography + ?Sized)) -> Self {
        let cell = |(time, summary): (f64, &Summary)| Cell {
            time,
            lower: summary.lower95,
            median: summary.median,
            upper: summary.upper95,
            truth: truth.size(time).ln(),
        };
        Self(grid.midpoints().into_iter().zip(log_ne).map(cell).collect())
    }

    /// Only the cells whose middle lies in (`start`, `end`].
    #[must_use]
    pub fn within(&self, start: f64, end: f64) -> Self {
        let inside = |cell: &&Cell| start < cell.time && cell.time <= end;
        Self(self.0.iter().filter(inside).copied().collect())
    }

    /// The metrics of Faulkner et al. (2020), and the roughness.
    pub fn accuracy(&self) -> Accuracy {
        Accuracy {
            mad: self.mean_size(|[cell]| cell.median - cell.truth),
            mciw: self.mean_size(|[cell]| cell.upper - cell.lower),
            envelope: self.envelope(|cell| cell.truth),
            masv: self.mean_size(|[a, b]| b.median - a.median),
            tmasv: self.mean_size(|[a, b]| b.truth - a.truth),
            roughness: self.mean_size(|[a, b, c]| a.median - 2.0 * b.median + c.median),
        }
    }

    /// Whether the band holds a rival curve, Ne at each age, in as many cells as it holds the truth.
    pub fn confuses(&self, rival: impl Fn(f64) -> f64) -> bool {
        self.envelope(|cell| rival(cell.time).ln()) == self.envelope(|cell| cell.truth)
    }

    fn envelope(&self, log_ne: impl Fn(&Cell) -> f64) -> f64 {
        self.mean_size(|[cell]| f64::from((cell.lower..=cell.upper).contains(&log_ne(cell))))
    }

    /// The mean absolute value of `term` over runs of N neighbouring cells.
    fn mean_size<const N: usize>(&self, term: impl Fn(&[Cell; N]) -> f64) -> f64 {
        let runs = self.0.array_windows();
        let count = runs.len() as f64;
        runs.map(|run| term(run).abs()).sum::<f64>() / count
    }
}
