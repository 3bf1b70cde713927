//! The key above a figure.

use crate::canvas::{Canvas, Lettering, Paint, Rect, shortened, text_width};

const LINE_HEIGHT: f64 = 18.0;
const SWATCH: f64 = 18.0;
const GAP: f64 = 14.0;

#[derive(PartialEq)]
pub struct Entry {
    label: String,
    paint: Paint,
}

impl Entry {
    pub fn new(label: impl Into<String>, paint: Paint) -> Self {
        Self {
            label: label.into(),
            paint,
        }
    }
}

/// Entries set in lines, each with its offset from the left edge and its line number.
pub struct Legend(Vec<(Entry, f64, f64)>);

impl Legend {
    /// Sets the distinct entries in lines no wider than `width`.
    pub fn new(entries: impl IntoIterator<Item = Entry>, width: f64) -> Self {
        let mut placed: Vec<(Entry, f64, f64)> = Vec::new();
        let (mut x, mut line) = (0.0, 0.0);
        for mut entry in entries {
            entry.label = shortened(&entry.label, width - SWATCH - GAP);
            if placed.iter().any(|(other, ..)| *other == entry) {
                continue;
            }
            let needed = SWATCH + 5.0 + text_width(&entry.label);
            if x > 0.0 && x + needed > width {
                (x, line) = (0.0, line + 1.0);
            }
            placed.push((entry, x, line));
            x += needed + GAP;
        }
        Self(placed)
    }

    pub fn height(&self) -> f64 {
        self.0
            .last()
            .map_or(0.0, |(.., line)| (line + 1.0) * LINE_HEIGHT + 4.0)
    }

    pub fn draw(&self, canvas: &mut Canvas, margin: f64) {
        for (Entry { label, paint }, x, line) in &self.0 {
            let (left, y) = (margin + x, 14.0 + line * LINE_HEIGHT);
            let right = left + SWATCH;
            match paint {
                Paint::Fill(..) => canvas.rect(
                    Rect {
                        left,
                        top: y - 5.0,
                        right,
                        bottom: y + 5.0,
                    },
                    *paint,
                ),
                _ => canvas.line([(left, y), (right, y)], *paint),
            }
            canvas.text(right + 5.0, y + 4.0, label, Lettering::Start);
        }
    }
}
