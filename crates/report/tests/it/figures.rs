use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skyshoe_report::{
    Cell, Curve, Figure, IntervalPlot, Misfit, ReplicatePlot, SeriesPlot, TimeAxis, TracePlot,
    TrajectoryPlot,
};

use crate::support::{Drawn, MARKUP, cell, step};

/// A tick label's baseline is this far below its tick.
const BASELINE: f64 = 4.0;

#[track_caller]
fn assert_same_pixel(a: f64, b: f64) {
    assert!((a - b).abs() <= 1.0, "{a} is not {b}");
}

#[test]
fn the_median_lies_at_its_ticks_with_the_present_on_the_right() {
    let drawn = Drawn::new(&Figure::single(step(TimeAxis::ages(), 80.0)));
    let median = drawn.medians()[0];
    assert_same_pixel(median[0].0, drawn.place("0").0);
    assert_same_pixel(median[1].0, drawn.place("40").0);
    assert_same_pixel(median[0].1 + BASELINE, drawn.place("100").1);
    assert_same_pixel(median[3].1 + BASELINE, drawn.place("1").1);
    assert!(median[0].0 > median[3].0);
    assert!(drawn.has("Time before last sample (tree units)"));
}

#[test]
fn the_step_falls_on_its_date_at_every_scale() {
    let cases = [
        (TimeAxis::calendar(2020.0), 80.0, "1980"),
        (TimeAxis::calendar(2021.5), 1.0, "Jan 2021"),
        (
            TimeAxis::calendar_in(2021.0 + 14.0 / 365.0, "days", 365.0),
            28.0,
            "1 Jan 2021",
        ),
        (TimeAxis::calendar(1000.0), 6000.0, "−2000"),
        (TimeAxis::before_present(10_000.0), 60_000.0, "40,000"),
    ];
    for (time, span, label) in cases {
        let drawn = Drawn::new(&Figure::single(step(time, span)));
        assert_same_pixel(drawn.medians()[0][1].0, drawn.place(label).0);
    }
}

#[test]
fn an_exploding_band_does_not_flatten_the_curve() {
    let open = Cell {
        informed: false,
        ..cell(2.0, f64::INFINITY, 300.0, 2000.0)
    };
    let cells = [
        cell(0.0, 1.0, 100f64.ln(), 1.0),
        cell(1.0, 2.0, 0.0, 500.0),
        open,
    ];
    let plot = TrajectoryPlot::new(TimeAxis::ages()).curve(Curve::new("", cells));
    let drawn = Drawn::new(&Figure::single(plot));
    let median = drawn.medians()[0];
    assert!(median[3].1 - median[0].1 > 80.0);
    assert!(drawn.has("no data") && drawn.has("cutoff"));
}

#[test]
fn rugs_of_a_million_tips_stay_small() {
    let ages: Vec<f64> = (0..1_000_000).map(|tip| f64::from(tip) * 8e-6).collect();
    let figure = Figure::single(step(TimeAxis::ages(), 8.0).rugs(&ages, &ages));
    let size = figure.to_svg().len();
    assert!((15_000..40_000).contains(&size), "{size} bytes");
}

#[test]
fn shared_rows_put_equal_sizes_at_equal_heights() {
    let flat = [cell(0.0, 1.0, 0.0, 0.1), cell(1.0, 2.0, 0.0, 0.1)];
    let figure = Figure::grid(2)
        .panel("step", step(TimeAxis::ages(), 2.0))
        .panel(
            "flat",
            TrajectoryPlot::new(TimeAxis::ages()).curve(Curve::new("", flat)),
        );
    let gap = |figure: &Figure| {
        let drawn = Drawn::new(figure);
        drawn.medians()[0][3].1 - drawn.medians()[1][3].1
    };
    assert!(gap(&figure) > 20.0);
    assert_eq!(gap(&figure.share_rows()), 0.0);
}

#[test]
fn a_fixed_observation_gives_a_histogram() {
    let drawn = |observed: &[f64]| {
        Drawn::new(&Figure::single(ReplicatePlot::new(
            "nll",
            observed,
            &[1.0, 3.0],
            0.5,
        )))
    };
    assert!(drawn(&[2.0, 2.0]).has("nll (line: observed)"));
    assert!(drawn(&[2.0, 2.5]).has("Observed nll"));
    assert!(drawn(&[2.0, 2.5]).has("p = 0.50"));
}

#[test]
fn labels_stay_text() {
    let curve = Curve::new(format!("{MARKUP}\u{1}"), [cell(0.0, 1.0, 0.0, 1.0)]);
    assert!(Drawn::new(&Figure::single(step(TimeAxis::ages(), 1.0).curve(curve))).has(MARKUP));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// `Drawn` fails on ill-formed XML and on coordinates that are not finite.
    #[test]
    fn any_numbers_give_a_valid_figure(
        values in prop::collection::vec(prop_oneof![prop::num::f64::ANY, -9.0..9.0], 4..24),
        label in ".{0,60}",
        dated: bool,
    ) {
        let time = if dated { TimeAxis::calendar(values[0]) } else { TimeAxis::ages() };
        let cells = values.as_chunks().0.iter().map(|&[a, b, c, d]| cell(a, b, c, d));
        let trajectory = TrajectoryPlot::new(time)
            .curve(Curve::new(&label, cells))
            .truth([(values[0], values[1]), (values[2], values[3])])
            .rugs(&values, &values)
            .scan(values[0], [Misfit { start: values[1], end: values[2], excess: dated }]);
        let figure = Figure::grid(2)
            .panel(&label, trajectory)
            .panel(&label, ReplicatePlot::new(&label, &values[1..], &values, values[0]))
            .panel(&label, SeriesPlot::new(&label, TimeAxis::ages()).point(values[0], values[1], values[2], values[3]))
            .panel(&label, TracePlot::new(&label, [values.clone()]))
            .panel("last", IntervalPlot::new(&label).row(&label, values[0], values[1], values[2]));
        prop_assert!(Drawn::new(&figure).has("last"));
    }
}
