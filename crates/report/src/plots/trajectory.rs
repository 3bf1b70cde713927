//! Population size through time.

use std::f64::consts::LN_10;

use super::Plot;
use super::curve::{BAND_50, BAND_95, Cell, Curve};
use super::strips::{self, Misfit, Rug, Scan};
use crate::axis::{Axis, Extent, Frame, TimeAxis};
use crate::canvas::{Canvas, INK, MUTED, Paint, Rect, colour};
use crate::legend::Entry;
use crate::numbers::probability;

const TRUTH: Paint = Paint::Dashed(INK, 1.3);
const CUTOFF: Paint = Paint::Dotted(MUTED, 1.0);
const NO_DATA: Paint = Paint::Fill("#000000", 0.08);
const OUTER_OPACITY: f64 = 0.18;
const INNER_OPACITY: f64 = 0.28;

/// One or more estimates of Ne on a logarithmic axis, with time running left to right.
///
/// A single curve has 50% and 95% bands, and is shaded where the data say nothing. Several curves
/// have a 95% band each.
#[derive(Clone, Debug)]
pub struct TrajectoryPlot {
    time: TimeAxis,
    curves: Vec<Curve>,
    truth: Vec<(f64, f64)>,
    rugs: Vec<Rug>,
    scan: Option<Scan>,
    oldest: Option<f64>,
    warning: Option<String>,
}

impl TrajectoryPlot {
    /// An empty plot.
    pub fn new(time: TimeAxis) -> Self {
        Self {
            time,
            curves: Vec::new(),
            truth: Vec::new(),
            rugs: Vec::new(),
            scan: None,
            oldest: None,
            warning: None,
        }
    }

    /// Adds an estimate.
    #[must_use]
    pub fn curve(mut self, curve: Curve) -> Self {
        self.curves.push(curve);
        self
    }

    /// Draws the true curve, dashed, through points of age and Ne (not its logarithm).
    #[must_use]
    pub fn truth(mut self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.truth = points.into_iter().map(|(age, ne)| (age, ne.ln())).collect();
        self
    }

    /// Marks the ages of samples and coalescences under the curves.
    #[must_use]
    pub fn rugs(mut self, samples: &[f64], coalescences: &[f64]) -> Self {
        let rug = |label, colour, ages: &[f64]| Rug {
            label,
            colour,
            ages: ages.to_vec(),
        };
        self.rugs = vec![
            rug("coalescences", "#444444", coalescences),
            rug("samples", "#b8860b", samples),
        ];
        self
    }

    /// Adds a strip with the periods that a scan flagged, if any, and the scan's overall p-value.
    #[must_use]
    pub fn scan(mut self, p_value: f64, misfits: impl IntoIterator<Item = Misfit>) -> Self {
        self.scan = Some(Scan {
            p_value,
            misfits: misfits.into_iter().collect(),
        });
        self
    }

    /// Ends the time axis at this age, and not where the curves end.
    #[must_use]
    pub fn until(mut self, age: f64) -> Self {
        self.oldest = Some(age);
        self
    }

    /// Puts a few words above the plot, in place of the scan's p-value, so that they travel with it.
    #[must_use]
    pub fn warning(mut self, text: impl Into<String>) -> Self {
        self.warning = Some(text.into());
        self
    }

    fn cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.curves.iter().flat_map(|curve| &curve.cells)
    }

    fn ages(&self) -> Extent {
        let boundaries = self.cells().flat_map(|cell| [cell.start, cell.end]);
        let grid = if self.curves.is_empty() {
            Extent::of(self.truth.iter().map(|point| point.0))
        } else {
            Extent::of(boundaries)
        };
        // An open cell is shown as far as the root, unless that would crowd out the other cells.
        let open = self.curves.iter().filter_map(Curve::cutoff).map(|cutoff| {
            let events = self.rugs.iter().flat_map(|rug| &rug.ages);
            let root = events.fold(cutoff, |oldest, &age| age.max(oldest));
            root.max(cutoff + 0.04 * grid.span())
                .min(cutoff + 0.2 * grid.span())
        });
        Extent::of([
            grid.low,
            self.oldest
                .unwrap_or_else(|| open.fold(grid.high, f64::max)),
        ])
    }

    fn only_curve(&self) -> Option<&Curve> {
        self.curves.first().filter(|_| self.curves.len() == 1)
    }
}

impl Plot for TrajectoryPlot {
    fn height(&self, width: f64) -> f64 {
        (0.46 * width).max(200f64.min(0.62 * width))
    }

    fn footer(&self) -> f64 {
        match self.rugs.len() + usize::from(self.scan.is_some()) {
            0 => 0.0,
            rows => rows as f64 * strips::ROW + 3.0,
        }
    }

    /// The medians and the truth, and as much of the bands as leaves those legible.
    ///
    /// Far from any coalescence a band can span hundreds of powers of ten. It then leaves the frame.
    fn vertical_extent(&self) -> Extent {
        let ages = self.ages();
        let shown = || self.cells().filter(|cell| cell.start < ages.high);
        let informed = shown()
            .filter(|cell| cell.informed)
            .map(|cell| cell.log_ne.median);
        let truth = self
            .truth
            .iter()
            .filter(|point| ages.contains(point.0))
            .map(|point| point.1);
        let core = Extent::of(informed.chain(truth));
        let bands = shown().map(|cell| BAND_95.map(|end| end(&cell.log_ne)));
        let extent = core.with_bands(bands, LN_10.max(0.4 * core.span()));
        // Less than a power of ten would make noise look like change.
        let slack = (LN_10 - extent.span()).max(0.0) / 2.0;
        Extent::of([extent.low - slack, extent.high + slack]).padded()
    }

    fn vertical_axis(&self, extent: Extent, length: f64) -> Axis {
        let quantity = if length > 280.0 {
            "Effective size × generation time"
        } else {
            "Ne"
        };
        Axis::logarithmic(
            &format!("{quantity} ({})", self.time.unit_name()),
            extent,
            length,
        )
    }

    fn horizontal_axis(&self, length: f64) -> Axis {
        self.time.axis(self.ages(), length)
    }

    fn legend(&self) -> Vec<Entry> {
        let median = |series| Paint::Line(colour(series), 1.8);
        let mut entries = Vec::new();
        if let Some(curve) = self.only_curve() {
            let overlap = 1.0 - (1.0 - OUTER_OPACITY) * (1.0 - INNER_OPACITY);
            entries.push(Entry::new("median", median(0)));
            entries.push(Entry::new("50%", Paint::Fill(colour(0), overlap)));
            entries.push(Entry::new("95%", Paint::Fill(colour(0), OUTER_OPACITY)));
            let oldest = self.ages().high;
            if curve.stretches(false).any(|cells| cells[0].start < oldest) {
                entries.push(Entry::new("no data", NO_DATA));
            }
            if curve.cutoff().is_some_and(|cutoff| cutoff < oldest) {
                entries.push(Entry::new("cutoff", CUTOFF));
            }
        } else {
            let labels = self.curves.iter().map(|curve| &curve.label).enumerate();
            entries.extend(labels.map(|(series, label)| Entry::new(label, median(series))));
        }
        if !self.truth.is_empty() {
            entries.push(Entry::new("truth", TRUTH));
        }
        entries.extend(self.rugs.iter().map(Rug::legend));
        entries.extend(self.scan.iter().flat_map(Scan::legend));
        entries
    }

    fn note(&self) -> Option<String> {
        let scan = |scan: &Scan| format!("scan {}", probability(scan.p_value));
        self.warning.clone().or(self.scan.as_ref().map(scan))
    }

    fn draw(&self, frame: &Frame, canvas: &mut Canvas) {
        canvas.clipped(frame.area, |canvas| {
            for (series, curve) in self.curves.iter().enumerate() {
                curve.draw_band(
                    frame,
                    canvas,
                    BAND_95,
                    Paint::Fill(colour(series), OUTER_OPACITY),
                );
            }
            if let Some(curve) = self.only_curve() {
                curve.draw_band(
                    frame,
                    canvas,
                    BAND_50,
                    Paint::Fill(colour(0), INNER_OPACITY),
                );
                for cells in curve.stretches(false) {
                    let (left, right) =
                        (frame.x(cells[cells.len() - 1].end), frame.x(cells[0].start));
                    canvas.rect(
                        Rect {
                            left,
                            right,
                            ..frame.area
                        },
                        NO_DATA,
                    );
                }
                canvas.line(
                    curve.cutoff().into_iter().flat_map(|age| frame.rule(age)),
                    CUTOFF,
                );
            }
            for (series, curve) in self.curves.iter().enumerate() {
                curve.draw_median(frame, canvas, colour(series));
            }
            canvas.line(
                self.truth
                    .iter()
                    .map(|&(age, log_ne)| frame.point(age, log_ne)),
                TRUTH,
            );
        });
        for (index, rug) in self.rugs.iter().enumerate() {
            rug.draw(frame, canvas, strips::row(frame, index));
        }
        if let Some(scan) = &self.scan {
            scan.draw(frame, canvas, strips::row(frame, self.rugs.len()));
        }
    }
}
