//! Testing one set of dates against a tree.

use skyshoe_genealogy::Tree;

use super::agreement::{Agreement, Pairs};
use super::{Calendar, Notation, Reading, TimeUnit, Timing};
use crate::{Error, Options, Result, list_names, six_digits};

/// The advice for any tree that is not a time tree.
pub(crate) const RUN_FIRST: &str = "root and date it first, with TreeTime, LSD2, treedater or BEAST, and give the time tree that results";

/// Numbers that run forwards are taken for years only if the last is in this range.
const YEARS: std::ops::Range<f64> = 1000.0..2200.0;

/// The ways to read the dates of some nodes from one place.
pub(super) struct Claim<'a> {
    pub(super) file: &'a str,
    pub(super) tree: &'a Tree,
    /// Where the dates are, for messages.
    pub(super) place: String,
    pub(super) nodes: Vec<usize>,
    pub(super) readings: Vec<Reading>,
}

/// The reading and the unit that fit a tree best.
pub(super) struct Match {
    pub(super) notation: Notation,
    unit: TimeUnit,
    pub(super) agreement: Agreement,
    pub(super) dates: usize,
    /// Another order of day and month fits as well.
    ambiguous: bool,
}

impl Claim<'_> {
    pub(super) fn pairs(&self, reading: &Reading) -> Pairs {
        let ages: Vec<f64> = self.nodes.iter().map(|&n| self.tree.age(n)).collect();
        Pairs::new(reading, &ages)
    }

    /// Of equally good matches the first is taken: dates before ages, and years before days.
    pub(super) fn best(&self, options: &Options) -> Option<Match> {
        let mut best: Option<Match> = None;
        for reading in &self.readings {
            let pairs = self.pairs(reading);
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

    pub(super) fn accept(
        &self,
        found: Match,
        options: &Options,
        notices: &mut Vec<String>,
    ) -> Result<Timing> {
        let (place, agreement) = (&self.place, &found.agreement);
        if found.ambiguous {
            let reason = format!(
                "the dates in {place} could have the day or the month first, and the tree does not settle it; give --date-order day-first or month-first"
            );
            return Err(Error::refused(self.file, reason));
        }
        let mut timing = Timing {
            confirmed: agreement.confirms,
            ..Timing::default()
        };
        let meaning = if found.notation == Notation::Age {
            timing.youngest_age = Some(0.0 - agreement.origin);
            "ages before present".to_owned()
        } else if !agreement.confirms && options.time_unit.is_none() {
            timing.bare_date = Some(agreement.origin);
            "dates, but too alike to show the unit of time (for a calendar, give --time-unit)"
                .to_owned()
        } else if YEARS.contains(&agreement.origin) {
            timing.calendar = Some(Calendar::new(agreement.origin, found.unit.clone())?);
            timing.unit = Some(found.unit.clone());
            format!("dates, with branch lengths in {}", found.unit)
        } else {
            timing.bare_date = Some(agreement.origin);
            "times that run forwards, but are not years of the calendar".to_owned()
        };
        notices.push(format!(
            "the values in {place} are read as {meaning}; {} agree with the tree",
            found.score()
        ));
        if !agreement.outliers.is_empty() {
            notices.push(format!(
                "these keep their place in the tree, which is not at their date: {}",
                self.outliers(agreement)
            ));
        }
        Ok(timing)
    }

    fn outliers(&self, agreement: &Agreement) -> String {
        let nodes = agreement.outliers.iter().map(|&at| self.nodes[at]);
        list_names(nodes.map(|node| match self.tree.is_tip(node) {
            true => self.tree.label(node),
            false => "an inner node",
        }))
    }

    /// Why the tree is refused. `otherwise` adds a remedy for dates that were only guessed.
    pub(super) fn contradiction(&self, options: &Options, otherwise: &str) -> Error {
        let place = &self.place;
        let rate = |reading| self.pairs(reading).proportional_rate();
        let unstated = Options {
            time_unit: None,
            ..options.clone()
        };
        if let Some(stated) = &options.time_unit
            && let Some(found) = self
                .best(&unstated)
                .filter(|found| found.agreement.confirms)
        {
            let unit = found.unit;
            let reason = format!(
                "the dates in {place} show that the branch lengths are in {unit}, not {stated}; leave out --time-unit, or convert the lengths with --time-scale"
            );
            return Error::refused(self.file, reason);
        }
        let reason = match self.readings.iter().find_map(rate) {
            Some(rate) if (rate - 365.0).abs() < 5.0 => format!(
                "the dates in {place} count days, as a spreadsheet stores them; write them as 2016-06-20"
            ),
            Some(rate) => format!(
                "the branch lengths are proportional to the dates in {place}, but in another unit, as in a clock tree in substitutions; --time-scale {} gives them the dates' unit{otherwise}",
                six_digits(rate * options.time_scale.unwrap_or(1.0))
            ),
            None => format!(
                "this is not a time tree: its depths (up to {}) contradict the dates in {place}, of which {} agree. If its branch lengths are substitutions, {RUN_FIRST}{otherwise}",
                six_digits(self.tree.root_height()),
                self.best(options)
                    .map_or("none".into(), |found| found.score())
            ),
        };
        Error::refused(self.file, reason)
    }
}

impl Match {
    fn score(&self) -> String {
        let agreeing = self.dates - self.agreement.outliers.len();
        format!("{agreeing} of {}", self.dates)
    }
}
