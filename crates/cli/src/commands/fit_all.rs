//! `skyshoe fit-all`.

use anyhow::Result;
use clap::Arg;
use skyshoe::inference::{MODELS, Settings};
use skyshoe::{CheckOptions, Comparison, Run};

use super::check::Windows;
use super::compare::{Marginal, present};
use super::fit::{Files, fit, outcome};
use crate::options::FitOptions;
use crate::{Outcome, console};

/// Fit, check and compare all four models: GMRF and HSMRF, of orders 1 and 2
#[derive(clap::Args)]
#[command(mut_args = without_choice_of_model)]
pub struct Args {
    #[command(flatten)]
    files: Files,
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
        let names = MODELS.map(|(prior, order)| prior.name(order));
        let directories = names
            .each_ref()
            .map(|name| self.files.out.join(name.to_lowercase()));
        let config = self.options.into_config()?;
        let dataset = self.files.read(&config)?;
        let settings = config.settings_for(&dataset)?;
        if settings.zeta.is_some() {
            console::notice("one zeta seldom suits both orders; leave it out to calibrate each");
        }
        let windows = self.windows.periods;
        for period in &windows {
            period.window(|time| dataset.age(time))?;
        }
        let destinations = directories.iter().map(|one| self.files.destination(one));
        let destinations = destinations.collect::<Result<Vec<_>>>()?;

        let mut runs: Vec<Run> = Vec::new();
        for (((prior, order), name), destination) in
            MODELS.into_iter().zip(&names).zip(&destinations)
        {
            console::status(format_args!("Fitting {name}"));
            // One seed then repeats the whole command.
            let is_new = !destination.resumes()?;
            let shared = runs
                .first()
                .filter(|_| is_new)
                .map(|first| first.fit().seed());
            let run = fit(
                destination,
                &dataset,
                Settings {
                    prior,
                    order,
                    seed: settings.seed.or(shared),
                    ..settings.clone()
                },
            )?;

            runs.push(run);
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
        present(&comparison, Some(&self.files.out))?;
        Ok(outcome(&runs))
    }
}
