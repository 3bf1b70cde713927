//! The narrow rows under a trajectory: rugs of events, and the verdict of a scan.

use crate::axis::Frame;
use crate::canvas::{Canvas, Paint, Rect, Shape};
use crate::legend::Entry;

/// The height of a row, with the gap above it.
pub(super) const ROW: f64 = 14.0;
const GAP: f64 = 3.0;

/// The area of the row at `index`, counting downwards.
pub(super) fn row(frame: &Frame, index: usize) -> Rect {
    let bottom = frame.area.bottom + ROW * (index + 1) as f64;
    Rect {
        top: bottom - ROW + GAP,
        bottom,
        ..frame.area
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rug {
    pub label: &'static str,
    pub colour: &'static str,
    pub ages: Vec<f64>,
}

impl Rug {
    pub fn legend(&self) -> Entry {
        Entry::new(self.label, Paint::Fill(self.colour, 1.0))
    }

    /// Draws a spike for each pixel that holds events, taller where it holds more.
    ///
    /// So the file does not grow with the tree, and a dense rug still shows where events crowd.
    pub fn draw(&self, frame: &Frame, canvas: &mut Canvas, row: Rect) {
        let mut counts = vec![0u32; row.width() as usize + 1];
        for &age in &self.ages {
            let column = (frame.x(age) - row.left).round();
            if (0.0..counts.len() as f64).contains(&column) {
                counts[column as usize] += 1;
            }
        }
        let most = f64::from(counts.iter().copied().max().unwrap_or(1));
        let mut spikes = Shape::default();
        for (column, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let x = row.left + column as f64;
            let height = row.height() * (0.25 + 0.75 * (f64::from(count) / most).sqrt());
            spikes.line([(x, row.bottom), (x, row.bottom - height)]);
        }
        canvas.shape(&spikes, Paint::Line(self.colour, 1.0));
    }
}

/// A period in which a scan found that the model does not fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misfit {
    /// The age of the younger end.
    pub start: f64,
    /// The age of the older end.
    pub end: f64,
    /// True if there are more coalescences than the fit expects, so that its Ne is too high.
    pub excess: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Scan {
    pub p_value: f64,
    pub misfits: Vec<Misfit>,
}

const CLEAR: Paint = Paint::Fill("#cfe8dc", 1.0);

impl Misfit {
    fn style(&self) -> (&'static str, Paint) {
        if self.excess {
            ("scan: Ne too high", Paint::Fill("#c1272d", 1.0))
        } else {
            ("scan: Ne too low", Paint::Fill("#5d3a9b", 1.0))
        }
    }
}

impl Scan {
    pub fn legend(&self) -> impl Iterator<Item = Entry> {
        let styles = self.misfits.iter().map(Misfit::style);
        let styles = [("scan: nothing found", CLEAR)].into_iter().chain(styles);
        styles.map(|(label, paint)| Entry::new(label, paint))
    }

    pub fn draw(&self, frame: &Frame, canvas: &mut Canvas, row: Rect) {
        canvas.rect(row, CLEAR);
        canvas.clipped(row, |canvas| {
            for misfit in &self.misfits {
                // Even the shortest window must be seen.
                let (left, right) = (frame.x(misfit.end) - 0.75, frame.x(misfit.start) + 0.75);
                canvas.rect(Rect { left, right, ..row }, misfit.style().1);
            }
        });
    }
}
