use super::{Record, filled_lines};
use crate::{Error, Result};

/// A name is its whole header line. Lines that start with `;` are comments.
pub(super) fn read(text: &str, file: &str) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    for (number, line) in filled_lines(text).filter(|(_, line)| !line.starts_with(';')) {
        match (line.trim_start().strip_prefix('>'), records.last_mut()) {
            (Some(name), _) => records.push((name.trim().to_owned(), String::new())),
            (None, Some((_, sequence))) => sequence.push_str(line),
            (None, None) => {
                return Err(Error::malformed(
                    file,
                    number,
                    "a FASTA file must begin with > and a name",
                ));
            }
        }
    }
    Ok(records)
}
