use skyshoe_report::{Figure, Page, Table, TimeAxis};

use crate::support::{MARKUP, step};

#[test]
fn text_stays_text_in_every_block() {
    let table = Table::new([MARKUP]).row([MARKUP]);
    let figure = Figure::grid(1).panel(MARKUP, step(TimeAxis::ages().unit(MARKUP), 1.0));
    let html = Page::new(MARKUP)
        .heading(MARKUP)
        .paragraph(MARKUP)
        .warning(MARKUP)
        .list([MARKUP])
        .figure(&figure, MARKUP)
        .table(table.clone())
        .folded_table(MARKUP, table)
        .to_html();
    assert!(!html.contains("<script"));
    assert!(html.matches("alert(").count() >= 14);
}

#[test]
fn tables_align_numbers_right_and_words_left() {
    let table = Table::new(["model", "waic", "note"])
        .row(["GMRF-1", "-1,200.5", "best"])
        .row(["x", "3"]);
    let expected = "model       waic  note\nGMRF-1  -1,200.5  best\nx              3";
    assert_eq!(table.to_string(), expected);
}
