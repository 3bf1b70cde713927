//! The scan of a run, in words and pictures.

use skyshoe_checks::{Posterior, Scan, Tally};
use skyshoe_report::{Misfit, Page, Table, TrajectoryPlot, probability, significant};

use super::p_value_cell;
use crate::Run;

const DRAWS: usize = 1000;

impl Run {
    /// The search for periods in which the model fails. `None` if there are too few draws.
    pub fn scan(&self) -> Option<&Scan> {
        let search = || {
            let (fit, draws) = (self.fit(), self.fit().paired_loci(DRAWS));
            Some(
                Posterior::of_loci(fit.grid(), &draws, fit.ploidy())
                    .ok()?
                    .scan(),
            )
        };
        self.scan.get_or_init(search).as_ref()
    }

    /// [`plot`](Self::plot), above a strip that marks where the scan finds that the model fails.
    pub fn plot_with_scan(&self) -> TrajectoryPlot {
        let Some(scan) = self.scan() else {
            return self.plot();
        };
        let windows = scan.failures().iter().flat_map(|finding| finding.excess());
        let misfits =
            windows.map(|(Tally { start, end, .. }, excess)| Misfit { start, end, excess });
        self.plot().scan(scan.p_value, misfits)
    }

    /// What the scan found, in a sentence or two.
    pub fn describe_scan(&self) -> Option<String> {
        let scan = self.scan()?;
        let p = probability(scan.p_value);
        let [worst, others @ ..] = scan.failures() else {
            return Some(format!(
                "A scan of all periods found no misfit ({p}), which is only weak evidence that the \
                 model is right."
            ));
        };
        let counts = worst.windows.iter().map(|window| {
            let (observed, expected) = (count(window.observed), count(window.expected));
            let period = self.period(window, "at ages ");
            format!("{observed} against {expected} expected {period}")
        });
        let counts = counts.collect::<Vec<_>>().join(", and ");
        let elsewhere = match others.len() {
            0 => String::new(),
            1 => " It also fails in one other period.".into(),
            more => format!(" It also fails in {more} other periods."),
        };
        Some(format!(
            "The model does not fit (scan of all periods, {p}): coalescences number {counts}.\
             {elsewhere} Try another prior, order or grid."
        ))
    }

    /// Adds the report's section on the scan.
    pub(crate) fn report_scan(&self, page: Page) -> Page {
        let (Some(scan), Some(verdict)) = (self.scan(), self.describe_scan()) else {
            return page;
        };
        let mut page = page.heading("Does the model fit?");
        if !self.fit().converged() {
            page = page.paragraph("The chains have not converged, so this is not reliable either.");
        }
        let method = format!(
            "The scan sets the coalescences against those that the fit expects, in {} windows and \
             pairs of adjacent windows. Its p-values are corrected for that search. The strip under \
             the figure marks any period with p at most {}.",
            scan.tests,
            Scan::LEVEL
        );
        if !scan.failed() {
            return page.paragraph(verdict).paragraph(method);
        }
        let rows = scan.failures().iter().flat_map(|finding| {
            finding.excess().map(|(window, excess)| {
                [
                    self.period(&window, "ages "),
                    count(window.observed),
                    count(window.expected),
                    if excess { "too high" } else { "too low" }.into(),
                    p_value_cell(finding.p_value),
                ]
            })
        });
        let table = Table::new(["Period", "Coalescences", "Expected", "Ne is", "p"]).rows(rows);
        page.warning(verdict).paragraph(method).table(table)
    }

    fn period(&self, &Tally { start, end, .. }: &Tally, before_ages: &str) -> String {
        let scale = self.timescale();
        if scale.calendar.is_none() && scale.youngest_age.is_none() {
            return format!(
                "{before_ages}{} to {}",
                significant(start),
                significant(end)
            );
        }
        let [older, younger] = [end, start].map(|age| scale.describe(age, (end - start) / 10.0));
        format!("from {older} to {younger}")
    }
}

/// Counts are fractional where they are expected, or averaged over sampled trees.
fn count(value: f64) -> String {
    match value {
        _ if value >= 100.0 || value.fract() == 0.0 => format!("{value:.0}"),
        1.0.. => format!("{value:.1}"),
        _ => significant(value),
    }
}
