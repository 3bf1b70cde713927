//! Choosing a tree's calendar from the dates that come with it, and refusing a tree that belies them.

use skyshoe_genealogy::Tree;

use super::agreement::{Agreement, Pairs};
use super::{Calendar, Certainty, Date, DateTable, LabelField};
use super::{Notation, Reading, TimeUnit, Timing};
use crate::message::{quote, significant};
use crate::{Error, Options, Result, list_names};

/// The advice for any tree that is not a time tree.
pub(crate) const RUN_FIRST: &str = "root and date it first, with TreeTime, LSD2, treedater or BEAST, and give the time tree that results";

/// Tips on which a field of the labels is tried, before it is read from all of them.
const TRIAL: usize = 2000;
/// Numbers that run forwards are taken for years only if the last is in this range.
const YEARS: std::ops::Range<f64> = 1000.0..2200.0;

/// A tree, and everything that may say when its tips were sampled.
pub(crate) struct Evidence<'a> {
    pub(crate) name: &'a str,
    pub(crate) tree: &'a Tree,
    pub(crate) dropped: &'a [bool],
    pub(crate) root_date: Option<f64>,
    pub(crate) annotations: &'a [(usize, String)],
    pub(crate) table: Option<&'a DateTable>,
}

/// The ways to read the dates of some nodes from one place.
struct Claim {
    /// Where the dates are, for messages.
    place: String,
    nodes: Vec<usize>,
    readings: Vec<Reading>,
}

/// The reading and the unit that fit a tree best.
struct Match {
    notation: Notation,
    unit: TimeUnit,
    agreement: Agreement,
    dates: usize,
    /// Another order of day and month fits as well.
    ambiguous: bool,
}

impl Evidence<'_> {
    /// The time axis of the whole tree: from the table, or else the nodes, or else the labels.
    pub(crate) fn timing(&self, options: &Options, notices: &mut Vec<String>) -> Result<Timing> {
        let found = if let Some(table) = self.table {
            Some(self.by_table(table, options, notices)?)
        } else if let Some(root_date) = self.root_date {
            Some(self.by_root(root_date, options)?)
        } else if options.ignore_dates {
            None
        } else if let Some(timing) = self.by_annotations(options, notices)? {
            Some(timing)
        } else {
            self.by_labels(options, notices)?
        };
        if found.is_none() && options.time_scale.is_none() && options.time_unit.is_none() {
            notices.push(self.unconfirmed());
        }
        found.unwrap_or_default().with_options(options, notices)
    }

    fn unconfirmed(&self) -> String {
        let advice = match self.tree.label(self.tree.root()).starts_with("NODE_") {
            true => "augur writes them in substitutions; if this is its tree, add --node-data",
            false => "if they are substitutions on a clock tree, give --time-scale",
        };
        format!("No dates confirm that the branch lengths are times, or give their unit: {advice}.")
    }

    fn kept_tips(&self) -> Vec<usize> {
        self.tree.tips().filter(|&tip| !self.dropped[tip]).collect()
    }

    fn labels(&self, nodes: &[usize]) -> Vec<&str> {
        nodes.iter().map(|&node| self.tree.label(node)).collect()
    }

    fn by_root(&self, root_date: f64, options: &Options) -> Result<Timing> {
        if let Some(unit) = options
            .time_unit
            .as_ref()
            .filter(|&u| *u != TimeUnit::Years)
        {
            let problem =
                format!("--time-unit is {unit}, but this tree's nodes are dated in years");
            return Err(Error::Option(problem));
        }
        let last_date = root_date + self.tree.age(self.tree.root());
        Ok(Timing {
            calendar: Some(Calendar::new(last_date, TimeUnit::Years)?),
            unit: Some(TimeUnit::Years),
            youngest_age: None,
            confirmed: true,
        })
    }

    fn by_table(
        &self,
        table: &DateTable,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Timing> {
        let nodes = self.kept_tips();
        let claim = Claim {
            place: table.file().to_owned(),
            readings: table.readings(&self.labels(&nodes), options.date_order, notices)?,
            nodes,
        };
        match self.best(&claim, options) {
            Some(found) if found.agreement.holds => self.accept(&claim, found, options, notices),
            _ => Err(self.contradiction(&claim, options, "")),
        }
    }

    fn by_annotations(
        &self,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Option<Timing>> {
        let useful =
            |(node, text): &&(usize, String)| !self.dropped[*node] && !Date::is_missing(text);
        let dated = self.annotations.iter().filter(useful);
        let (nodes, texts): (Vec<usize>, Vec<_>) = dated
            .map(|(node, text)| (*node, Some(text.as_str())))
            .unzip();
        if nodes.is_empty() {
            return Ok(None);
        }
        let mut notations = Notation::calendars(options.date_order);
        notations.push(Notation::Age);
        let readings = Reading::all(&texts, &notations);
        let claim = Claim {
            place: "the annotations".to_owned(),
            readings: readings.map_err(|fault| self.impossible(&nodes, fault))?,
            nodes,
        };
        match self.best(&claim, options) {
            Some(found) if found.agreement.confirms => {
                self.accept(&claim, found, options, notices).map(Some)
            }
            Some(found) if found.agreement.holds => Ok(None),
            _ => Err(self.contradiction(&claim, options, IF_NOT_DATES)),
        }
    }

    fn by_labels(&self, options: &Options, notices: &mut Vec<String>) -> Result<Option<Timing>> {
        let tips = self.kept_tips();
        let stride = tips.len().div_ceil(TRIAL).max(1);
        let trial: Vec<usize> = tips.iter().copied().step_by(stride).collect();
        let fields = LabelField::find(&self.labels(&trial));
        let is_confirmed = |found: &Match| {
            // Two numbers agree with two depths too easily.
            found.agreement.confirms && (found.notation != Notation::Age || found.dates > 2)
        };
        for field in &fields {
            let claim = self.label_claim(field, &trial, options)?;
            if self.best(&claim, options).filter(is_confirmed).is_none() {
                continue;
            }
            let claim = self.label_claim(field, &tips, options)?;
            if let Some(found) = self.best(&claim, options).filter(is_confirmed) {
                return self.accept(&claim, found, options, notices).map(Some);
            }
        }
        match fields
            .first()
            .filter(|f| f.certainty() > Certainty::Possible)
        {
            Some(field) => self.unconfirmed_labels(field, &tips, options, notices),
            None => Ok(None),
        }
    }

    /// Labels that look like dates did not confirm the tree: either they cannot, or it is wrong.
    fn unconfirmed_labels(
        &self,
        field: &LabelField,
        tips: &[usize],
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Option<Timing>> {
        let claim = self.label_claim(field, tips, options)?;
        let is_certain = field.certainty() == Certainty::Certain;
        let Some(found) = self.best(&claim, options) else {
            return Ok(None);
        };
        if found.agreement.holds {
            return match is_certain && options.time_unit.is_some() {
                true => self.accept(&claim, found, options, notices).map(Some),
                false => Ok(None),
            };
        }
        // Years in the names of species or isolates need not be what the tree was dated by. But
        // uneven tips, in a tree far too short for those years, are the mark of substitutions.
        let uneven = tips.iter().any(|&tip| self.tree.age(tip) > 0.0);
        let too_short = self.tree.root_height() < self.pairs(&claim, &claim.readings[0]).spread();
        if is_certain || (uneven && too_short) {
            return Err(self.contradiction(&claim, options, IF_NOT_DATES));
        }
        notices.push("The labels seem to hold years, which do not agree with the tips' depths and were not used.".into());
        Ok(None)
    }

    /// A field that is not certainly a date may be anything, so its faults only rule it out.
    fn label_claim(&self, field: &LabelField, tips: &[usize], options: &Options) -> Result<Claim> {
        let notations = field.notations(options.date_order);
        let is_certain = field.certainty() == Certainty::Certain;
        let is_readable = |text: &&str| notations.iter().any(|&n| Date::parse(text, n).is_some());
        let texts = self.labels(tips).into_iter().map(|label| field.text(label));
        let texts: Vec<_> = texts
            .map(|text| text.filter(|text| is_certain || is_readable(text)))
            .collect();
        let readings = match Reading::all(&texts, &notations) {
            Err(fault) if is_certain => return Err(self.impossible(tips, fault)),
            readings => readings.unwrap_or_default(),
        };
        let example = texts.iter().flatten().next().unwrap_or(&"");
        Ok(Claim {
            place: format!("the labels (such as {})", quote(example)),
            nodes: tips.to_vec(),
            readings,
        })
    }

    fn pairs(&self, claim: &Claim, reading: &Reading) -> Pairs {
        let ages: Vec<f64> = claim.nodes.iter().map(|&n| self.tree.age(n)).collect();
        Pairs::new(reading, &ages)
    }

    /// Of equally good matches the first is taken: dates before ages, and years before days.
    fn best(&self, claim: &Claim, options: &Options) -> Option<Match> {
        let mut best: Option<Match> = None;
        for reading in &claim.readings {
            let pairs = self.pairs(claim, reading);
            let units = match (&options.time_unit, reading.notation) {
                (_, Notation::Age) => &[TimeUnit::Years][..],
                (Some(unit), _) => std::slice::from_ref(unit),
                (None, _) => &TimeUnit::CALENDAR[..],
            };
            for unit in units {
                let agreement = pairs.in_unit(unit);
                let misfits = agreement.outliers.len();
                if let Some(best) = best
                    .as_mut()
                    .filter(|b| b.agreement.outliers.len() <= misfits)
                {
                    let other_order = ![best.notation, Notation::Age].contains(&reading.notation);
                    best.ambiguous |= other_order && best.agreement.outliers.len() == misfits;
                    continue;
                }
                best = Some(Match {
                    notation: reading.notation,
                    unit: unit.clone(),
                    agreement,
                    dates: pairs.len(),
                    ambiguous: false,
                });
                if misfits == 0 {
                    break;
                }
            }
        }
        best
    }

    fn accept(
        &self,
        claim: &Claim,
        found: Match,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Timing> {
        let (place, agreement) = (&claim.place, &found.agreement);
        if found.ambiguous {
            let reason = format!(
                "the dates in {place} could have the day or the month first, and the tree does not settle it; give --date-order day-first or month-first"
            );
            return Err(Error::refused(self.name, reason));
        }
        let mut timing = Timing {
            confirmed: agreement.confirms,
            ..Timing::default()
        };
        let meaning = if found.notation == Notation::Age {
            timing.youngest_age = Some(0.0 - agreement.origin);
            "ages before present".to_owned()
        } else if YEARS.contains(&agreement.origin) {
            timing.calendar = Some(Calendar::new(agreement.origin, found.unit.clone())?);
            timing.unit = Some(found.unit.clone());
            format!("dates, with branch lengths in {}", found.unit)
        } else {
            "times that run forwards, but are not years of the calendar".to_owned()
        };
        let agreeing = found.dates - agreement.outliers.len();
        notices.push(format!(
            "The values in {place} are read as {meaning}; {agreeing} of {} agree with the tree.",
            found.dates
        ));
        if !agreement.confirms && timing.unit.is_some() && options.time_unit.is_none() {
            notices.push("The dates are too close together to confirm that unit; if it is wrong, give --time-unit.".into());
        }
        if !agreement.outliers.is_empty() {
            notices.push(format!(
                "These keep their place in the tree, which is not at their date: {}.",
                self.outliers(claim, agreement)
            ));
        }
        Ok(timing)
    }

    fn outliers(&self, claim: &Claim, agreement: &Agreement) -> String {
        let nodes = agreement.outliers.iter().map(|&at| claim.nodes[at]);
        list_names(nodes.map(|node| match self.tree.is_tip(node) {
            true => self.tree.label(node),
            false => "an inner node",
        }))
    }

    fn impossible(&self, nodes: &[usize], (position, problem): (usize, String)) -> Error {
        let node = self.tree.describe(nodes[position]);
        let reason = format!("at {node}, {problem}; correct it, or give --dates or --ignore-dates");
        Error::refused(self.name, reason)
    }

    fn contradiction(&self, claim: &Claim, options: &Options, otherwise: &str) -> Error {
        let place = &claim.place;
        let rate = |reading| self.pairs(claim, reading).proportional_rate();
        let reason = match (
            claim.readings.iter().find_map(rate),
            self.best(claim, options),
        ) {
            (Some(rate), _) => format!(
                "the branch lengths are proportional to the dates in {place}, but not in their unit. For a clock tree in substitutions, give --time-scale {} (and no other --time-unit than the dates'); dates from a spreadsheet must be written as 2016-06-20, not as day numbers",
                significant(rate * options.time_scale.unwrap_or(1.0))
            ),
            (None, found) => format!(
                "this is not a time tree: its depths contradict the dates in {place}, of which only {} agree with a root height of {}. If its branch lengths are substitutions, {RUN_FIRST}{otherwise}",
                found.map_or("none".to_owned(), |found| {
                    let agreeing = found.dates - found.agreement.outliers.len();
                    format!("{agreeing} of {}", found.dates)
                }),
                significant(self.tree.root_height())
            ),
        };
        Error::refused(self.name, reason)
    }
}

const IF_NOT_DATES: &str = ". If those are not its sampling dates, give --ignore-dates";
