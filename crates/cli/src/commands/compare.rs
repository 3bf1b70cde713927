//! `skyshoe compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skyshoe::{Comparison, Run};

use super::check::Replicates;
use super::plot::labels;
use crate::{Outcome, console};

/// Compare runs on the same data by WAIC, LOO, marginal likelihood and their checks
#[derive(clap::Args)]
pub struct Args {
    /// Two or more directories that `fit` wrote
    #[arg(value_name = "DIR", required = true, num_args = 2..)]
    runs: Vec<PathBuf>,
    /// Also write comparison.tsv, comparison.svg and comparison.html to this directory
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replicates: Replicates,
    #[command(flatten)]
    marginal: Marginal,
}

#[derive(clap::Args)]
pub struct Marginal {
    /// Leave out marginal likelihoods, which cost about ten fits for each run, or more where trees are sampled
    #[arg(long)]
    no_marginal: bool,
}

impl Marginal {
    pub fn add_to(self, comparison: Comparison<'_>, seed: Option<u64>) -> Comparison<'_> {
        if self.no_marginal {
            return comparison;
        }
        console::status("Estimating marginal likelihoods");
        comparison.with_evidence(seed)
    }
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let runs = self.runs.iter().map(Run::open);
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        let labels = labels(&self.runs, &runs);
        let labelled: Vec<_> = labels.iter().map(String::as_str).zip(&runs).collect();
        let options = self.replicates.into();
        let comparison = Comparison::new(&labelled, &options)?;
        let comparison = self.marginal.add_to(comparison, options.seed);
        present(&comparison, self.out.as_deref())?;
        Ok(Outcome::Success)
    }
}

/// Saves a comparison if there is a directory for it, and prints it.
pub fn present(comparison: &Comparison, out: Option<&Path>) -> Result<()> {
    out.map(|out| comparison.save(out)).transpose()?;
    let mut notices: Vec<_> = (comparison.assessments().iter())
        .flat_map(|assessment| assessment.notices())
        .collect();
    notices.sort();
    notices.dedup();
    notices.into_iter().for_each(console::notice);

    for table in comparison
        .criteria_table()
        .into_iter()
        .chain(comparison.evidence_table())
        .chain([comparison.checks_table()])
    {
        console::print(format_args!("{table}\n"))?;
    }
    let report = out.map(|out| format!("See {}.", out.join("comparison.html").display()));
    comparison
        .describe()
        .into_iter()
        .chain(report)
        .try_for_each(console::print)
}
