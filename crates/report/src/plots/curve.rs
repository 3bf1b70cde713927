//! A posterior of population size, constant within each cell of a grid.

use crate::axis::Frame;
use crate::canvas::{Canvas, Paint, Shape};

/// The median of a posterior, and the ends of its central 50% and 95% intervals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantiles {
    /// The 2.5% quantile.
    pub lower95: f64,
    /// The 25% quantile.
    pub lower50: f64,
    /// The 50% quantile.
    pub median: f64,
    /// The 75% quantile.
    pub upper50: f64,
    /// The 97.5% quantile.
    pub upper95: f64,
}

/// One step of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The age of the younger boundary.
    pub start: f64,
    /// The age of the older boundary: infinite for an open last cell.
    pub end: f64,
    /// The posterior of the natural logarithm of Ne.
    pub log_ne: Quantiles,
    /// False if the data say nothing here, because there are never two lineages.
    pub informed: bool,
}

/// The estimate from one fit.
#[derive(Clone, Debug)]
pub struct Curve {
    pub(super) label: String,
    pub(super) cells: Vec<Cell>,
}

impl Curve {
    /// A curve from adjoining cells, youngest first. The label is shown among several curves.
    pub fn new(label: impl Into<String>, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self {
            label: label.into(),
            cells: cells.into_iter().collect(),
        }
    }

    /// The age at which an open last cell starts.
    pub(super) fn cutoff(&self) -> Option<f64> {
        let last = self.cells.last()?;
        last.end.is_infinite().then_some(last.start)
    }

    /// The stretches of adjoining cells that the data do, or do not, inform.
    pub(super) fn stretches(&self, informed: bool) -> impl Iterator<Item = &[Cell]> {
        let stretches = self.cells.chunk_by(|a, b| a.informed == b.informed);
        stretches.filter(move |cells| cells[0].informed == informed)
    }

    pub(super) fn draw_band(
        &self,
        frame: &Frame,
        canvas: &mut Canvas,
        ends: [Pick; 2],
        paint: Paint,
    ) {
        let [lower, upper] = ends.map(|pick| steps(&self.cells, frame, pick));
        canvas.line(lower.chain(upper.rev()), paint);
    }

    /// Draws the median: solid where the data inform it, and dotted elsewhere.
    pub(super) fn draw_median(&self, frame: &Frame, canvas: &mut Canvas, colour: &'static str) {
        for (informed, paint) in [
            (true, Paint::Line(colour, 1.8)),
            (false, Paint::Dotted(colour, 1.4)),
        ] {
            let mut shape = Shape::default();
            for cells in self.stretches(informed) {
                shape.line(steps(cells, frame, |log_ne| log_ne.median));
            }
            canvas.shape(&shape, paint);
        }
    }
}

/// Chooses one of the quantiles.
type Pick = fn(&Quantiles) -> f64;

pub(super) const BAND_95: [Pick; 2] = [|q| q.lower95, |q| q.upper95];
pub(super) const BAND_50: [Pick; 2] = [|q| q.lower50, |q| q.upper50];

fn steps(cells: &[Cell], frame: &Frame, pick: Pick) -> impl DoubleEndedIterator<Item = (f64, f64)> {
    cells.iter().flat_map(move |cell| {
        [cell.start, cell.end].map(|age| frame.point(age, pick(&cell.log_ne)))
    })
}
