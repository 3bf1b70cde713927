//! Event tables: `time`, `event` and, optionally, `count`.

use skyshoe_genealogy::Events;

use crate::dates::Timing;
use crate::limits::MAX_TIPS;
use crate::message::quote;
use crate::table::names_all;
use crate::{Error, Format, Genealogy, Input, Inspection, Options, Result, Shape, Source, Table};

const COLUMNS: [&str; 2] = ["time", "event"];
const COUNT_NAMES: [&str; 4] = ["count", "counts", "n", "number"];

pub(crate) fn inspect(source: &mut Source, options: &Options) -> Result<Inspection> {
    options.refuse_those_for_trees("an event table")?;
    refuse_names(options)?;
    let preview = Table::preview(source)?;
    if !preview.top_rows().any(|row| names_all(&row, &COLUMNS)) {
        return Err(explain(preview.lacks(&COLUMNS)));
    }
    let mut table = Table::read(source)?.without_comments();
    let [time, event] = table.take_columns(COLUMNS)?;
    let times = table.numbers(time)?;
    let counts = match COUNT_NAMES
        .iter()
        .find_map(|name| table.column(name).transpose())
        .transpose()?
    {
        Some(column) => table.numbers(column)?,
        None => vec![1.0; times.len()],
    };

    let scale = options.time_scale.unwrap_or(1.0);
    let (mut samples, mut coalescences) = (Vec::new(), Vec::new());
    for ((row, time), count) in table.rows().zip(times).zip(counts) {
        let list = match row.cell(event).to_lowercase().trim_end_matches(['.', 's']) {
            "sample" | "sampling" | "tip" => &mut samples,
            "coalescence" | "coalescent" | "coal" => &mut coalescences,
            _ => {
                let event = quote(row.cell(event));
                return Err(row.error(format!("the event {event} is not sample or coalescence")));
            }
        };
        if time < 0.0 {
            return Err(row.error("the time is negative; times are ages, which grow into the past"));
        }
        if count < 0.0 || count.fract() != 0.0 {
            return Err(row.error("the count must be a whole number, and not negative"));
        }
        if list.len() as f64 + count > MAX_TIPS as f64 {
            return Err(row.error(format!("the limit is {MAX_TIPS} events of each kind")));
        }
        list.resize(list.len() + count as usize, time * scale);
    }

    let file = source.name();
    let refused = |error| Error::refused(file, error);
    let events = Events::new(samples, coalescences).map_err(refused)?;
    let youngest = events.samples()[0];
    let events = events.shifted(-youngest).map_err(refused)?;
    let shape = Shape::of_events(&events);
    let mut notices = Vec::new();
    let verdict = Timing::of_events(youngest, options, &mut notices).and_then(|timing| {
        crate::input::require_exposure(&events, file)?;
        Ok(Input::new(Genealogy::Events(events), timing, notices))
    });
    Ok(Inspection {
        format: Format::EventTable,
        trees: 0,
        shape,
        verdict,
    })
}

/// A table is what is left when no other format fits, so its error must cover them all.
fn explain(error: Error) -> Error {
    match error {
        Error::Refused { file, reason } => Error::refused(
            &file,
            format!(
                "not a tree (Newick, NEXUS, Auspice JSON), an alignment or an event table: {reason}"
            ),
        ),
        other => other,
    }
}

fn refuse_names(options: &Options) -> Result<()> {
    let chooses_tips = options.keep.is_some()
        || options.drop.is_some()
        || !options.keep_matching.is_empty()
        || !options.drop_matching.is_empty();
    if chooses_tips || options.dates.is_some() {
        let problem = "an event table has no names, so --dates, --keep and --drop cannot apply; for a calendar, give --last-date";
        return Err(Error::Option(problem.to_owned()));
    }
    Ok(())
}
