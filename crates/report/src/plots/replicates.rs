//! A posterior predictive check.

use super::Plot;
use crate::axis::{Axis, Extent, Frame};
use crate::canvas::{Canvas, INK, Paint, Rect, Shape, colour};
use crate::numbers::probability;

const BINS: usize = 24;
/// More points than this only blacken the panel and swell the file.
const MOST_POINTS: usize = 1000;
const EQUALITY: Paint = Paint::Line(INK, 1.0);

/// Replicated against observed values of a discrepancy, with its p-value.
///
/// Where the observed value is the same in every draw, this is a histogram of the replicates with
/// a line at that value. Replicates that count towards the p-value are blue, and the rest orange.
#[derive(Clone, Debug)]
pub struct ReplicatePlot {
    statistic: String,
    pairs: Vec<(f64, f64)>,
    p_value: f64,
}

impl ReplicatePlot {
    /// A plot of one observed and one replicated value per posterior draw.
    pub fn new(
        statistic: impl Into<String>,
        observed: &[f64],
        replicated: &[f64],
        p_value: f64,
    ) -> Self {
        let pairs = observed.iter().copied().zip(replicated.iter().copied());
        let pairs = pairs
            .filter(|(a, b)| a.is_finite() && b.is_finite())
            .collect();
        Self {
            statistic: statistic.into(),
            pairs,
            p_value,
        }
    }

    fn fixed_observation(&self) -> Option<f64> {
        let (first, _) = *self.pairs.first()?;
        self.pairs
            .iter()
            .all(|pair| pair.0 == first)
            .then_some(first)
    }

    /// The range of all values but for far outliers, which heavy-tailed replicates often have.
    fn values(&self) -> Extent {
        let bulk = |side: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<f64> = self.pairs.iter().map(side).collect();
            values.sort_unstable_by(f64::total_cmp);
            let tail = values.len() / 50;
            values.truncate(values.len() - tail);
            values.split_off(tail)
        };
        let bulk = Extent::of([bulk(|pair| pair.0), bulk(|pair| pair.1)].concat());
        let near = |value: &f64| (bulk.low - bulk.span()..=bulk.high + bulk.span()).contains(value);
        Extent::of(self.pairs.iter().flat_map(|&(a, b)| [a, b]).filter(near)).padded()
    }

    /// Per bin, how many replicates are at least the observed value, and how many are less.
    fn histogram(&self) -> [[f64; 2]; BINS] {
        let values = self.values();
        let mut bins = [[0.0; 2]; BINS];
        for &(observed, replicated) in &self.pairs {
            let bin = ((replicated - values.low) / values.span() * BINS as f64) as usize;
            if values.contains(replicated) {
                bins[bin.min(BINS - 1)][usize::from(replicated < observed)] += 1.0;
            }
        }
        bins
    }

    fn draw_histogram(&self, frame: &Frame, canvas: &mut Canvas, observed: f64) {
        let width = frame.area.width() / BINS as f64;
        let mut bars = [Shape::default(), Shape::default()];
        for (bin, [above, below]) in self.histogram().into_iter().enumerate() {
            let left = frame.area.left + width * bin as f64;
            for (side, from, to) in [(0, 0.0, above), (1, above, above + below)] {
                if to > from {
                    let (top, bottom) = (frame.y(to), frame.y(from));
                    bars[side].rect(Rect {
                        left,
                        top,
                        right: left + width - 0.6,
                        bottom,
                    });
                }
            }
        }
        for (side, bars) in bars.iter().enumerate() {
            canvas.shape(bars, Paint::Fill(colour(side), 0.65));
        }
        canvas.line(frame.rule(observed), Paint::Line(INK, 1.6));
    }

    fn draw_scatter(&self, frame: &Frame, canvas: &mut Canvas) {
        let mut dots = [Shape::default(), Shape::default()];
        let stride = self.pairs.len().div_ceil(MOST_POINTS).max(1);
        for &(observed, replicated) in self.pairs.iter().step_by(stride) {
            dots[usize::from(replicated < observed)].dot(frame.x(observed), frame.y(replicated));
        }
        for (side, dots) in dots.iter().enumerate() {
            canvas.shape(dots, Paint::Soft(colour(side), 2.6, 0.6));
        }
        let Extent { low, high } = self.values();
        canvas.line([frame.point(low, low), frame.point(high, high)], EQUALITY);
    }
}

impl Plot for ReplicatePlot {
    fn height(&self, width: f64) -> f64 {
        0.62 * width
    }

    fn vertical_extent(&self) -> Extent {
        match self.fixed_observation() {
            Some(_) => {
                let heights = self
                    .histogram()
                    .map(|[above, below]| 1.05 * (above + below));
                Extent::of(heights.into_iter().chain([0.0]))
            }
            None => self.values(),
        }
    }

    fn vertical_axis(&self, extent: Extent, length: f64) -> Axis {
        let title = self
            .fixed_observation()
            .map_or("Replicated", |_| "Replicates");
        Axis::vertical(title, extent, length)
    }

    fn horizontal_axis(&self, length: f64) -> Axis {
        let title = match self.fixed_observation() {
            Some(_) => format!("{} (line: observed)", self.statistic),
            None => format!("Observed {}", self.statistic),
        };
        Axis::horizontal(&title, self.values(), length)
    }

    fn note(&self) -> Option<String> {
        (!self.p_value.is_nan()).then(|| probability(self.p_value))
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas) {
        canvas.clipped(frame.area, |canvas| match self.fixed_observation() {
            Some(observed) => self.draw_histogram(frame, canvas, observed),
            None => self.draw_scatter(frame, canvas),
        });
    }
}
