//! Drawing in pixels, with the origin at the top left. All text and colour pass through here.

use svg::Node;
use svg::node::element::{self, SVG};

pub const INK: &str = "#222222";
pub const MUTED: &str = "#666666";
pub const FAINT: &str = "#ececec";
pub const FONT_SIZE: f64 = 12.0;

/// The colour of a series, after Okabe and Ito's palette for colour-blind readers.
pub fn colour(series: usize) -> &'static str {
    const PALETTE: [&str; 8] = [
        "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#555555",
    ];
    PALETTE[series % PALETTE.len()]
}

/// A generous estimate of a line's width, as the viewer chooses the font.
pub fn text_width(text: &str) -> f64 {
    let share = |letter: char| match letter {
        ' ' | ',' | '.' | '(' | ')' | '-' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.34,
        'A'..='Z' | 'm' | 'w' | '%' | '−' => 0.76,
        '\u{2e80}'.. => 1.0,
        _ => 0.58,
    };
    FONT_SIZE * text.chars().map(share).sum::<f64>()
}

/// The text, with its middle left out if it is wider than `width`. Names mostly differ at their ends.
pub fn shortened(text: &str, width: f64) -> String {
    let full = text_width(text);
    if full <= width {
        return text.to_owned();
    }
    let letters: Vec<char> = text.chars().collect();
    let half = (letters.len() as f64 * width / full - 2.0) as usize / 2;
    let kept = [&letters[..half], &['…'], &letters[letters.len() - half..]];
    kept.concat().into_iter().collect()
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }
}

/// How a shape is painted.
#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    /// Colour and opacity.
    Fill(&'static str, f64),
    /// Colour and width.
    Line(&'static str, f64),
    Dashed(&'static str, f64),
    Dotted(&'static str, f64),
    /// Colour, width and opacity, with round ends: for dots, and for lines that overlap.
    Soft(&'static str, f64, f64),
}

/// Where text lies relative to its point, which is on the baseline.
#[derive(Clone, Copy)]
pub enum Lettering {
    Start,
    Middle,
    End,
    /// Bold, starting at the point.
    Title,
    /// Centred, reading upwards.
    Upright,
}

/// The outline of one or more shapes.
#[derive(Default)]
pub struct Shape(String);

impl Shape {
    /// Adds a line through the points. Those that are not numbers are left out.
    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>) -> &mut Self {
        let mut command = 'M';
        for (x, y) in points {
            if !(x.is_nan() || y.is_nan()) {
                self.coordinate(command, x);
                self.coordinate(' ', y);
                command = 'L';
            }
        }
        self
    }

    pub fn rect(&mut self, area: Rect) -> &mut Self {
        let Rect {
            left,
            top,
            right,
            bottom,
        } = area;
        self.line([
            (left, top),
            (right, top),
            (right, bottom),
            (left, bottom),
            (left, top),
        ])
    }

    /// Adds a line so short that [`Paint::Soft`] makes a dot of it.
    pub fn dot(&mut self, x: f64, y: f64) -> &mut Self {
        self.line([(x, y), (x + 0.1, y)])
    }

    fn coordinate(&mut self, separator: char, pixels: f64) {
        // Renderers lose precision, or give up, on points very far outside the picture.
        let rounded = (pixels.clamp(-1e4, 1e6) * 10.0).round() / 10.0;
        let mut buffer = zmij::Buffer::new();
        self.0.push(separator);
        self.0
            .push_str(buffer.format_finite(rounded).trim_end_matches(".0"));
    }
}

pub struct Canvas(SVG);

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        let area = Rect {
            left: 0.0,
            top: 0.0,
            right: width,
            bottom: height,
        };
        let root = viewport(area)
            .set("role", "img")
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", FONT_SIZE)
            .set("stroke-linejoin", "round");
        let mut canvas = Self(root);
        canvas.rect(area, Paint::Fill("#ffffff", 1.0));
        canvas
    }

    /// Draws with everything outside `area` cut off.
    ///
    /// A nested viewport, unlike a clip path, needs no identifier, so figures can share a page.
    pub fn clipped(&mut self, area: Rect, draw: impl FnOnce(&mut Self)) {
        let origin = viewport(area)
            .set("x", area.left as f32)
            .set("y", area.top as f32);
        let mut inner = Self(origin);
        draw(&mut inner);
        self.0.append(inner.0);
    }

    pub fn shape(&mut self, shape: &Shape, paint: Paint) {
        if shape.0.is_empty() {
            return;
        }
        let path = element::Path::new().set("d", shape.0.as_str());
        let stroke = |path: element::Path, colour: &str, width: f64| {
            path.set("fill", "none")
                .set("stroke", colour)
                .set("stroke-width", width)
        };
        self.0.append(match paint {
            Paint::Fill(colour, opacity) => path.set("fill", colour).set("fill-opacity", opacity),
            Paint::Line(colour, width) => stroke(path, colour, width),
            Paint::Dashed(colour, width) => {
                stroke(path, colour, width).set("stroke-dasharray", "5 3")
            }
            Paint::Dotted(colour, width) => {
                stroke(path, colour, width).set("stroke-dasharray", "1.5 2")
            }
            Paint::Soft(colour, width, opacity) => stroke(path, colour, width)
                .set("stroke-opacity", opacity)
                .set("stroke-linecap", "round"),
        });
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, paint: Paint) {
        self.shape(Shape::default().line(points), paint);
    }

    pub fn rect(&mut self, area: Rect, paint: Paint) {
        self.shape(Shape::default().rect(area), paint);
    }

    pub fn text(&mut self, x: f64, y: f64, text: &str, lettering: Lettering) {
        if text.is_empty() {
            return;
        }
        // The `svg` crate escapes markup, but XML has no way to hold these characters.
        let text = text.replace(
            |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
            " ",
        );
        let (x, y) = (x.round(), y.round());
        let node = element::Text::new(text)
            .set("x", x)
            .set("y", y)
            .set("fill", INK);
        self.0.append(match lettering {
            Lettering::Start => node,
            Lettering::Middle => node.set("text-anchor", "middle"),
            Lettering::End => node.set("text-anchor", "end"),
            Lettering::Title => node.set("font-weight", "bold"),
            Lettering::Upright => node
                .set("text-anchor", "middle")
                .set("transform", format!("rotate(-90 {x} {y})")),
        });
    }

    pub fn finish(self) -> String {
        self.0.to_string()
    }
}

fn viewport(area: Rect) -> SVG {
    let [left, top, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|x| x as f32);
    SVG::new()
        .set("width", width)
        .set("height", height)
        .set("viewBox", (left, top, width, height))
}
