//! `report.html`.

use serde_json::{Value, json};
use skyshoe_report::{Figure, Page, Table, TracePlot, significant};
use skyshoe_stats::Summary;

use super::Run;
use super::summary::{PROGRAM, VERSION};
use crate::{TrendOptions, Trends};

const FIGURE_CAPTION: &str = "The posterior median of Ne × generation time, with its 50% and 95% \
    bands. The rugs count samples and coalescences (those of one draw, if the tree was sampled). \
    Grey marks any time with fewer than two lineages: there the data say nothing, and the curve \
    comes from the prior.";
const TRACE_CAPTION: &str = "The chains after warm-up, thinned for display. They should overlap \
    and show no trend. The first panel is the cell that mixed most slowly.";

impl Run {
    /// The self-contained report: the figure, trends, traces, diagnostics, settings and methods.
    pub fn report(&self) -> Page {
        let trends = Trends::new(self, &TrendOptions::default()).ok();
        self.report_with(trends.as_ref().filter(|_| self.fit.converged()))
    }

    pub(crate) fn report_with(&self, trends: Option<&Trends>) -> Page {
        let mut page =
            Page::new("Effective population size through time").paragraph(self.setting());
        page = if self.fit.converged() {
            page.paragraph(self.findings().join(" "))
        } else {
            page.warning(self.convergence())
        };
        page = page.figure(&Figure::single(self.plot_with_scan()), FIGURE_CAPTION);
        page = self.report_scan(page);
        if self.notices().next().is_some() {
            page = page.heading("Notices").list(self.notices());
        }
        if let Some(trends) = trends {
            page = trends.report(page);
        }
        let names = self.fit.draws().names();
        let cells = (0..names.len()).filter(|&index| is_by_cell(&names[index]));
        page.heading("Convergence")
            .paragraph(self.convergence())
            .figure(&self.traces(), TRACE_CAPTION)
            .table(self.parameter_table(self.highlights()))
            .folded_table("Every cell", self.parameter_table(cells))
            .heading("Settings")
            .table(self.settings_table())
            .heading("Methods, to adapt")
            .paragraph(self.methods())
    }

    /// The cell with the least effective sample size, then the parameters that are not cells.
    fn highlights(&self) -> impl Iterator<Item = usize> {
        let (cells, names) = (self.fit.trajectory(), self.fit.draws().names());
        let ess = |cell: &usize| cells[*cell].ess_bulk.min(cells[*cell].ess_tail);
        let slowest = (0..cells.len()).min_by(|a, b| ess(a).total_cmp(&ess(b)));
        let others = (0..names.len()).filter(|&index| !is_by_cell(&names[index]));
        slowest.into_iter().chain(others)
    }

    fn traces(&self) -> Figure {
        let draws = self.fit.draws();
        self.highlights().fold(Figure::grid(3), |figure, index| {
            let (name, values) = (&draws.names()[index], draws.parameter(index));
            // The global scale ranges over powers of ten.
            let (label, transform): (_, fn(f64) -> f64) = match name.as_str() {
                "global_scale" => ("log10", f64::log10),
                _ => ("", |value| value),
            };
            let chains = values
                .outer_iter()
                .map(|chain| chain.into_iter().copied().map(transform));
            figure.panel(name, TracePlot::new(label, chains))
        })
    }

    fn parameter_table(&self, indices: impl Iterator<Item = usize>) -> Table {
        let header = [
            "Parameter",
            "Median",
            "2.5%",
            "97.5%",
            "R-hat",
            "Bulk ESS",
            "Tail ESS",
        ];
        Table::new(header).rows(indices.map(|index| {
            let Summary {
                median,
                lower95,
                upper95,
                r_hat,
                ess_bulk,
                ess_tail,
                ..
            } = self.fit.summaries()[index];
            // Three digits would not tell the ends of a narrow interval apart.
            let show = |value: f64| {
                if value.abs() < 1.0 {
                    significant(value)
                } else {
                    format!("{value:.2}")
                }
            };
            [
                self.fit.draws().names()[index].clone(),
                show(median),
                show(lower95),
                show(upper95),
                format!("{r_hat:.3}"),
                format!("{ess_bulk:.0}"),
                format!("{ess_tail:.0}"),
            ]
        }))
    }

    fn settings_table(&self) -> Table {
        let provenance = &self.provenance;
        let outcome = json!({
            "input": provenance.files.join(", "),
            "input hash": &provenance.hash[..provenance.hash.floor_char_boundary(16)],
            "program": format!("{PROGRAM} {VERSION}"),
            "warmup used": self.fit.record().warmup,
            "thin used": self.fit.record().thin,
            "zeta used": self.fit.zeta(),
        });
        let groups = [
            outcome,
            json!(provenance.options),
            json!(self.fit.settings()),
        ];
        let settings = self.fit.settings();
        let applies = |name: &str| match name {
            "substitution" | "gamma_rates" | "ancestors" | "priors" => {
                self.fit.phylogenies().is_some()
            }
            "term_priors" => settings.preferential.is_some() || !settings.covariates.is_empty(),
            _ => true,
        };
        let entries = groups
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .filter(|(name, _)| applies(name));
        Table::new(["Setting", "Value"]).rows(entries.filter_map(|(name, value)| {
            let text = match value {
                Value::Null | Value::Bool(false) => return None,
                Value::Array(items) if items.is_empty() => return None,
                Value::Array(items) if name == "covariates" => {
                    let names: Vec<&str> = items
                        .iter()
                        .filter_map(|item| item["name"].as_str())
                        .collect();
                    names.join(", ")
                }
                Value::String(text) => text.clone(),
                // Spaces let a long list wrap.
                other => other.to_string().replace(',', ", "),
            };
            Some([name.clone(), text])
        }))
    }
}

fn is_by_cell(parameter: &str) -> bool {
    parameter.starts_with("log_ne_") || parameter.starts_with("log_sampling_rate_")
}
