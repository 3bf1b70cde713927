//! A study's figures and report.

use std::collections::BTreeMap;

use crate::Error;
use crate::figures::cells;
use crate::report::{
    Curve, Figure, IntervalPlot, Page, Table, TimeAxis, TrajectoryPlot, significant,
};
use crate::scenarios::{Group, Mean, Results};

/// Figures show the first scenarios and methods only, so that they stay legible and small.
const DRAWN: usize = 16;
/// The report tabulates this many scenarios; the tables beside it have them all.
const TABULATED: usize = 200;

const PLOTTED: [(&str, &str); 3] = [
    ("mad", "Mean absolute deviation"),
    ("mciw", "Width of the 95% band"),
    ("envelope", "Envelope"),
];

/// The main means of every scenario and method.
pub fn overview(groups: &[Group]) -> Table {
    let columns = [
        "mad",
        "mciw",
        "envelope",
        "masv",
        "best_by_waic",
        "converged",
    ];
    let rows = groups.iter().flat_map(|group| {
        group.methods.iter().map(move |method| {
            let labels = [
                group.scenario.clone(),
                group.tips.to_string(),
                method.name.clone(),
            ];
            labels
                .into_iter()
                .chain(columns.map(|column| number(method.means[column].value())))
        })
    });
    Table::new(["scenario", "tips", "method"].into_iter().chain(columns)).rows(rows)
}

/// Each method's fit to each scenario's first data set, with the truth dashed.
pub fn trajectories(results: &Results, groups: &[Group]) -> Result<Figure, Error> {
    let methods = groups.first().map_or(&[][..], |group| &group.methods);
    // Names that include a grid or a sampler need wider panels.
    let short = methods
        .iter()
        .all(|method| method.name.len() <= "HSMRF-1".len());
    let mut figure = Figure::grid(methods.len().min(if short { 4 } else { 2 })).share_rows();
    for (scenario, group) in groups.iter().enumerate().take(DRAWN) {
        for (method, example) in group
            .methods
            .iter()
            .zip(results.examples(scenario)?)
            .take(DRAWN)
        {
            let mut plot = TrajectoryPlot::new(TimeAxis::ages());
            if let Some(example) = example {
                let cells = cells(&example.grid, &example.counts, &example.log_ne, 0.0);
                plot = plot
                    .curve(Curve::new(&method.name, cells))
                    .truth(example.truth);
            }
            figure = figure.panel(format!("{}, {}", method.name, title(group, groups)), plot);
        }
    }
    Ok(figure)
}

/// The paper's metrics, give or take two Monte Carlo standard errors.
pub fn means(groups: &[Group]) -> Figure {
    let mut figure = Figure::grid(PLOTTED.len());
    for group in groups.iter().take(DRAWN) {
        for (column, quantity) in PLOTTED {
            let mut plot = IntervalPlot::new(quantity);
            for method in group.methods.iter().take(DRAWN) {
                let mean = method.means[column];
                let (value, margin) = (mean.value(), 2.0 * mean.error());
                plot = plot.row(&method.name, value, value - margin, value + margin);
            }
            if column == "envelope" {
                plot = plot.reference(0.95);
            }
            figure = figure.panel(title(group, groups), plot);
        }
    }
    figure
}

pub fn report(results: &Results, groups: &[Group], means: &Figure, fits: &Figure) -> Page {
    let progress = results.progress();
    let mut page = Page::new("Simulation study").paragraph(format!(
        "Fits: {}. Data sets from each scenario: {}. Seed: {}. Every method was fitted to the same \
         data sets. Metrics are on log Ne at the middle of each cell.",
        progress.fits,
        results.replicates(),
        results.seed()
    ));
    for (count, what) in [
        (
            progress.fits - progress.finished,
            "have not finished, and are left out",
        ),
        (
            progress.unconverged,
            "did not converge; they count in the means",
        ),
        (progress.failed, "failed; results.tsv gives the reasons"),
    ] {
        if count > 0 {
            page = page.warning(format!("{count} of the fits {what}."));
        }
    }
    if groups.len() > DRAWN || groups.iter().any(|group| group.methods.len() > DRAWN) {
        page = page.paragraph(format!(
            "The figures show the first {DRAWN} scenarios and methods, and this page at most \
             {TABULATED} scenarios. summary.tsv and differences.tsv have them all."
        ));
    }
    let shown = &groups[..groups.len().min(TABULATED)];
    page = page
        .heading("Accuracy")
        .figure(
            means,
            "Means over data sets, ± two Monte Carlo standard errors.",
        )
        .table(overview(shown))
        .heading("The first data set of each scenario")
        .figure(
            fits,
            "Posterior medians with 50% and 95% bands. The truth is dashed.",
        )
        .heading("Every measure")
        .paragraph("Each entry is a mean over data sets ± its Monte Carlo standard error.");
    for group in shown {
        let title = title(group, groups);
        let means = group
            .methods
            .iter()
            .map(|method| (&method.name, &method.means));
        page = page.folded_table(format!("{title}: means"), details(results, means));
        if let Some(first) = group.differences.first() {
            let differences = group
                .differences
                .iter()
                .map(|pair| (&pair.method, &pair.means));
            let summary = format!("{title}: paired differences from {}", first.baseline);
            page = page.folded_table(summary, details(results, differences));
        }
    }
    page
}

/// A row for each measure, and a column for each method.
fn details<'a>(
    results: &Results,
    methods: impl Iterator<Item = (&'a String, &'a BTreeMap<String, Mean>)> + Clone,
) -> Table {
    let header = ["measure"]
        .into_iter()
        .chain(methods.clone().map(|(name, _)| name.as_str()));
    Table::new(header).rows(results.summary_columns().into_iter().map(|column| {
        let entries = methods.clone().map(move |(_, means)| {
            let mean = means[column];
            format!("{} ± {}", number(mean.value()), number(mean.error()))
        });
        [column.to_owned()].into_iter().chain(entries)
    }))
}

/// The scenario's name, with its tips if it appears at several sizes.
fn title(group: &Group, groups: &[Group]) -> String {
    let resized = |other: &Group| other.scenario == group.scenario && other.tips != group.tips;
    if groups.iter().any(resized) {
        format!("{}, {} tips", group.scenario, group.tips)
    } else {
        group.scenario.clone()
    }
}

fn number(value: f64) -> String {
    if value.is_nan() {
        "n/a".into()
    } else {
        significant(value)
    }
}
