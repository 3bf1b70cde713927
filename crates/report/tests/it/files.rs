use std::assert_matches;
use std::fs;

use skyshoe_report::{Error, Figure, TimeAxis};

use crate::support::step;

#[test]
fn the_extension_chooses_the_format() {
    let directory = tempfile::tempdir().unwrap();
    let figure = Figure::single(step(TimeAxis::ages(), 1.0));
    let path = directory.path().join("figure.SVG");
    figure.save(&path).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), figure.to_svg());

    let refused = figure.save(directory.path().join("figure.jpg"));
    assert_matches!(refused, Err(Error::UnknownFormat(_)));
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[cfg(feature = "export")]
#[test]
fn exports_draw_text_with_the_bundled_font() {
    use skyshoe_report::Format;

    let titled = |title| Figure::grid(1).panel(title, step(TimeAxis::ages(), 1.0));
    let [a, b] = ["a", "b"].map(|title| titled(title).render(Format::Png).unwrap());
    assert!(a.starts_with(b"\x89PNG"));
    assert!(a != b, "the title is not drawn");

    let pdf = titled("a").render(Format::Pdf).unwrap();
    assert!(pdf.starts_with(b"%PDF"));
    assert!(String::from_utf8_lossy(&pdf).contains("DejaVuSansCondensed"));
}
