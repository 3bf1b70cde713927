//! SVG to PNG and PDF. Only bundled fonts are used, so every machine gives the same picture.

use std::fmt::Display;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};
use svg2pdf::{ConversionOptions, PageOptions};

use crate::Error;

/// SVG pixels per inch.
const SCREEN_DPI: f32 = 96.0;
const PNG_SCALE: f32 = 3.0;
/// Huge grids of panels are drawn at a lower scale, to bound memory.
const MOST_PIXELS: f32 = 50e6;

/// The bundled fonts, in the database of a renderer's own `usvg`. The two use different versions of it.
macro_rules! fonts {
    ($renderer:ident) => {{
        let mut fonts = $renderer::usvg::fontdb::Database::new();
        // The condensed cut is about as wide as the Helvetica that the SVG asks of browsers.
        fonts.load_font_data(dejavu::sans_condensed::regular().to_vec());
        fonts.load_font_data(dejavu::sans_condensed::bold().to_vec());
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    }};
}

pub fn png(svg: &str) -> Result<Vec<u8>, Error> {
    let resolvers = Resolvers {
        font: &FontdbResolver::new(|| fonts!(resvg)),
        ..Resolvers::default()
    };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(failure)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = PNG_SCALE.min((MOST_PIXELS / (width * height)).sqrt());
    let mut pixmap = Pixmap::new((width * scale) as u32, (height * scale) as u32)
        .ok_or_else(|| failure("it has no area"))?;
    let transform = Transform::from_scale(scale, scale);
    resvg::render(&tree, transform, &mut pixmap.as_mut());
    pixmap.encode_png().map_err(failure)
}

pub fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    let options = svg2pdf::usvg::Options {
        fontdb: fonts!(svg2pdf).into(),
        ..Default::default()
    };
    let tree = svg2pdf::usvg::Tree::from_str(svg, &options).map_err(failure)?;
    let page = PageOptions { dpi: SCREEN_DPI };
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), page).map_err(failure)
}

fn failure(cause: impl Display) -> Error {
    Error::Render(cause.to_string())
}
