//! The path of each chain through one parameter.

use super::Plot;
use crate::axis::{Axis, Extent, Frame};
use crate::canvas::{Canvas, Paint, colour};
use crate::legend::Entry;

/// Longer chains are thinned evenly to about a point per pixel.
const MOST_POINTS: usize = 250;

/// The draws of one parameter in order, with a line per chain.
#[derive(Clone, Debug)]
pub struct TracePlot {
    parameter: String,
    chains: Vec<Vec<(f64, f64)>>,
}

impl TracePlot {
    /// A plot of the given chains.
    pub fn new<Chain>(parameter: impl Into<String>, chains: impl IntoIterator<Item = Chain>) -> Self
    where
        Chain: IntoIterator<Item = f64, IntoIter: ExactSizeIterator>,
    {
        let thin = |chain: Chain| {
            let draws = chain.into_iter();
            let stride = draws.len().div_ceil(MOST_POINTS).max(1);
            let offset = draws.len().saturating_sub(1) % stride;
            let numbered = draws
                .enumerate()
                .map(|(index, value)| (index as f64 + 1.0, value));
            // Counting back from the end keeps the last draw, so that the axis shows how many there are.
            numbered.skip(offset).step_by(stride).collect()
        };
        Self {
            parameter: parameter.into(),
            chains: chains.into_iter().map(thin).collect(),
        }
    }
}

impl Plot for TracePlot {
    fn height(&self, _width: f64) -> f64 {
        120.0
    }

    fn vertical_extent(&self) -> Extent {
        Extent::of(self.chains.iter().flatten().map(|point| point.1)).padded()
    }

    fn vertical_axis(&self, extent: Extent, length: f64) -> Axis {
        Axis::vertical(&self.parameter, extent, length)
    }

    fn horizontal_axis(&self, length: f64) -> Axis {
        let draws = self.chains.iter().flatten().map(|point| point.0);
        Axis::horizontal("Draw", Extent::of(draws.chain([0.0])), length)
    }

    fn legend(&self) -> Vec<Entry> {
        let entry = |chain| {
            Entry::new(
                format!("chain {}", chain + 1),
                Paint::Line(colour(chain), 1.5),
            )
        };
        (0..self.chains.len().min(8)).map(entry).collect()
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas) {
        canvas.clipped(frame.area, |canvas| {
            for (chain, points) in self.chains.iter().enumerate() {
                let points = points.iter().map(|&(draw, value)| frame.point(draw, value));
                canvas.line(points, Paint::Soft(colour(chain), 0.7, 0.7));
            }
        });
    }
}
