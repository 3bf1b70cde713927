//! `skyshoe inspect`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use skyshoe::io::{self, Format, Inspection, Shape, Source, TimeUnit, significant};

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
        let mut sources: Vec<_> = self
            .inputs
            .iter()
            .map(Source::open)
            .collect::<io::Result<_>>()?;
        let (json, words) = if let Some(source) = io::lone_alignment(&mut sources)? {
            let description =
                inspect_alignment::Description::of(io::inspect_alignment(source, &self.options)?);
            (
                serde_json::to_string_pretty(&description)?,
                description.in_words(),
            )
        } else {
            let description = Description::of(io::inspect(sources, &self.options)?);
            (
                serde_json::to_string_pretty(&description)?,
                description.in_words(),
            )
        };
        console::print(if self.json { json } else { words })?;
        Ok(Outcome::Success)
    }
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
        let input = inspection.verdict.as_ref().ok();
        let calendar = input.and_then(|input| input.calendar.as_ref());
        Self {
            format: inspection.format,
            trees: inspection.trees,
            shape,
            time_unit: input.and_then(|input| input.time_unit.clone()),
            last_date: calendar.and_then(|calendar| calendar.iso_date(0.0)),
            last_year: calendar.map(|calendar| calendar.last_date()),
            root_date: calendar.and_then(|calendar| calendar.iso_date(shape.root_height)),
            youngest_age: input.and_then(|input| input.youngest_age),
            refused: input.is_none(),
            reason: inspection.verdict.as_ref().err().map(io::Error::to_string),
            notices: input.map(|input| input.notices.clone()).unwrap_or_default(),
        }
    }

    fn in_words(&self) -> String {
        let shape = &self.shape;
        let unit = self.time_unit.as_ref().map(|unit| format!(" {unit}"));
        let unit = unit.unwrap_or_default();
        let time = |time: f64| format!("{}{unit}", significant(time));
        let of_trees = |count: usize| (self.trees > 0).then(|| count.to_string());
        let facts = [
            ("Format", Some(self.format.to_string())),
            ("Trees", of_trees(self.trees)),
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
