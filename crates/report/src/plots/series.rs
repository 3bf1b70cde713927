//! Any quantity through time, such as a growth rate.

use super::Plot;
use crate::axis::{Axis, Extent, Frame, TimeAxis};
use crate::canvas::{Canvas, MUTED, Paint, colour};

/// A line with a band, on a linear scale, with time running left to right.
#[derive(Clone, Debug)]
pub struct SeriesPlot {
    quantity: String,
    time: TimeAxis,
    points: Vec<Point>,
    reference: Option<f64>,
    range: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Point {
    age: f64,
    estimate: f64,
    interval: [f64; 2],
}

impl SeriesPlot {
    /// An empty plot of the named quantity.
    pub fn new(quantity: impl Into<String>, time: TimeAxis) -> Self {
        Self {
            quantity: quantity.into(),
            time,
            points: Vec::new(),
            reference: None,
            range: None,
        }
    }

    /// Adds the next older point. For a line without a band, repeat the estimate.
    #[must_use]
    pub fn point(mut self, age: f64, estimate: f64, lower: f64, upper: f64) -> Self {
        self.points.push(Point {
            age,
            estimate,
            interval: [lower, upper],
        });
        self
    }

    /// Marks a value to compare with, such as no growth.
    #[must_use]
    pub fn reference(mut self, value: f64) -> Self {
        self.reference = Some(value);
        self
    }

    /// Fixes the vertical axis, as for a probability.
    #[must_use]
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some([low, high]);
        self
    }
}

impl Plot for SeriesPlot {
    fn height(&self, _width: f64) -> f64 {
        125.0
    }

    fn vertical_extent(&self) -> Extent {
        let estimates = self.points.iter().map(|point| point.estimate);
        let core = Extent::of(estimates.chain(self.reference));
        let bands = self.points.iter().map(|point| point.interval);
        self.range
            .map_or_else(|| core.with_bands(bands, core.span()), Extent::of)
            .padded()
    }

    fn vertical_axis(&self, extent: Extent, length: f64) -> Axis {
        Axis::vertical(&self.quantity, extent, length)
    }

    fn horizontal_axis(&self, length: f64) -> Axis {
        let ages = self.points.iter().map(|point| point.age);
        self.time.axis(Extent::of(ages.chain([0.0])), length)
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas) {
        let line = |pick: fn(&Point) -> f64| {
            self.points
                .iter()
                .map(move |point| frame.point(point.age, pick(point)))
        };
        canvas.clipped(frame.area, |canvas| {
            let band = line(|point| point.interval[0]).chain(line(|point| point.interval[1]).rev());
            canvas.line(band, Paint::Fill(colour(0), 0.18));
            if let Some(value) = self.reference {
                let ends = [frame.area.left, frame.area.right];
                canvas.line(ends.map(|x| (x, frame.y(value))), Paint::Dashed(MUTED, 1.0));
            }
            canvas.line(line(|point| point.estimate), Paint::Line(colour(0), 1.8));
        });
    }
}
