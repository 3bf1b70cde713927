use std::borrow::Cow;
use std::collections::HashMap;

use skyshoe_sequence::Bases;

use super::{Record, check_size, fill_matches};
use crate::message::quote;
use crate::syntax::{Statement, Statements, Token, Tokens};
use crate::{Error, Result, Source};

/// The sequences, and each name with its date if there is a `TIPCALIBRATION` command.
pub(super) fn read(source: &mut Source) -> Result<(Vec<Record>, Vec<Record>)> {
    let file = source.name().to_owned();
    let mut statements = Statements::new(source)?;
    // What the `DIMENSIONS` and `FORMAT` commands have said, in lower case.
    let mut settings = HashMap::new();
    let (mut records, mut calibrations) = (None, Vec::new());
    while let Some(statement) = statements.read()? {
        let (command, tokens) = statement.command();
        let start = tokens.offset();
        let fault = |problem: &str| statement.error(start, problem);
        match command.as_str() {
            "dimensions" | "format" => settings.extend(assignments(tokens)),
            "matrix" if records.is_some() => {
                return Err(fault("a second matrix begins; keep only one"));
            }
            "matrix" if !statement.complete => {
                return Err(fault(
                    "the matrix has no closing `;`, so the file may be cut short",
                ));
            }
            "matrix" => {
                records =
                    Some(matrix(&statement, tokens, &settings).map_err(|problem| fault(&problem))?)
            }
            "tipcalibration" => calibrations = tip_calibrations(tokens),
            _ => {}
        }
    }
    Ok((
        records.ok_or_else(|| Error::refused(&file, "there is no matrix of sequences"))?,
        calibrations,
    ))
}

fn without_comments(tokens: Tokens<'_>) -> impl Iterator<Item = Token<'_>> {
    tokens.filter(|token| !matches!(token, Token::Comment(_)))
}

/// `key=value` pairs. A key on its own has an empty value.
fn assignments(tokens: Tokens<'_>) -> Vec<Record> {
    let mut pairs: Vec<Record> = Vec::new();
    let mut is_value = false;
    for token in without_comments(tokens.with_marks(b"=")) {
        match (&token, pairs.last_mut()) {
            (Token::Word(word), Some((_, value))) if is_value => *value = word.to_lowercase(),
            (Token::Word(word), _) => pairs.push((word.to_lowercase(), String::new())),
            _ => {}
        }
        is_value = token == Token::Mark(b'=');
    }
    pairs
}

/// Reads entries such as `early = 1994: a b, late = 1998: c`.
fn tip_calibrations(tokens: Tokens<'_>) -> Vec<Record> {
    let (mut dates, mut date, mut mark) = (Vec::new(), String::new(), b',');
    for token in without_comments(tokens.with_marks(b"=:,")) {
        match token {
            Token::Mark(next) => mark = next,
            Token::Word(word) if mark == b'=' => date = word.into(),
            Token::Word(word) if mark == b':' => dates.push((word.into(), date.clone())),
            _ => {}
        }
    }
    dates
}

fn matrix(
    statement: &Statement,
    tokens: Tokens<'_>,
    settings: &HashMap<String, String>,
) -> Result<Vec<Record>, String> {
    let get = |key: &str| settings.get(key).map(String::as_str);
    let is_on = |key: &str| get(key).is_some_and(|value| value != "no");
    if let Some(kind) = get("datatype").filter(|kind| !["dna", "rna", "nucleotide"].contains(kind))
    {
        return Err(format!(
            "the data type is {}; give the nucleotide alignment",
            quote(kind)
        ));
    }
    if is_on("transpose") || is_on("nolabels") {
        return Err("the matrix must have a named row for each sequence; save it as FASTA".into());
    }
    let tips = get("ntax").and_then(|count| count.parse().ok());
    let sites = get("nchar")
        .and_then(|count| count.parse().ok())
        .ok_or("the matrix needs DIMENSIONS NCHAR=... before it")?;

    let rows = rows(statement, tokens);
    let is_wrapped = !is_on("interleave") && Some(rows.len()) != tips;
    let mut records: Vec<Record> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for row in &rows {
        // Within the first block a repeated name is a duplicate, and not a continuation.
        let is_later_block = is_on("interleave") && tips.is_none_or(|tips| records.len() >= tips);
        match (records.last_mut(), places.get(&*row[0])) {
            (Some((_, text)), _) if is_wrapped && text.len() < sites => text.push_str(&cells(row)),
            (_, Some(&place)) if is_later_block => records[place].1.push_str(&cells(&row[1..])),
            _ => {
                places.insert(&row[0], records.len());
                records.push((row[0].to_string(), cells(&row[1..])));
            }
        }
    }
    check_size(&records, tips, sites)?;

    let symbol = |key: &str| get(key).and_then(|value| value.chars().next());
    if let Some(same) = symbol("matchchar") {
        fill_matches(&mut records, same);
    }
    for unknown in ["gap", "missing"].into_iter().filter_map(symbol) {
        records
            .iter_mut()
            .for_each(|(_, text)| *text = text.replace(unknown, "N"));
    }
    Ok(records)
}

/// The words of each line that has any.
fn rows<'a>(statement: &Statement, tokens: Tokens<'a>) -> Vec<Vec<Cow<'a, str>>> {
    let mut tokens = tokens.with_marks(b"");
    let (mut rows, mut previous) = (Vec::<Vec<_>>::new(), tokens.offset());
    while let Some(word) = tokens.word() {
        let is_new_line = statement.text[previous..tokens.offset()].contains(['\n', '\r']);
        previous = tokens.offset();
        match rows.last_mut() {
            Some(row) if !is_new_line => row.push(word),
            _ => rows.push(vec![word]),
        }
    }
    rows
}

/// Joins words, writing each set such as `{AG}` or `(A,G)` as its IUPAC code.
fn cells(words: &[Cow<'_, str>]) -> String {
    let text = words.concat();
    let mut parts = text.split(['{', '(']);
    let mut joined = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let union = |(set, rest): (&str, _)| {
            let members = set
                .chars()
                .filter(|&letter| letter != ',')
                .map(Bases::from_symbol);
            Some((members.reduce(|a, b| Some(a?.union(b?)))??.symbol(), rest))
        };
        // What is not a set is left for the alignment to refuse.
        let (symbol, rest) = part
            .split_once(['}', ')'])
            .and_then(union)
            .unwrap_or(('{', part));
        joined.push(symbol);
        joined.push_str(rest);
    }
    joined
}
