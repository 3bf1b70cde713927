//! The sampling times of sequences. With no tree to test them against, only what is plainly a date
//! is used, and anything ambiguous is refused.

use super::{
    Calendar, Certainty, Date, DateTable, LabelField, Notation, Reading, TimeUnit, Timing,
};
use crate::message::quote;
use crate::{Error, Options, Result, Source, list_names};

/// Bare numbers are years only if all of them are in this range.
const YEARS: std::ops::Range<f64> = 1000.0..2200.0;
const TWO_DAYS: f64 = 2.0 / 365.0;

/// The youngest and oldest possible age of each sequence, and the axis that they are on.
///
/// `all` adds the names that were dropped, and `calibrations` are the dates that the file itself lists.
pub(crate) fn date_sequences(
    file: &str,
    names: &[&str],
    all: &[&str],
    calibrations: &[(String, String)],
    options: &Options,
    notices: &mut Vec<String>,
) -> Result<(Vec<[f64; 2]>, Timing)> {
    let Some((place, readings)) = find(file, names, calibrations, options, notices)? else {
        notices.push(
            "no sampling dates were found, so all sequences are taken to be of one age; if they are not, give --dates, or --age-field for ages in their names".into(),
        );
        return Ok((
            vec![[0.0; 2]; names.len()],
            Timing::default().with_options(options, notices)?,
        ));
    };
    let Reading { notation, dates } =
        choose(readings, &place).map_err(|reason| Error::refused(file, reason))?;
    let undated = list_names(
        names
            .iter()
            .zip(&dates)
            .filter(|(_, date)| date.is_none())
            .map(|(name, _)| name),
    );
    if !undated.is_empty() {
        let reason = format!(
            "there is no date in {place} for {undated}; give each at least a year with --dates, or leave them out with --drop"
        );
        return Err(Error::refused(file, reason));
    }

    let spans: Vec<[f64; 2]> = dates
        .iter()
        .flatten()
        .map(|&date| span(date, notation))
        .collect();
    let last = latest(&dates, notation);
    let mut timing = Timing::default();
    if notation == Notation::Age {
        timing.youngest_age = Some(0.0 - last);
    } else {
        let unit = options.time_unit.clone().unwrap_or(TimeUnit::Years);
        (timing.calendar, timing.unit) = (Some(Calendar::new(last, unit.clone())?), Some(unit));
    }
    let age = |time: f64| {
        timing
            .calendar
            .as_ref()
            .map_or(last - time, |calendar| calendar.age(time))
    };
    let ages = spans.iter().map(|span| span.map(age)).collect();
    // The last date is that of the whole file's youngest sequence.
    let mut youngest_of_all = 0.0;
    if options.last_date.is_some()
        && all.len() > names.len()
        && let Some((_, readings)) = find(file, all, calibrations, options, &mut Vec::new())?
        && let Some(whole) = readings
            .iter()
            .find(|reading| reading.notation == notation)
            .or(readings.first())
    {
        youngest_of_all = age(latest(&whole.dates, whole.notation));
    }

    let meaning = if notation == Notation::Age {
        "ages before present"
    } else {
        "sampling dates"
    };
    notices.push(match spans.iter().filter(|span| span[0] != span[1]).count() {
        0 => format!("the values in {place} are read as {meaning}"),
        partial => format!("the values in {place} are read as {meaning}; {partial} are partial, and are sampled within their ranges"),
    });
    Ok((
        ages,
        timing.with_options_at(youngest_of_all, options, notices)?,
    ))
}

fn latest(dates: &[Option<Date>], notation: Notation) -> f64 {
    let ends = dates.iter().flatten().map(|&date| span(date, notation)[0]);
    ends.fold(f64::NEG_INFINITY, f64::max)
}

/// Where the dates are, and each way to read them.
fn find(
    file: &str,
    names: &[&str],
    calibrations: &[(String, String)],
    options: &Options,
    notices: &mut Vec<String>,
) -> Result<Option<(String, Vec<Reading>)>> {
    if let Some(path) = &options.dates {
        let table = DateTable::read(&mut Source::open(path)?)?;
        // Tables often know a FASTA record only by the first word of its header.
        let first_words: Vec<&str> = names
            .iter()
            .map(|name| name.split_whitespace().next().unwrap_or(name))
            .collect();
        let readings = (table.readings(names, options.date_order, notices)).or_else(|error| {
            table
                .readings(&first_words, options.date_order, notices)
                .or(Err(error))
        })?;
        return Ok(Some((table.place(), readings)));
    }
    let calendars = Notation::calendars(options.date_order);
    let (place, texts, notations): (_, Vec<Option<&str>>, _) =
        if let Some(field) = options.age_field {
            (
                "the names",
                names.iter().map(|name| nth_field(name, field)).collect(),
                vec![Notation::Age],
            )
        } else if options.ignore_dates {
            return Ok(None);
        } else if !calibrations.is_empty() {
            let listed: std::collections::HashMap<&str, &str> = calibrations
                .iter()
                .map(|(name, date)| (&**name, &**date))
                .collect();
            (
                "TIPCALIBRATION",
                names.iter().map(|name| listed.get(name).copied()).collect(),
                calendars,
            )
        } else if let Some(field) = date_field(file, names)? {
            (
                "the names",
                names.iter().map(|name| field.text(name)).collect(),
                calendars,
            )
        } else {
            return Ok(None);
        };
    let readings = Reading::all(&texts, &notations).map_err(|(position, problem)| {
        Error::refused(
            file,
            format!(
                "for sequence {}, {problem}; correct it, or give --dates",
                quote(names[position])
            ),
        )
    })?;
    let example = texts.iter().flatten().next().unwrap_or(&"");
    Ok(Some((
        format!("{place} (such as {})", quote(example)),
        readings,
    )))
}

/// The field of the names that is plainly a date, if there is just one.
fn date_field(file: &str, names: &[&str]) -> Result<Option<LabelField>> {
    let fields = LabelField::find(names);
    let Some((&first, rest)) = fields.split_first() else {
        return Ok(None);
    };
    // Databases add the date of submission to that of collection.
    for other in rest
        .iter()
        .filter(|other| other.certainty() == Certainty::Certain)
    {
        let differs = |name: &&&str| {
            first
                .text(name)
                .zip(other.text(name))
                .is_some_and(|(a, b)| a != b)
        };
        let twofold: Vec<&&str> = names.iter().filter(differs).collect();
        if 2 * twofold.len() > names.len() {
            let reason = format!(
                "the names hold two dates each, as in {}; take out of them the one that is not the sampling date, or give --dates",
                quote(twofold[0])
            );
            return Err(Error::refused(file, reason));
        }
    }
    Ok((first.certainty() > Certainty::Possible).then_some(first))
}

/// A part of a name, counted from 1, or from the end if negative.
fn nth_field(name: &str, field: isize) -> Option<&str> {
    let mut parts = name.split(['_', '|', '/', '@', ' ']);
    let skipped = field.unsigned_abs().checked_sub(1)?;
    if field > 0 {
        parts.nth(skipped)
    } else {
        parts.nth_back(skipped)
    }
}

fn choose(mut readings: Vec<Reading>, place: &str) -> Result<Reading, String> {
    if matches!(
        readings[..],
        [Reading {
            notation: Notation::Age,
            ..
        }]
    ) {
        return Ok(readings.remove(0));
    }
    let is_calendar = |reading: &Reading| {
        reading
            .dates
            .iter()
            .flatten()
            .all(|date| YEARS.contains(&date.value))
    };
    readings.retain(|reading| reading.notation != Notation::Age && is_calendar(reading));
    match readings.len() {
        0 => Err(format!(
            "the numbers in {place} are not calendar years, so they could run either way; give ages before present with --dates, in a column named \"age\""
        )),
        1 => Ok(readings.remove(0)),
        _ => Err(format!(
            "the dates in {place} could have the day or the month first; give --date-order day-first or month-first"
        )),
    }
}

/// The latest and the earliest time that a date allows. A day, or a number's last digit, is exact.
fn span(date: Date, notation: Notation) -> [f64; 2] {
    let width = date.latest - date.earliest;
    let digits = -width.log10();
    let is_rounding = (digits - digits.round()).abs() < 1e-3 && digits > -0.5;
    let is_exact = match notation {
        Notation::Age => is_rounding || width < 1e-9 * date.value.abs().max(1.0),
        Notation::Calendar(_) => width < TWO_DAYS || (is_rounding && digits > 0.5),
    };
    if is_exact {
        [date.value; 2]
    } else {
        [date.latest, date.earliest]
    }
}
