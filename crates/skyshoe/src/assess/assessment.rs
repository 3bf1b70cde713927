//! Posterior predictive checks of one run.

use std::io::{self, Write};
use std::path::Path;

use skyshoe_checks::{
    Check, Posterior, Window, check_sampling, check_sequences, standard_discrepancies,
};

use skyshoe_report::{Figure, ReplicatePlot, Table, significant};
use skyshoe_stats::{Seed, quantile};

use super::{Period, p_value_cell};
use crate::files::names::{CHECKS, CHECKS_FIGURE};
use crate::files::{NewDirectory, Tsv};
use crate::{Error, Run};

/// What to check, and with how many replicates.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckOptions {
    /// Periods on which to check `nll` and `pcoal`, besides the overall checks.
    pub windows: Vec<Period>,
    /// The posterior draws to use, each of which gives one replicate.
    pub draws: usize,
    /// The seed of the replicates; by default the run's own.
    pub seed: Option<u64>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            windows: Vec::new(),
            draws: 1000,
            seed: None,
        }
    }
}

/// A run with its posterior predictive checks.
#[derive(Debug)]
pub struct Assessment<'a> {
    run: &'a Run,
    checks: Vec<Check>,
    notices: Vec<String>,
}

impl<'a> Assessment<'a> {
    /// Runs the standard checks on the current rayon pool.
    ///
    /// # Errors
    /// If a window is reversed or empty, or there are fewer than two draws.
    pub fn new(run: &'a Run, options: &CheckOptions) -> Result<Self, Error> {
        let fit = run.fit();

        let windows = options
            .windows
            .iter()
            .map(|period| period.window(|time| run.age(time)));
        let mut windows = windows.collect::<Result<Vec<_>, _>>()?;
        windows.dedup();
        let draws = fit.paired_loci(options.draws);
        let posterior = Posterior::of_loci(fit.grid(), &draws, fit.ploidy())?;
        let seed = Seed::new(options.seed.unwrap_or(fit.seed())).child("checks");

        let discrepancies = standard_discrepancies(&windows);
        let discrepancies: Vec<_> = discrepancies.iter().map(Box::as_ref).collect();
        let mut checks = posterior.check(&discrepancies, seed)?;
        if let Some(sampling) = fit.sampling() {
            let expected = fit.spaced_indices(draws.len()).map(|draw| {
                let log_rates = sampling.log_rates(draw);
                let cells = log_rates.iter().zip(sampling.durations());
                cells.map(|(log, duration)| log.exp() * duration).collect()
            });
            let expected: Vec<Vec<f64>> = expected.collect();
            checks.extend(check_sampling(
                sampling.counts(),
                &expected,
                seed.child("sampling"),
            )?);
        }
        if let Some(phylogenies) = fit.phylogenies() {
            let trees = fit.paired_phylogenies(options.draws)?;
            checks.extend(check_sequences(
                phylogenies.alignment(),
                &trees,
                seed.child("sequences"),
            )?);
        }

        let mut notices = Vec::new();
        if draws.len() < options.draws {
            let (kept, asked) = (draws.len(), options.draws);
            notices.push(format!("the run has {kept} draws to check, not {asked}"));
        }
        let root = posterior.oldest_root();
        for window in windows.iter().filter(|window| window.start() >= root) {
            notices.push(format!(
                "no two lineages reach the window {}, as the root is at age {}",
                span(*window),
                significant(root)
            ));
        }
        Ok(Self {
            run,
            checks,
            notices,
        })
    }

    /// The run that was checked.
    pub fn run(&self) -> &'a Run {
        self.run
    }

    /// The overall checks, then those on each window, then any on the sampling times and the sequences.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// What the user should know about how the checks were made.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The median observed and replicated value of each discrepancy, with its p-values.
    pub fn table(&self) -> Table {
        let header = ["Statistic", "Ages", "Observed", "Replicated", "p", "Mid-p"];
        Table::new(header).rows(self.checks.iter().map(|check| {
            let [observed, replicated] = medians(check).map(|value| match value.abs() {
                // Log densities differ in digits that are not among the first three.
                100.0..1e9 => format!("{value:.1}"),
                _ => significant(value),
            });
            [
                check.name().to_owned(),
                check.window().map_or("all".into(), span),
                observed,
                replicated,
                p_value_cell(check.p_value()),
                p_value_cell(check.mid_p()),
            ]
        }))
    }

    /// A panel of observed against replicated values for each check.
    pub fn figure(&self) -> Figure {
        self.checks.iter().fold(Figure::grid(2), |figure, check| {
            figure.panel(title(check), plot(check))
        })
    }

    /// Writes `checks.tsv` and `checks.svg`, in place of any earlier ones.
    pub fn save(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        let mut directory = NewDirectory::replacing(directory, &[CHECKS, CHECKS_FIGURE])?;
        directory.write(CHECKS_FIGURE, self.figure().to_svg())?;
        directory.write_with(CHECKS, |file| self.write_table(file))?;
        directory.commit()
    }

    fn write_table(&self, out: impl Write) -> io::Result<()> {
        let header = "statistic start end observed p_value mid_p replicated";
        let mut table = Tsv::new(out, header.split(' '))?;
        for check in &self.checks {
            table.text(check.name())?;
            match check.window() {
                Some(window) => table.numbers([window.start(), window.end()])?,
                None => table.text("")?.text("")?,
            };
            let [observed, replicated] = medians(check);
            table.numbers([observed, check.p_value(), check.mid_p(), replicated])?;
            table.end_row()?;
        }
        for finding in self.run.scan().iter().flat_map(|scan| &scan.findings) {
            let p = finding.p_value;
            for window in &finding.windows {
                table.text("scan")?.numbers([window.start, window.end])?;
                table.numbers([window.observed, p, p, window.expected])?;
                table.end_row()?;
            }
        }
        Ok(())
    }
}

fn medians(check: &Check) -> [f64; 2] {
    [check.observed(), check.replicated()].map(|values| {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        quantile(&sorted, 0.5)
    })
}

fn span(window: Window) -> String {
    let [start, end] = [window.start(), window.end()].map(|age| {
        // Single precision keeps what a user typed, and shortens what a calendar computed.
        age as f32
    });
    format!("({start}, {end}]")
}

pub(super) fn title(check: &Check) -> String {
    match check.window() {
        Some(window) => format!("{} on {}", check.name(), span(window)),
        None => check.name().to_owned(),
    }
}

/// A check's observed against its replicated values.
pub(super) fn plot(check: &Check) -> ReplicatePlot {
    ReplicatePlot::new(
        check.name(),
        check.observed(),
        check.replicated(),
        check.p_value(),
    )
}
