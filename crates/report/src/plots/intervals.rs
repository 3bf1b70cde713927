//! Estimates side by side, such as the mean error of each method in a study.

use super::Plot;
use crate::axis::{Axis, Extent, Frame, Tick};
use crate::canvas::{Canvas, MUTED, Paint, Shape, colour, shortened};

const ROW_HEIGHT: f64 = 22.0;
const WIDEST_LABEL: f64 = 150.0;

/// Labelled rows, each with a dot and an interval.
#[derive(Clone, Debug)]
pub struct IntervalPlot {
    quantity: String,
    rows: Vec<Row>,
    reference: Option<f64>,
}

#[derive(Clone, Debug)]
struct Row {
    label: String,
    estimate: f64,
    interval: [f64; 2],
}

impl IntervalPlot {
    /// An empty plot of the named quantity.
    pub fn new(quantity: impl Into<String>) -> Self {
        Self {
            quantity: quantity.into(),
            rows: Vec::new(),
            reference: None,
        }
    }

    /// Adds a row below the others. Values that are not numbers are not drawn.
    #[must_use]
    pub fn row(mut self, label: impl Into<String>, estimate: f64, lower: f64, upper: f64) -> Self {
        self.rows.push(Row {
            label: label.into(),
            estimate,
            interval: [lower, upper],
        });
        self
    }

    /// Marks a value to compare with, such as nominal coverage.
    #[must_use]
    pub fn reference(mut self, value: f64) -> Self {
        self.reference = Some(value);
        self
    }

    /// The rows with their places on the vertical axis.
    fn placed(&self) -> impl Iterator<Item = (f64, &Row)> {
        self.rows
            .iter()
            .enumerate()
            .map(|(index, row)| (-(index as f64), row))
    }
}

impl Plot for IntervalPlot {
    fn height(&self, _width: f64) -> f64 {
        ROW_HEIGHT * self.vertical_extent().span()
    }

    fn vertical_extent(&self) -> Extent {
        Extent::of([0.6, 0.4 - self.rows.len().max(1) as f64])
    }

    fn vertical_axis(&self, extent: Extent, _length: f64) -> Axis {
        let ticks = self.placed().map(|(value, row)| Tick {
            value,
            label: shortened(&row.label, WIDEST_LABEL),
        });
        Axis::new("", extent, ticks.collect())
    }

    fn horizontal_axis(&self, length: f64) -> Axis {
        let values = self
            .rows
            .iter()
            .flat_map(|row| [row.estimate, row.interval[0], row.interval[1]]);
        Axis::horizontal(
            &self.quantity,
            Extent::of(values.chain(self.reference)).padded(),
            length,
        )
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas) {
        canvas.clipped(frame.area, |canvas| {
            let reference = self
                .reference
                .into_iter()
                .flat_map(|value| frame.rule(value));
            canvas.line(reference, Paint::Dashed(MUTED, 1.0));
            for (series, (place, row)) in self.placed().enumerate() {
                let colour = colour(series);
                canvas.line(
                    row.interval.map(|end| frame.point(end, place)),
                    Paint::Line(colour, 1.8),
                );
                let (x, y) = frame.point(row.estimate, place);
                canvas.shape(Shape::default().dot(x, y), Paint::Soft(colour, 7.0, 1.0));
            }
        });
    }
}
