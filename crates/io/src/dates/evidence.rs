//! Choosing a tree's calendar from the dates that come with it, and refusing a tree that belies them.

use skyshoe_genealogy::Tree;

use super::claim::{Claim, Match};
use super::{Calendar, Certainty, Date, DateTable, LabelField};
use super::{Notation, Reading, TimeUnit, Timing};
use crate::message::quote;
use crate::{Error, Options, Result};

/// Tips on which a field of the labels is tried, before it is read from all of them.
const TRIAL: usize = 2000;
const IF_NOT_DATES: &str = ". If those are not its sampling dates, give --ignore-dates";

/// A tree, and everything that may say when its tips were sampled.
pub(crate) struct Evidence<'a> {
    pub(crate) name: &'a str,
    pub(crate) tree: &'a Tree,
    pub(crate) dropped: &'a [bool],
    pub(crate) root_date: Option<f64>,
    pub(crate) annotations: &'a [(usize, String)],
    pub(crate) table: Option<&'a DateTable>,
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
        format!("no dates confirm that the branch lengths are times, or give their unit: {advice}")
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
            confirmed: true,
            ..Timing::default()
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
            file: self.name,
            tree: self.tree,
            place: table.place(),
            readings: table.readings(&self.labels(&nodes), options.date_order, notices)?,
            nodes,
        };
        match claim.best(options) {
            Some(found) if found.agreement.holds => claim.accept(found, options, notices),
            _ => Err(claim.contradiction(options, "")),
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
            file: self.name,
            tree: self.tree,
            place: "the annotations".to_owned(),
            readings: readings.map_err(|fault| self.impossible(&nodes, fault))?,
            nodes,
        };
        match claim.best(options) {
            Some(found) if found.agreement.confirms => {
                claim.accept(found, options, notices).map(Some)
            }
            Some(found) if found.agreement.holds => Ok(None),
            _ => Err(claim.contradiction(options, IF_NOT_DATES)),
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
        let confirmation = |field, tips| -> Result<Option<(Claim<'_>, Match)>> {
            let claim = self.label_claim(field, tips, options)?;
            let found = claim.best(options).filter(is_confirmed);
            Ok(found.map(|found| (claim, found)))
        };
        for field in &fields {
            if stride > 1 && confirmation(field, &trial)?.is_none() {
                continue;
            }
            if let Some((claim, found)) = confirmation(field, &tips)? {
                return claim.accept(found, options, notices).map(Some);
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
        let Some(found) = claim.best(options) else {
            return Ok(None);
        };
        if found.agreement.holds {
            return match is_certain {
                true => claim.accept(found, options, notices).map(Some),
                false => Ok(None),
            };
        }
        // Years in the names of species or isolates need not be what the tree was dated by. But
        // uneven tips, in a tree far too short for those years, are the mark of substitutions.
        let uneven = tips.iter().any(|&tip| self.tree.age(tip) > 0.0);
        let too_short = self.tree.root_height() < claim.pairs(&claim.readings[0]).spread();
        if is_certain || (uneven && too_short) {
            return Err(claim.contradiction(options, IF_NOT_DATES));
        }
        notices.push("the labels seem to hold years, which do not agree with the tips' depths and were not used".into());
        Ok(None)
    }

    /// A field that is not certainly a date may be anything, so what is no date in it is left out,
    /// unless it stands among years and has the form of an ISO date.
    fn label_claim(
        &self,
        field: &LabelField,
        tips: &[usize],
        options: &Options,
    ) -> Result<Claim<'_>> {
        let notations = field.notations(options.date_order);
        let must_be_date = |text: &str| match field.certainty() {
            Certainty::Certain => true,
            Certainty::Likely => text.matches('-').count() == 2,
            Certainty::Possible => false,
        };
        let is_date = |text: &str| notations.iter().any(|&n| Date::parse(text, n).is_some());
        let text = |label| field.text(label).filter(|t| must_be_date(t) || is_date(t));
        let texts: Vec<_> = self.labels(tips).into_iter().map(text).collect();
        let readings = match Reading::all(&texts, &notations) {
            Err(fault) if texts[fault.0].is_some_and(must_be_date) => {
                return Err(self.impossible(tips, fault));
            }
            readings => readings.unwrap_or_default(),
        };
        let example = texts.iter().flatten().next().unwrap_or(&"");
        Ok(Claim {
            file: self.name,
            tree: self.tree,
            place: format!("the labels (such as {})", quote(example)),
            nodes: tips.to_vec(),
            readings,
        })
    }

    fn impossible(&self, nodes: &[usize], (position, problem): (usize, String)) -> Error {
        let node = self.tree.describe(nodes[position]);
        let reason = format!("at {node}, {problem}; correct it, or give --dates or --ignore-dates");
        Error::refused(self.name, reason)
    }
}
