//! The kinds of plot. Each says what its axes are and draws inside them; `figure` does the rest.

mod curve;
mod intervals;
mod replicates;
mod series;
mod strips;
mod trace;
mod trajectory;

pub use curve::{Cell, Curve, Quantiles};
pub use intervals::IntervalPlot;
pub use replicates::ReplicatePlot;
pub use series::SeriesPlot;
pub use strips::Misfit;
pub use trace::TracePlot;
pub use trajectory::TrajectoryPlot;

use crate::axis::{Axis, Extent, Frame};
use crate::canvas::Canvas;
use crate::legend::Entry;

pub(crate) trait Plot {
    /// The height of the plotting area, in a panel of the given width.
    fn height(&self, width: f64) -> f64;

    /// The room wanted between the plotting area and the horizontal axis.
    fn footer(&self) -> f64 {
        0.0
    }

    fn vertical_extent(&self) -> Extent;

    fn vertical_axis(&self, extent: Extent, length: f64) -> Axis;

    fn horizontal_axis(&self, length: f64) -> Axis;

    fn legend(&self) -> Vec<Entry> {
        Vec::new()
    }

    /// A few words for the top right corner.
    fn note(&self) -> Option<String> {
        None
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas);
}

/// Any plot. Each converts with `into`, which [`Figure`](crate::Figure) calls for you.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Panel {
    /// Population size through time.
    Trajectory(TrajectoryPlot),
    /// A posterior predictive check.
    Replicates(ReplicatePlot),
    /// Another quantity through time.
    Series(SeriesPlot),
    /// The chains of one parameter.
    Trace(TracePlot),
    /// Estimates with intervals.
    Intervals(IntervalPlot),
}

impl Panel {
    pub(crate) fn plot(&self) -> &dyn Plot {
        match self {
            Self::Trajectory(plot) => plot,
            Self::Replicates(plot) => plot,
            Self::Series(plot) => plot,
            Self::Trace(plot) => plot,
            Self::Intervals(plot) => plot,
        }
    }
}

impl From<TrajectoryPlot> for Panel {
    fn from(plot: TrajectoryPlot) -> Self {
        Self::Trajectory(plot)
    }
}

impl From<ReplicatePlot> for Panel {
    fn from(plot: ReplicatePlot) -> Self {
        Self::Replicates(plot)
    }
}

impl From<SeriesPlot> for Panel {
    fn from(plot: SeriesPlot) -> Self {
        Self::Series(plot)
    }
}

impl From<TracePlot> for Panel {
    fn from(plot: TracePlot) -> Self {
        Self::Trace(plot)
    }
}

impl From<IntervalPlot> for Panel {
    fn from(plot: IntervalPlot) -> Self {
        Self::Intervals(plot)
    }
}
