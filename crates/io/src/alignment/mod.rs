//! FASTA, NEXUS and PHYLIP alignments.

mod fasta;
mod nexus;
mod phylip;

use skyshoe_sequence::Alignment;

use crate::dates::date_sequences;
use crate::{Error, Format, Genealogy, Input, Options, Result, Source, TipFilter};

/// The most text that an alignment may have: 10,000 genomes of 100,000 sites.
const MAX_BYTES: usize = 1 << 30;

/// A sequence's name and its text.
type Record = (String, String);

/// What a readable alignment holds, and whether it can be analysed.
#[derive(Debug)]
pub struct AlignmentInspection {
    /// The file's format.
    pub format: Format,
    /// The sequences that the options keep.
    pub alignment: Alignment,
    /// The input, or the reason to refuse its dates.
    pub verdict: Result<Input>,
}

/// The one source, if there is no other and it holds an alignment.
pub fn lone_alignment(sources: &mut [Source]) -> Result<Option<&mut Source>> {
    let [source] = sources else { return Ok(None) };
    Ok(Format::of(source)?.is_alignment().then_some(source))
}

/// Reads an alignment and its sampling dates. Only sequences that cannot be read are an error.
pub fn inspect_alignment(source: &mut Source, options: &Options) -> Result<AlignmentInspection> {
    options.refuse_those_for_trees("an alignment")?;
    if options.time_scale.is_some() {
        return Err(Error::Option(
            "--time-scale applies to trees, but the input is an alignment; leave it out".into(),
        ));
    }
    let (format, file) = (Format::of(source)?, source.name().to_owned());
    let (mut records, calibrations) = match format {
        Format::Fasta => (fasta::read(&whole_text(source)?, &file)?, Vec::new()),
        Format::Phylip => (phylip::read(&whole_text(source)?, &file)?, Vec::new()),
        Format::NexusAlignment => nexus::read(source)?,
        _ => {
            return Err(Error::refused(
                &file,
                "this is not a FASTA, NEXUS or PHYLIP alignment",
            ));
        }
    };

    let mut notices = Vec::new();
    let all: Vec<String> = records.iter().map(|(name, _)| name.clone()).collect();
    let all: Vec<&str> = all.iter().map(String::as_str).collect();
    if records.len() > 1 {
        let mut kept = TipFilter::new(options)?
            .apply(&all, &mut notices)?
            .into_iter();
        records.retain(|_| kept.next() == Some(true));
    }
    let alignment = Alignment::from_text(records).map_err(|error| Error::refused(&file, error))?;

    let names: Vec<&str> = alignment.names().iter().map(String::as_str).collect();
    let verdict = date_sequences(&file, &names, &all, &calibrations, options, &mut notices).map(
        |(ages, timing)| {
            Input::new(
                Genealogy::Sequences(alignment.clone(), ages),
                timing,
                notices,
            )
        },
    );
    Ok(AlignmentInspection {
        format,
        alignment,
        verdict,
    })
}

/// Writes an alignment as FASTA, with each sequence on one line.
pub fn write_fasta(alignment: &Alignment, mut out: impl std::io::Write) -> std::io::Result<()> {
    alignment
        .names()
        .iter()
        .zip(alignment.sequences())
        .try_for_each(|(name, sequence)| {
            let text: String = sequence.iter().map(|cell| cell.symbol()).collect();
            writeln!(out, ">{name}\n{text}")
        })
}

fn whole_text(source: &mut Source) -> Result<String> {
    let text = source.head(MAX_BYTES + 1)?;
    if text.len() > MAX_BYTES {
        return Err(Error::refused(
            source.name(),
            "an alignment may hold at most 1 GiB; use fewer sequences",
        ));
    }
    Ok(text)
}

/// The lines that are not blank, each with its number, whatever ends them.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    lines.filter(|(_, line)| !line.trim().is_empty())
}

/// Replaces a symbol that means "as in the first sequence". The texts must hold no white space.
fn fill_matches(records: &mut [Record], symbol: char) {
    let Some(((_, first), rest)) = records.split_first_mut() else {
        return;
    };
    for (_, text) in rest.iter_mut().filter(|(_, text)| text.contains(symbol)) {
        let above = first.chars().chain(std::iter::repeat(symbol));
        *text = text
            .chars()
            .zip(above)
            .map(|(own, above)| if own == symbol { above } else { own })
            .collect();
    }
}

/// Says how the records differ from the numbers of sequences and sites that the file declares.
fn check_size(records: &[Record], tips: Option<usize>, sites: usize) -> Result<(), String> {
    let length = |text: &String| text.chars().count();
    match (tips, records.iter().find(|(_, text)| length(text) != sites)) {
        (_, Some((name, text))) => Err(format!(
            "sequence {} has {} sites, but the file declares {sites}; complete or realign it",
            crate::message::quote(name),
            length(text)
        )),
        (Some(tips), None) if tips != records.len() => Err(format!(
            "the file declares {tips} sequences, but holds {}; correct the number",
            records.len()
        )),
        _ => Ok(()),
    }
}
