use super::{Record, check_size, fill_matches, filled_lines};
use crate::{Error, Result};

/// How many letters the original format gives to a name.
const STRICT_NAME: usize = 10;

/// Cuts a line into a name and the rest.
type Naming = fn(&str) -> (&str, &str);

/// The format does not say how its names end or whether it is interleaved. The first layout that
/// gives the declared size is taken.
pub(super) fn read(text: &str, file: &str) -> Result<Vec<Record>> {
    let lines: Vec<&str> = filled_lines(text).map(|(_, line)| line).collect();
    let mut counts = lines
        .first()
        .into_iter()
        .flat_map(|header| header.split_whitespace())
        .map(str::parse::<usize>);
    let (Some(Ok(tips @ 1..)), Some(Ok(sites))) = (counts.next(), counts.next()) else {
        return Err(Error::malformed(
            file,
            1,
            "a PHYLIP file must begin with its numbers of sequences and sites",
        ));
    };
    let mut first_problem = None;
    for (naming, interleaved) in [
        (relaxed as Naming, true),
        (relaxed, false),
        (strict, true),
        (strict, false),
    ] {
        let mut records: Vec<Record> = Vec::new();
        for (index, &line) in lines[1..].iter().enumerate() {
            let continued = match interleaved {
                true => records.get_mut(index % tips),
                false => records
                    .last_mut()
                    .filter(|(_, sequence)| sequence.len() < sites),
            };
            if let Some((_, sequence)) = continued {
                sequence.extend(line.split_whitespace());
            } else {
                let (name, rest) = naming(line);
                records.push((name.trim().to_owned(), rest.split_whitespace().collect()));
            }
        }
        match check_size(&records, Some(tips), sites) {
            Ok(()) => {
                fill_matches(&mut records, '.');
                return Ok(records);
            }
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    Err(Error::refused(file, first_problem.unwrap_or_default()))
}

fn relaxed(line: &str) -> (&str, &str) {
    line.trim_start()
        .split_once(char::is_whitespace)
        .unwrap_or((line, ""))
}

fn strict(line: &str) -> (&str, &str) {
    line.split_at(
        line.char_indices()
            .nth(STRICT_NAME)
            .map_or(line.len(), |(offset, _)| offset),
    )
}
