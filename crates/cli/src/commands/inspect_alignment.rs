//! What `skyshoe inspect` says of an alignment.

use serde::Serialize;
use skyshoe::inference::phylogeny::{AlignmentError, DatedAlignment};
use skyshoe::io::{AlignmentInspection, Format, Genealogy, Input, TimeUnit, six_digits};

use super::inspect::in_words;

#[derive(Serialize)]
pub struct Description {
    format: Format,
    tips: usize,
    sites: usize,
    variable_sites: usize,
    patterns: usize,
    sampling_span: Option<f64>,
    partial_dates: Option<usize>,
    time_unit: Option<TimeUnit>,
    last_date: Option<String>,
    last_year: Option<f64>,
    youngest_age: Option<f64>,
    refused: bool,
    reason: Option<String>,
    notices: Vec<String>,
}

impl Description {
    pub fn of(
        AlignmentInspection {
            format,
            alignment,
            verdict,
        }: AlignmentInspection,
    ) -> Self {
        let input = verdict.as_ref().ok();
        let calendar = input.and_then(|input| input.calendar.as_ref());
        let ages = match input {
            Some(Input {
                genealogy: Genealogy::Sequences(_, ages),
                ..
            }) => Some(ages),
            _ => None,
        };
        let unfit =
            ages.and_then(
                |ages| match DatedAlignment::new(alignment.clone(), ages.clone()) {
                    Ok(dated) => (!dated.is_serial()).then_some(AlignmentError::NoTimeScale),
                    Err(error) => Some(error),
                },
            );
        let reason = verdict
            .as_ref()
            .err()
            .map(ToString::to_string)
            .or(unfit.map(|error| error.to_string()));
        Self {
            format,
            tips: alignment.tips(),
            sites: alignment.sites(),
            variable_sites: alignment.variable_sites(),
            patterns: alignment.patterns().len(),
            sampling_span: ages.map(|ages| ages.iter().map(|range| range[1]).fold(0.0, f64::max)),
            partial_dates: ages.map(|ages| ages.iter().filter(|range| range[0] < range[1]).count()),
            time_unit: input.and_then(|input| input.time_unit.clone()),
            last_date: calendar.and_then(|calendar| calendar.iso_date(0.0)),
            last_year: calendar.map(|calendar| calendar.last_date()),
            youngest_age: input.and_then(|input| input.youngest_age),
            refused: reason.is_some(),
            reason,
            notices: input.map(|input| input.notices.clone()).unwrap_or_default(),
        }
    }

    pub fn in_words(&self) -> String {
        let unit = self
            .time_unit
            .as_ref()
            .map(|unit| format!(" {unit}"))
            .unwrap_or_default();
        let time = |time: f64| format!("{}{unit}", six_digits(time));
        let facts = [
            ("Format", Some(self.format.to_string())),
            ("Tips", Some(self.tips.to_string())),
            ("Sites", Some(self.sites.to_string())),
            ("Variable sites", Some(self.variable_sites.to_string())),
            ("Site patterns", Some(self.patterns.to_string())),
            ("Sampling span", self.sampling_span.map(time)),
            (
                "Partial dates",
                self.partial_dates.map(|count| count.to_string()),
            ),
            ("Last sample", self.last_date.clone()),
            ("Last sample's age", self.youngest_age.map(time)),
        ];
        in_words(facts, &self.notices, self.reason.as_deref())
    }
}
