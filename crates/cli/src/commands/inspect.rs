//! `skyshoe inspect`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use skyshoe::inference::{Model, Settings};
use skyshoe::io::{self, Format, Input, Inspection, Shape, Source, TimeUnit, six_digits};
use skyshoe::{Dataset, Provenance};

use super::inspect_alignment;
use crate::{Outcome, console};

/// Describe an input, and say whether `fit` would refuse it
#[derive(clap::Args)]
pub struct Args {
    /// A tree, a set of trees, an event table or an alignment; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: io::Options,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let sources = self.inputs.iter().map(Source::open);
        let mut sources = sources.collect::<io::Result<Vec<_>>>()?;
        if let Some(source) = io::lone_alignment(&mut sources)? {
            let inspection = io::inspect_alignment(source, &self.options)?;
            let description = inspect_alignment::Description::of(inspection);
            self.print(&description, description.in_words())
        } else {
            let description = Description::of(io::inspect(sources, &self.options)?);
            self.print(&description, description.in_words())
        }
    }

    fn print(&self, description: &impl Serialize, words: String) -> Result<Outcome> {
        console::print(match self.json {
            true => serde_json::to_string_pretty(description)?,
            false => words,
        })?;
        Ok(Outcome::Success)
    }
}

/// The input's provenance, if the default model can fit it.
fn accept(verdict: io::Result<Input>) -> Result<Provenance> {
    let dataset = Dataset::try_from(verdict?)?;
    dataset.check(&Model::new(Settings::default())?)?;
    Ok(dataset.provenance().clone())
}

#[derive(Serialize)]
struct Description {
    format: Format,
    trees: usize,
    #[serde(flatten)]
    shape: Shape,
    time_unit: Option<TimeUnit>,
    last_date: Option<String>,
    last_year: Option<f64>,
    root_date: Option<String>,
    youngest_age: Option<f64>,
    refused: bool,
    reason: Option<String>,
    notices: Vec<String>,
}

impl Description {
    fn of(inspection: Inspection) -> Self {
        let shape = inspection.shape;
        let verdict = accept(inspection.verdict);
        let input = verdict.as_ref().ok();
        let calendar = input.and_then(|input| input.timescale.calendar.as_ref());
        Self {
            format: inspection.format,
            trees: inspection.trees,
            shape,
            time_unit: input.and_then(|input| input.timescale.unit.clone()),
            last_date: calendar.and_then(|calendar| calendar.iso_date(0.0)),
            last_year: calendar.map(|calendar| calendar.last_date()),
            root_date: calendar.and_then(|calendar| calendar.iso_date(shape.root_height)),
            youngest_age: input.and_then(|input| input.timescale.youngest_age),
            refused: input.is_none(),
            reason: verdict.as_ref().err().map(|error| format!("{error:#}")),
            notices: input.map(|input| input.notices.clone()).unwrap_or_default(),
        }
    }

    fn in_words(&self) -> String {
        let shape = &self.shape;
        let unit = self.time_unit.as_ref().map(|unit| format!(" {unit}"));
        let unit = unit.unwrap_or_default();
        let time = |time: f64| format!("{}{unit}", six_digits(time));
        let of_trees = |count: usize| (self.trees > 0).then(|| count.to_string());
        let facts = [
            ("Format", Some(self.format.to_string())),
            ("Trees", of_trees(self.trees)),
            (
                "Described below",
                (self.trees > 1).then(|| "the first, or the one picked".into()),
            ),
            ("Tips", Some(shape.tips.to_string())),
            ("Root height", Some(time(shape.root_height))),
            ("Total length", Some(time(shape.total_length))),
            ("Polytomies", of_trees(shape.polytomies)),
            ("Negative branches", of_trees(shape.negative_branches)),
            ("Zero branches", of_trees(shape.zero_branches)),
            ("Last sample", self.last_date.clone()),
            ("Last sample's age", self.youngest_age.map(time)),
            ("Root", self.root_date.clone()),
        ];
        in_words(facts, &self.notices, self.reason.as_deref())
    }
}

/// The facts that are known, the notices, and the verdict.
pub fn in_words(
    facts: impl IntoIterator<Item = (&'static str, Option<String>)>,
    notices: &[String],
    reason: Option<&str>,
) -> String {
    let known = facts
        .into_iter()
        .filter_map(|(name, fact)| Some((name, fact?)));
    let mut lines: Vec<String> = known
        .map(|(name, fact)| format!("{name:19}{fact}"))
        .collect();
    lines.push(String::new());
    lines.extend(notices.iter().map(|notice| format!("note: {notice}")));
    lines.push(match reason {
        Some(reason) => format!("`fit` would refuse this input. {reason}"),
        None => "`fit` would accept this input.".to_owned(),
    });
    lines.join("\n")
}
