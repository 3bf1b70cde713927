//! Trees of unlinked loci, on one time axis.

use std::ops::ControlFlow;

use super::TreeFile;
use super::prepare::{Preparation, Prepared};
use super::stream::{Ending, for_each_tree};
use crate::dates::Timing;
use crate::limits::{MAX_KEPT_TIPS, MAX_LOCI};
use crate::{Error, Genealogy, Input, Options, Result, six_digits};

/// The most notices from the reading of single loci that are passed on.
const MAX_NOTICES: usize = 12;

/// Dates closer than this, a third of a day in years, differ only by rounding.
const SAME_DATE: f64 = 1e-3;

/// A locus with its place in the input.
type Named = (String, Prepared);

/// The only tree of the input, as a locus. With a factor of 1 it is just a tree.
pub(super) fn single(one: Prepared, options: &Options) -> Result<Input> {
    require_a_drop([&one].into_iter(), options)?;
    let ploidy = ploidy(options, 1)?;
    let genealogy = match ploidy[..] {
        [1.0] => Genealogy::Tree(one.tree),
        _ => Genealogy::Loci {
            trees: vec![(one.tree, 0.0)],
            ploidy,
        },
    };
    Ok(Input::new(genealogy, one.timing, one.notices))
}

/// Takes each of the files' `count` trees as a locus.
pub(super) fn several(
    files: &mut [TreeFile],
    count: usize,
    preparation: Preparation<'_>,
    options: &Options,
) -> Result<Input> {
    if count > MAX_LOCI {
        return Err(Error::Option(format!(
            "{count} loci are over the limit of {MAX_LOCI}; give fewer or, if the trees come from an MCMC run, --trees-are posterior"
        )));
    }
    if preparation.has_node_data() {
        let problem = "node data belong to one tree; give each locus as Auspice JSON, or with lengths in time";
        return Err(Error::Option(problem.into()));
    }
    if let Some(file) = files.iter().find(|file| file.ending == Ending::WithinTree) {
        let reason = "the file ends in the middle of a tree; complete that locus, or remove it";
        return Err(Error::refused(file.source.name(), reason));
    }
    let ploidy = ploidy(options, count)?;
    // The last date is that of all loci together, not of each.
    let each = Options {
        last_date: None,
        ..options.clone()
    };
    let loci = read(files, &preparation.with_options(&each))?;
    if loci.len() != count {
        let reason = "the input changed while it was being read; try again";
        return Err(Error::refused(files[0].source.name(), reason));
    }

    require_a_drop(loci.iter().map(|(_, one)| one), options)?;
    let mut notices = merged_notices(&loci);
    notices.extend(repeated_tree(&loci));
    let (timing, offsets) = align(&loci, &mut notices)?;
    let wholes = loci
        .iter()
        .zip(&offsets)
        .map(|((_, one), offset)| offset - one.pruned.unwrap_or(0.0));
    let timing = timing.with_options_at(wholes.fold(0.0, f64::min), options, &mut notices)?;
    let trees = loci.into_iter().map(|(_, one)| one.tree).zip(offsets);
    let trees = trees.collect();
    let genealogy = Genealogy::Loci { trees, ploidy };
    Ok(Input::new(genealogy, timing, notices))
}

fn require_a_drop<'a>(
    mut loci: impl Iterator<Item = &'a Prepared>,
    options: &Options,
) -> Result<()> {
    let drops = options.drop.is_some() || !options.drop_matching.is_empty();
    if drops && loci.all(|one| one.pruned.is_none()) {
        return Err(Error::Option(
            "--drop matches no tip of any locus; check the names".into(),
        ));
    }
    Ok(())
}

fn ploidy(options: &Options, loci: usize) -> Result<Vec<f64>> {
    match options.ploidy.len() {
        0 => Ok(vec![1.0; loci]),
        given if given == loci => Ok(options.ploidy.clone()),
        given => Err(Error::Option(format!(
            "--ploidy has {given} factor(s), but the input has {loci} tree(s); give one for each, in their order"
        ))),
    }
}

fn read(files: &mut [TreeFile], preparation: &Preparation<'_>) -> Result<Vec<Named>> {
    let (mut loci, mut tips) = (Vec::new(), 0);
    for file in files {
        let path = file.source.name().to_owned();
        let (alone, before) = (file.runs.values().sum::<usize>() == 1, loci.len());
        for_each_tree(&mut file.source, file.format, |entry| {
            let name = match alone {
                true => path.clone(),
                false => format!("{path}, tree {}", loci.len() - before + 1),
            };
            let prepared = preparation.run(entry.parse()?, &name);
            let one = match prepared.and_then(|(_, verdict)| verdict) {
                Err(Error::Option(problem)) => Err(Error::refused(&name, problem)),
                other => other,
            }?;
            tips += one.tree.tip_count();
            if tips > MAX_KEPT_TIPS {
                let reason = format!("the loci pass the limit of {MAX_KEPT_TIPS} tips; give fewer");
                return Err(Error::refused(&name, reason));
            }
            loci.push((name, one));
            Ok(ControlFlow::Continue(()))
        })?;
    }
    Ok(loci)
}

/// The common axis, and the age on it of each locus's youngest tip.
fn align(loci: &[Named], notices: &mut Vec<String>) -> Result<(Timing, Vec<f64>)> {
    let (
        first_name,
        Prepared {
            timing: first,
            pruned: first_pruned,
            ..
        },
    ) = &loci[0];
    require_calendars(loci)?;
    let mut offsets = Vec::new();
    for (name, Prepared { timing, pruned, .. }) in loci {
        let (own, expected) = (anchor(timing), anchor(first));
        if own != expected {
            let reason = format!(
                "this locus has {own}, but {first_name} has {expected}, so they cannot be aligned; date every tip with --dates or, if the loci's youngest tips are simultaneous, give --ignore-dates"
            );
            return Err(Error::refused(name, reason));
        }
        if timing.unit != first.unit {
            let [own, expected] = [timing, first].map(|timing| match &timing.unit {
                Some(unit) => unit.to_string(),
                None => "an unknown unit".into(),
            });
            let reason = format!(
                "this locus is in {own}, but {first_name} is in {expected}; write all the trees in one unit of time, and name it with --time-unit"
            );
            return Err(Error::refused(name, reason));
        }
        offsets.push(match (&first.calendar, &timing.calendar) {
            (Some(common), Some(own)) => common.age(own.last_date()),
            _ if own == UNDATED => pruned.unwrap_or(0.0) - first_pruned.unwrap_or(0.0),
            _ => timing.youngest_age.unwrap_or(0.0) - first.youngest_age.unwrap_or(0.0),
        });
    }
    let youngest = offsets.iter().copied().fold(0.0, f64::min);
    offsets.iter_mut().for_each(|offset| *offset -= youngest);
    notices.push(match anchor(first) {
        UNDATED => "the loci have no dates, so their youngest tips were taken as simultaneous; if they are not, give --dates".into(),
        anchor => format!(
            "the loci were aligned by their {anchor}; their youngest tips are up to {} {} apart",
            six_digits(offsets.iter().copied().fold(0.0, f64::max)),
            first.unit.as_ref().map_or("units".into(), ToString::to_string)
        ),
    });
    Ok((first.clone().starting_at(youngest), offsets))
}

/// Refuses dates that give no calendar, unless they put all the loci at one time.
fn require_calendars(loci: &[Named]) -> Result<()> {
    let mut bare = (loci.iter()).filter_map(|(name, one)| Some((name, one.timing.bare_date?)));
    let Some((name, date)) = bare.next() else {
        return Ok(());
    };
    let others_dated = loci.iter().any(|(_, one)| anchor(&one.timing) != UNDATED);
    if others_dated || bare.any(|(_, other)| (other - date).abs() > SAME_DATE) {
        let reason = "this locus's dates give no calendar to align it by; give --time-unit or, if they are not calendar dates, ages before present with --dates";
        return Err(Error::refused(name, reason));
    }
    Ok(())
}

const UNDATED: &str = "no dates";

/// What places a locus in time.
fn anchor(timing: &Timing) -> &'static str {
    match (&timing.calendar, timing.youngest_age) {
        (Some(_), _) => "dates",
        (None, Some(_)) => "ages before present",
        (None, None) => UNDATED,
    }
}

/// Each different notice once, with the loci that gave it.
fn merged_notices(loci: &[Named]) -> Vec<String> {
    let mut distinct: Vec<(&String, &String, usize)> = Vec::new();
    for (name, one) in loci {
        for notice in &one.notices {
            match distinct.iter_mut().find(|(known, ..)| *known == notice) {
                Some((.., count)) => *count += 1,
                None => distinct.push((notice, name, 1)),
            }
        }
    }
    let shown = distinct.iter().take(MAX_NOTICES);
    let shown = shown.map(|&(notice, name, count)| match count {
        1 => format!("{name}: {notice}"),
        _ if count == loci.len() => format!("every locus: {notice}"),
        _ => format!("{name} and {} more: {notice}", count - 1),
    });
    let rest = (distinct.len() > MAX_NOTICES).then(|| {
        let count = distinct.len() - MAX_NOTICES;
        format!("the loci gave {count} more notice(s); `skyshoe inspect --pick-tree N` shows those of one")
    });
    shown.chain(rest).collect()
}

fn repeated_tree(loci: &[Named]) -> Option<String> {
    loci.iter().enumerate().find_map(|(index, (name, one))| {
        let mut earlier = loci[..index].iter();
        let (twin, _) = earlier.find(|(_, other)| other.tree == one.tree)?;
        Some(format!(
            "{name} is the same tree as {twin}, and counting one genealogy twice makes the band too narrow; remove the copy"
        ))
    })
}
