//! `skyshoe fit-all`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Arg;
use skyshoe::inference::{MODELS, Settings};
use skyshoe::{CheckOptions, Comparison, Existing, Run};

use super::check::Windows;
use super::compare::{Marginal, present};
use super::fit::{fit, read};
use crate::options::FitOptions;
use crate::{Outcome, console};

/// Fit, check and compare all four models: GMRF and HSMRF, of orders 1 and 2
#[derive(clap::Args)]
#[command(mut_args = without_choice_of_model)]
pub struct Args {
    /// A dated tree, a set of trees, an event table or an alignment; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The directory for the comparison, and for a run of each model
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Replace earlier runs in DIR, once the new ones are complete
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    windows: Windows,
    #[command(flatten)]
    marginal: Marginal,
    #[command(flatten)]
    options: FitOptions,
}

fn without_choice_of_model(option: Arg) -> Arg {
    if !["prior", "order"].contains(&option.get_id().as_str()) {
        return option;
    }
    let refuse = |_: &str| Err::<(), _>("this command fits every model; `skyshoe fit` fits one");
    option.hide(true).value_parser(refuse)
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let existing = if self.force {
            Existing::Replace
        } else {
            Existing::Refuse
        };
        let names = MODELS.map(|(prior, order)| prior.name(order));
        let directories = names
            .each_ref()
            .map(|name| self.out.join(name.to_lowercase()));
        let config = self.options.into_config()?;
        let dataset = read(&self.inputs, &config)?;
        dataset.check_comparable()?;
        let mut settings = config.settings_for(&dataset)?;
        if settings.zeta.is_some() {
            console::notice("one zeta seldom suits both orders; leave it out to calibrate each");
        }
        let windows = self.windows.periods;
        for period in &windows {
            period.window(|time| dataset.age(time))?;
        }
        for directory in &directories {
            Run::check_destination(directory, existing)?;
        }

        let mut runs = Vec::new();
        for ((prior, order), name) in MODELS.into_iter().zip(&names) {
            console::status(format_args!("Fitting {name}"));
            let run = fit(
                &dataset,
                Settings {
                    prior,
                    order,
                    ..settings.clone()
                },
            )?;
            // One seed then repeats the whole command.
            settings.seed = Some(run.fit().seed());
            runs.push(run);
        }
        for (run, directory) in runs.iter().zip(&directories) {
            run.save_with(directory, existing)?;
        }

        let labelled: Vec<_> = names.iter().map(String::as_str).zip(&runs).collect();
        let options = CheckOptions {
            windows,
            ..CheckOptions::default()
        };
        let comparison = Comparison::new(&labelled, &options)?;
        for (assessment, directory) in comparison.assessments().iter().zip(&directories) {
            assessment.save(directory)?;
        }
        let comparison = self.marginal.add_to(comparison, None);
        present(&comparison, Some(&self.out))?;
        Ok(if runs.iter().all(|run| run.fit().converged()) {
            Outcome::Success
        } else {
            Outcome::NotConverged
        })
    }
}
