//! A comparison in words, tables and pictures.

use std::collections::HashSet;

use skyshoe_checks::Check;
use skyshoe_report::{Figure, Page, Table};

use super::Comparison;
use crate::Run;
use crate::assess::assessment::{plot, title};
use crate::assess::ranking::undefined_last;
use crate::assess::{Assessment, Score, Standing, p_value_cell};

const CRITERIA_NOTE: &str = "Smaller is better. Each difference is from the best run, with its \
    standard error. Weights are proportional to exp(-ΔWAIC/2). High k counts the coalescences \
    whose Pareto k is too high for LOO to be trusted.";
const EVIDENCE_NOTE: &str = "Log marginal likelihoods, and the probabilities that follow if the \
    models were equally probable beforehand, with Monte Carlo errors. Unlike WAIC and LOO, they \
    depend strongly on zeta and the prior on the level.";
const CHECKS_NOTE: &str = "The scan fails a model at p = 0.05 or below. For the other checks, \
    p is the share of replicates above the observed value, with ties as half: near 0.5 is adequate, \
    and near either 0 or 1 is not.";
const CAPTION: &str = "A column for each run: its estimate above the scan's strip, then observed \
    against replicated values for the overall nll and for each check on a window.";

impl<'a> Comparison<'a> {
    /// Marginal likelihoods and model probabilities.
    pub fn evidence_table(&self) -> Option<Table> {
        let rows = self
            .labels
            .iter()
            .zip(self.evidence()?)
            .map(|(&label, each)| {
                [
                    label.to_owned(),
                    format!("{:.2}", each.marginal.log),
                    format!("{:.2}", each.marginal.se),
                    format!("{:.3}", each.probability),
                    format!("{:.3}", each.probability_se),
                ]
            });
        let log = if self.standings.is_some() {
            "Log marginal"
        } else {
            "Log marginal - mean"
        };
        Some(Table::new(["Run", log, "SE", "Probability", "SE"]).rows(rows))
    }

    /// WAIC and LOO, best first.
    pub fn criteria_table(&self) -> Option<Table> {
        let header = [
            "Run", "WAIC", "ΔWAIC", "SE", "Weight", "LOO", "ΔLOO", "SE", "High k", "p_eff",
        ];
        let rows = self.ranked()?.into_iter().map(|(label, standing)| {
            let score = |score: Score| {
                let values = [
                    score.criterion.value,
                    score.difference.value,
                    score.difference.se,
                ];
                values.map(|value| format!("{value:.1}"))
            };
            let mut row = vec![label.to_owned()];
            row.extend(score(standing.waic));
            row.push(format!("{:.3}", standing.waic.weight));
            row.extend(score(standing.loo));
            row.extend([
                standing.high_pareto_k.to_string(),
                format!("{:.1}", standing.p_eff),
            ]);
            row
        });
        Some(Table::new(header).rows(rows))
    }

    /// The p-value of the scan and the mid-p of each check, with a column for each run.
    pub fn checks_table(&self) -> Table {
        let row = |name: String, p_value: &dyn Fn(&Assessment) -> Option<f64>| {
            let cells = self.assessments.iter().map(p_value);
            let cells = cells.map(|p| p.map(p_value_cell).unwrap_or_default());
            [name].into_iter().chain(cells).collect::<Vec<_>>()
        };
        let scan = row("scan".into(), &|each| Some(each.run().scan()?.p_value));
        let checks = self.titles().into_iter().map(|name| {
            let named = |check: &&Check| title(check) == name;
            row(name.clone(), &|each| {
                Some(each.checks().iter().find(named)?.mid_p())
            })
        });
        let header = ["p-value"].iter().chain(&self.labels).copied();
        Table::new(header).row(scan).rows(checks)
    }

    /// The conclusions and the reasons to doubt them, a sentence or two an item.
    pub fn describe(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let mut about = |labels: Vec<&str>, before: &str, after: &str| {
            if !labels.is_empty() {
                sentences.push(format!("{before}{}{after}", labels.join(", ")));
            }
        };
        let unconverged = self.labels_where(|run| !run.fit().converged());
        about(
            unconverged,
            "NOT CONVERGED: ",
            ". Do not rely on this comparison.",
        );
        let grid = self
            .assessments
            .first()
            .map(|first| first.run().fit().grid());
        about(
            self.labels_where(|run| Some(run.fit().grid()) != grid),
            "The cells differ from the first run's in ",
            ", so the scores compare grids as well as priors. --cells, --cutoff or --spacing makes them alike.",
        );
        let timescale = self
            .assessments
            .first()
            .map(|first| first.run().timescale());
        about(
            self.labels_where(|run| Some(run.timescale()) != timescale),
            "The calendar or the unit of time differs from the first run's in ",
            ", so a date stands for other ages there.",
        );
        let ranked = self.ranked().unwrap_or_default();
        let standing_where = |test: fn(&Standing) -> bool| {
            let chosen = ranked.iter().filter(move |(_, standing)| test(standing));
            chosen.map(|&(label, _)| label)
        };
        about(
            standing_where(|_| true).take(1).collect(),
            "Best by WAIC: ",
            ".",
        );
        let close = standing_where(|s| s.waic.difference.value <= 2.0 * s.waic.difference.se);
        about(
            close.skip(1).collect(),
            "Within two standard errors of it: ",
            ".",
        );
        about(
            standing_where(|standing| standing.high_pareto_k > 0).collect(),
            "Some Pareto k are high under ",
            ": single coalescences sway the fit, so its scores may be too kind.",
        );
        about(
            self.labels_where(|run| run.fit().samples_times()),
            "WAIC and LOO cannot be given: they score observed coalescent times, and the times are \
             sampled in ",
            ".",
        );
        let evidence = self.labels.iter().zip(self.evidence().unwrap_or_default());
        let unsettled = evidence.filter(|(_, each)| !each.marginal.converged);
        about(
            unsettled.map(|(&label, _)| label).collect(),
            "The chains for the marginal likelihood did not agree under ",
            ". Do not rely on the probabilities.",
        );
        let failed = self.labels_where(|run| run.scan().is_some_and(|scan| scan.failed()));
        about(
            failed,
            "The scan finds a period that does not fit under ",
            ".",
        );
        if let Some(Err(reason)) = &self.evidence {
            sentences.push(format!("No model probabilities: {reason}."));
        }
        sentences
    }

    /// A column for each run: its trajectory, the overall `nll`, and the checks on windows.
    pub fn figure(&self) -> Figure {
        let mut figure = Figure::grid(self.labels.len()).share_rows();
        for (label, assessment) in self.labels.iter().zip(&self.assessments) {
            figure = figure.panel(*label, assessment.run().plot_with_scan());
        }
        let checks = self.assessments.first().map_or(&[][..], Assessment::checks);
        for row in (0..checks.len()).filter(|&row| row == 0 || checks[row].window().is_some()) {
            for check in self.assessments.iter().map(|each| &each.checks()[row]) {
                figure = figure.panel(title(check), plot(check));
            }
        }
        figure
    }

    /// The self-contained report.
    pub fn report(&self) -> Page {
        let mut page = Page::new("Comparison of models").list(self.describe());
        if let Some(table) = self.criteria_table() {
            page = page
                .heading("Prediction")
                .table(table)
                .paragraph(CRITERIA_NOTE);
        }
        if let Some(table) = self.evidence_table() {
            page = page
                .heading("Model probabilities")
                .table(table)
                .paragraph(EVIDENCE_NOTE);
        }
        page.heading("Checks")
            .table(self.checks_table())
            .paragraph(CHECKS_NOTE)
            .figure(&self.figure(), CAPTION)
    }

    /// The title of every check that some run has.
    fn titles(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let checks = self.assessments.iter().flat_map(Assessment::checks);
        checks
            .map(title)
            .filter(|title| seen.insert(title.clone()))
            .collect()
    }

    fn ranked(&self) -> Option<Vec<(&'a str, &Standing)>> {
        let mut ranked: Vec<_> = self.labels.iter().copied().zip(self.standings()?).collect();
        let waic = |standing: &Standing| undefined_last(standing.waic.criterion.value);
        ranked.sort_by(|a, b| waic(a.1).total_cmp(&waic(b.1)));
        Some(ranked)
    }

    fn labels_where(&self, test: impl Fn(&Run) -> bool) -> Vec<&'a str> {
        let runs = self.labels.iter().zip(&self.assessments);
        let chosen = runs.filter(|(_, assessment)| test(assessment.run()));
        chosen.map(|(&label, _)| label).collect()
    }
}
