//! `draws.tsv`, from which a run's draws come back exactly.

use std::error::Error;
use std::fs::File;
use std::io::{self, Write};

use ndarray::{Array3, Axis};
use serde::{Deserialize, Serialize};
use skyshoe_stats::Draws;

use crate::files::Tsv;

const INDEX_COLUMNS: [&str; 2] = ["chain", "draw"];

/// What `summary.json` records of the draws, to tell if their file was cut short, edited or swapped.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    chains: usize,
    per_chain: usize,
    checksum: u32,
}

impl Fingerprint {
    /// The checksum is of the numbers and not their text, so it survives a change of line ends.
    pub fn of(draws: &Draws) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        for (name, values) in draws.names().iter().zip(draws.values().outer_iter()) {
            hasher.update(name.as_bytes());
            // Text keeps neither the sign nor the payload of a NaN.
            let bytes = values.map(|&x| if x.is_nan() { f64::NAN } else { x }.to_le_bytes());
            hasher.update(bytes.into_raw_vec_and_offset().0.as_flattened());
        }
        Self {
            chains: draws.chains(),
            per_chain: draws.per_chain(),
            checksum: hasher.finalize(),
        }
    }
}

pub fn write(draws: &Draws, out: impl Write) -> io::Result<()> {
    let names = draws.names().iter().map(String::as_str);
    let mut table = Tsv::new(out, INDEX_COLUMNS.into_iter().chain(names))?;
    for (chain, values) in (1u32..).zip(draws.values().axis_iter(Axis(1))) {
        for (draw, row) in (1u32..).zip(values.columns()) {
            table
                .numbers([chain, draw].map(f64::from))?
                .numbers(row.iter().copied())?
                .end_row()?;
        }
    }
    Ok(())
}

pub fn read(file: File, expected: &Fingerprint) -> Result<Draws, Box<dyn Error>> {
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(file);
    let names: Vec<String> = table
        .headers()?
        .iter()
        .skip(INDEX_COLUMNS.len())
        .map(String::from)
        .collect();
    let (mut values, mut rows) = (Vec::new(), 0);
    let mut row = csv::StringRecord::new();
    while table.read_record(&mut row)? {
        rows += 1;
        for field in row.iter().skip(INDEX_COLUMNS.len()) {
            let value = field.parse::<f64>();
            values.push(
                value.map_err(|_| format!("{field:?} on line {} is not a number", rows + 1))?,
            );
        }
    }
    let Fingerprint {
        chains, per_chain, ..
    } = *expected;
    if chains.checked_mul(per_chain) != Some(rows) {
        return Err(format!("it has {rows} draws, not {chains} chains of {per_chain}").into());
    }
    let values = Array3::from_shape_vec((chains, per_chain, names.len()), values)?;
    let draws = Draws::new(names, values.permuted_axes([2, 0, 1]))?;
    if Fingerprint::of(&draws) != *expected {
        return Err("these are not the draws that the run wrote".into());
    }
    Ok(draws)
}
