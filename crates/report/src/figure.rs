//! Lays panels out in a grid under one legend.

use crate::Panel;
use crate::axis::{Axis, Extent, Frame};
use crate::canvas::{Canvas, Lettering, Rect, shortened, text_width};
use crate::legend::Legend;

/// At 96 pixels per inch, the 180 mm across a journal's page.
const PAGE_WIDTH: f64 = 680.0;
const PHONE_WIDTH: f64 = 350.0;
const NARROWEST_PANEL: f64 = 250.0;
const RIGHT_MARGIN: f64 = 14.0;
const BOTTOM_MARGIN: f64 = 46.0;
const HEADER_LINE: f64 = 16.0;
/// How much wider a title is for being bold.
const BOLD: f64 = 1.1;

/// One plot, or a grid of them.
#[derive(Clone, Debug)]
pub struct Figure {
    columns: usize,
    panels: Vec<(String, Panel)>,
    shared_rows: bool,
}

/// A panel whose vertical axis is settled.
struct Measured<'a> {
    title: &'a str,
    panel: &'a Panel,
    height: f64,
    vertical: Axis,
}

impl Figure {
    /// A figure of one plot, as wide as a journal's page.
    pub fn single(plot: impl Into<Panel>) -> Self {
        Self::grid(1).panel("", plot)
    }

    /// An empty grid, to be filled row by row.
    pub fn grid(columns: usize) -> Self {
        Self {
            columns: columns.max(1),
            panels: Vec::new(),
            shared_rows: false,
        }
    }

    /// Adds a plot in the next place. The title may be empty.
    #[must_use]
    pub fn panel(mut self, title: impl Into<String>, plot: impl Into<Panel>) -> Self {
        self.panels.push((title.into(), plot.into()));
        self
    }

    /// Gives the trajectories in each row one vertical scale, so that they can be compared.
    #[must_use]
    pub fn share_rows(mut self) -> Self {
        self.shared_rows = true;
        self
    }

    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        let columns = self.columns.min(self.panels.len()).max(1);
        let mut layout = self.measure((PAGE_WIDTH / columns as f64).max(NARROWEST_PANEL));
        // Long labels widen the panels, so as not to squeeze the plots.
        layout.width = layout
            .width
            .max(layout.margin + 0.75 * NARROWEST_PANEL)
            .round();
        layout.draw(columns)
    }

    /// The figure in a single narrow column, whose text stays legible on a phone.
    pub(crate) fn to_narrow_svg(&self) -> String {
        self.measure(PHONE_WIDTH).draw(1)
    }

    fn measure(&self, width: f64) -> Layout<'_> {
        let mut panels = Vec::new();
        for row in self.panels.chunks(self.columns) {
            for (title, panel) in row {
                let plot = panel.plot();
                let height = plot.height(width).round();
                let vertical = plot.vertical_axis(self.extent(panel, row), height);
                panels.push(Measured {
                    title,
                    panel,
                    height,
                    vertical,
                });
            }
        }
        let margins = panels.iter().map(|Measured { vertical, .. }| {
            vertical.widest_label()
                + if vertical.title.is_empty() {
                    14.0
                } else {
                    32.0
                }
        });
        Layout {
            margin: margins.fold(0.0, f64::max).round(),
            width,
            panels,
        }
    }

    fn extent(&self, panel: &Panel, row: &[(String, Panel)]) -> Extent {
        let shares = |other: &&Panel| {
            self.shared_rows
                && matches!((panel, other), (Panel::Trajectory(_), Panel::Trajectory(_)))
        };
        let peers = row.iter().map(|(_, other)| other).filter(shares);
        let extents = peers.map(|other| other.plot().vertical_extent());
        extents.fold(panel.plot().vertical_extent(), Extent::union)
    }
}

/// Panels of one width, with one left margin so that their axes line up.
struct Layout<'a> {
    panels: Vec<Measured<'a>>,
    width: f64,
    margin: f64,
}

impl Layout<'_> {
    fn draw(self, columns: usize) -> String {
        let Self {
            panels,
            width,
            margin,
        } = self;
        let total_width = width * columns as f64;
        let entries = panels
            .iter()
            .flat_map(|measured| measured.panel.plot().legend());
        let legend = Legend::new(entries, total_width - margin - RIGHT_MARGIN);

        let lines = panels
            .iter()
            .map(|measured| measured.header_lines(width - margin - RIGHT_MARGIN));
        let header = 10.0 + HEADER_LINE * lines.fold(0.0, f64::max);
        let mut edges = vec![legend.height()];
        for row in panels.chunks(columns) {
            let heights = row
                .iter()
                .map(|measured| measured.height + measured.panel.plot().footer());
            edges.push(
                edges[edges.len() - 1] + header + heights.fold(0.0, f64::max) + BOTTOM_MARGIN,
            );
        }

        let mut canvas = Canvas::new(total_width, edges[edges.len() - 1].max(1.0));
        legend.draw(&mut canvas, margin);
        for (index, measured) in panels.into_iter().enumerate() {
            let (row, left) = (index / columns, (index % columns) as f64 * width);
            let cell = Rect {
                left,
                top: edges[row],
                right: left + width,
                bottom: edges[row + 1],
            };
            let top = cell.top + header;
            let area = Rect {
                left: left + margin,
                top,
                right: cell.right - RIGHT_MARGIN,
                bottom: top + measured.height,
            };
            measured.draw(&mut canvas, cell, area);
        }
        canvas.finish()
    }
}

impl Measured<'_> {
    /// How many lines the title and the note need, above a plot of this width.
    fn header_lines(&self, width: f64) -> f64 {
        match (self.title, self.panel.plot().note()) {
            ("", None) => 0.0,
            (title, Some(note)) if BOLD * text_width(title) + 6.0 + text_width(&note) > width => {
                2.0
            }
            _ => 1.0,
        }
    }

    fn draw(self, canvas: &mut Canvas, cell: Rect, area: Rect) {
        let plot = self.panel.plot();
        let baseline = area.top - 8.0 - HEADER_LINE * (self.header_lines(area.width()) - 1.0);
        let frame = Frame {
            area,
            footer: plot.footer(),
            horizontal: plot.horizontal_axis(area.width()),
            vertical: self.vertical,
        };
        frame.draw_grid(canvas);
        plot.draw(&frame, canvas);
        frame.draw_axes(canvas, cell);

        canvas.text(
            area.right,
            area.top - 8.0,
            &plot.note().unwrap_or_default(),
            Lettering::End,
        );
        // A long title may start over the axis labels.
        let title = shortened(self.title, (cell.width() - 8.0) / BOLD);
        let start = area.left.min(cell.right - 4.0 - BOLD * text_width(&title));
        canvas.text(start, baseline, &title, Lettering::Title);
    }
}
