//! Axes: a range of values, its ticks, and the frame that maps two of them to pixels.

mod ticks;
mod time;

pub use time::TimeAxis;

use crate::canvas::{Canvas, FAINT, INK, Lettering, Paint, Rect, Shape, shortened, text_width};

/// A finite range that is not empty.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    /// The range of the finite values, widened if they are all but equal.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        // The bound leaves room to pad and subtract without overflow.
        let usable = values.into_iter().filter(|value| value.abs() < 1e300);
        let (low, high) = usable
            .map(|value| (value, value))
            .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
            .unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        if size < 1e-290 {
            Self {
                low: -1.0,
                high: 1.0,
            }
        } else if high - low < 1e-10 * size {
            Self {
                low: low - 0.05 * size,
                high: high + 0.05 * size,
            }
        } else {
            Self { low, high }
        }
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    pub fn padded(self) -> Self {
        let margin = 0.05 * self.span();
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    /// Widened to hold the bands, but by no more than `reach` or the width of a narrowish band.
    pub fn with_bands(self, bands: impl Iterator<Item = [f64; 2]> + Clone, reach: f64) -> Self {
        let mut widths: Vec<f64> = bands.clone().map(|[lower, upper]| upper - lower).collect();
        widths.sort_by(f64::total_cmp);
        let reach = widths
            .get(widths.len() / 4)
            .map_or(reach, |width| width.max(reach));
        let ends = bands
            .flatten()
            .map(|end| end.clamp(self.low - reach, self.high + reach));
        Self::of(ends.chain([self.low, self.high]))
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// A mark on an axis. One with an empty label is a minor tick.
pub struct Tick {
    pub value: f64,
    pub label: String,
}

pub struct Axis {
    pub title: String,
    /// The value at the left, or at the bottom.
    pub from: f64,
    pub to: f64,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// A linear axis whose labels fit across `length` pixels.
    pub fn horizontal(title: &str, extent: Extent, length: f64) -> Self {
        Self::new(title, extent, ticks::side_by_side(extent, length))
    }

    /// A linear axis whose labels fit up `length` pixels.
    pub fn vertical(title: &str, extent: Extent, length: f64) -> Self {
        Self::new(title, extent, ticks::stacked(extent, length))
    }

    /// A vertical axis for natural logarithms, labelled with the numbers themselves.
    pub fn logarithmic(title: &str, extent: Extent, length: f64) -> Self {
        Self::new(title, extent, ticks::logarithmic(extent, length))
    }

    pub fn new(title: &str, extent: Extent, ticks: Vec<Tick>) -> Self {
        Self {
            title: title.to_owned(),
            from: extent.low,
            to: extent.high,
            ticks,
        }
    }

    pub fn widest_label(&self) -> f64 {
        self.ticks
            .iter()
            .map(|tick| text_width(&tick.label))
            .fold(0.0, f64::max)
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.from) / (self.to - self.from)
    }
}

/// A plotting area with its axes.
pub struct Frame {
    pub area: Rect,
    /// Room between the area and the horizontal axis, for rugs and the like.
    pub footer: f64,
    pub horizontal: Axis,
    pub vertical: Axis,
}

impl Frame {
    pub fn x(&self, value: f64) -> f64 {
        self.area.left + self.horizontal.share(value) * self.area.width()
    }

    pub fn y(&self, value: f64) -> f64 {
        self.area.bottom - self.vertical.share(value) * self.area.height()
    }

    pub fn point(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x(x), self.y(y))
    }

    /// A line from the top of the area to its bottom.
    pub fn rule(&self, value: f64) -> [(f64, f64); 2] {
        [self.area.top, self.area.bottom].map(|y| (self.x(value), y))
    }

    pub fn draw_grid(&self, canvas: &mut Canvas) {
        let mut lines = Shape::default();
        for tick in self
            .vertical
            .ticks
            .iter()
            .filter(|tick| !tick.label.is_empty())
        {
            lines.line([self.area.left, self.area.right].map(|x| (x, self.y(tick.value))));
        }
        canvas.shape(&lines, Paint::Line(FAINT, 0.8));
    }

    /// Draws both axes, with titles and labels that stay inside `cell`.
    pub fn draw_axes(&self, canvas: &mut Canvas, cell: Rect) {
        let Rect {
            left,
            top,
            right,
            bottom,
        } = self.area;
        let base = bottom + self.footer;
        let length = |tick: &Tick| if tick.label.is_empty() { 2.5 } else { 5.0 };
        let mut lines = Shape::default();
        lines
            .line([(left, top), (left, bottom)])
            .line([(left, base), (right, base)]);
        for tick in &self.horizontal.ticks {
            let x = self.x(tick.value);
            lines.line([(x, base), (x, base + length(tick))]);
            let centre = x.min(cell.right - text_width(&tick.label) / 2.0);
            canvas.text(centre, base + 18.0, &tick.label, Lettering::Middle);
        }
        for tick in &self.vertical.ticks {
            let y = self.y(tick.value);
            lines.line([(left - length(tick), y), (left, y)]);
            canvas.text(left - 8.0, y + 4.0, &tick.label, Lettering::End);
        }
        canvas.shape(&lines, Paint::Line(INK, 0.8));

        let title = shortened(&self.horizontal.title, self.area.width() + 40.0);
        canvas.text((left + right) / 2.0, base + 35.0, &title, Lettering::Middle);
        let title = shortened(&self.vertical.title, self.area.height() + 40.0);
        canvas.text(
            left - self.vertical.widest_label() - 16.0,
            (top + bottom) / 2.0,
            &title,
            Lettering::Upright,
        );
    }
}
