//! `skyshoe plot`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use skyshoe::Run;
use skyshoe::io::Time;
use skyshoe::report::{Figure, Format};

use crate::{Outcome, console};

/// Draw one or more runs in one figure
#[derive(clap::Args)]
pub struct Args {
    /// Directories that `fit` wrote
    #[arg(value_name = "DIR", required = true)]
    runs: Vec<PathBuf>,
    /// The figure to write: its name ends in .svg, .png or .pdf
    #[arg(long, short, value_name = "FIGURE")]
    out: PathBuf,
    /// A name for each run, in order [default: its model or its directory]
    #[arg(long = "label", value_name = "TEXT")]
    labels: Vec<String>,
    /// Give each run a panel of its own
    #[arg(long)]
    panels: bool,
    /// Show nothing older than this age or date
    #[arg(long, value_name = "T")]
    cutoff: Option<Time>,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        Format::of(&self.out)?;
        let runs = self
            .runs
            .iter()
            .map(Run::open)
            .collect::<Result<Vec<_>, _>>()?;
        let labels = if self.labels.is_empty() {
            labels(&self.runs, &runs)
        } else {
            self.labels
        };
        let (given, needed) = (labels.len(), runs.len());
        ensure!(
            given == needed,
            "give --label once for each run: {needed} times, not {given}"
        );
        let labelled: Vec<(&str, &Run)> = labels.iter().map(String::as_str).zip(&runs).collect();

        let figure = if self.panels {
            let same_unit = runs
                .iter()
                .all(|run| run.timescale().unit == runs[0].timescale().unit);
            let mut figure = if same_unit {
                Figure::grid(2).share_rows()
            } else {
                Figure::grid(2)
            };
            for &(label, run) in &labelled {
                figure = figure.panel(
                    label,
                    skyshoe::overlay(&[(label, run)], self.cutoff.as_ref())?,
                );
            }
            figure
        } else {
            let known = |run: &Run| {
                let scale = run.timescale();
                [
                    scale.unit.is_some(),
                    scale.calendar.is_some(),
                    scale.youngest_age.is_some(),
                ]
            };
            if runs.iter().any(|run| known(run) != known(&runs[0])) {
                console::notice(
                    "only some of the runs have dates or a unit of time, so the curves may not line up; --panels gives each its own axis",
                );
            }
            Figure::single(skyshoe::overlay(&labelled, self.cutoff.as_ref())?)
        };
        figure.save(&self.out)?;

        for (path, _) in self
            .runs
            .iter()
            .zip(&runs)
            .filter(|(_, run)| !run.fit().converged())
        {
            console::notice(format_args!(
                "{} has not converged: do not rely on its curve",
                path.display()
            ));
        }
        Ok(Outcome::Success)
    }
}

/// The models' names if those alone tell the runs apart, and otherwise the directories.
pub fn labels(paths: &[PathBuf], runs: &[Run]) -> Vec<String> {
    let models: Vec<String> = runs.iter().map(|run| run.fit().name()).collect();
    let distinct = (1..models.len()).all(|index| !models[..index].contains(&models[index]));
    let same_data = runs
        .iter()
        .all(|run| run.provenance().hash == runs[0].provenance().hash);
    if distinct && same_data {
        models
    } else {
        paths
            .iter()
            .map(|path| path.display().to_string())
            .collect()
    }
}
