//! `draws.tsv`, from which a run's draws come back exactly.

use std::error::Error;
use std::fs::File;
use std::io::{self, Write};

use ndarray::{Array3, Axis};
use serde::{Deserialize, Serialize};
use skyshoe_stats::Draws;

use crate::files::Tsv;

const INDEX_COLUMNS: [&str; 2] = ["chain", "draw"];

/// What `state.json` records of the draws, to tell if their file was cut short, edited or swapped.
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
    let bytes = file.metadata()?.len();
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(file);
    let names: Vec<String> = table
        .headers()?
        .iter()
        .skip(INDEX_COLUMNS.len())
        .map(String::from)
        .collect();
    let Fingerprint {
        chains, per_chain, ..
    } = *expected;
    let miscount = || format!("it does not have {chains} chains of {per_chain} draws");
    // Each number takes some of the file, so a damaged record cannot ask for more memory than that.
    if chains.saturating_mul(per_chain).saturating_mul(names.len()) as u64 > bytes {
        return Err(miscount().into());
    }
    let mut values = Array3::zeros((names.len(), chains, per_chain));
    let mut row = csv::StringRecord::new();
    for (line, mut draw) in (2..).zip(values.lanes_mut(Axis(0))) {
        if !table.read_record(&mut row)? {
            return Err(miscount().into());
        }
        for (value, field) in draw.iter_mut().zip(row.iter().skip(INDEX_COLUMNS.len())) {
            *value =
                (field.parse()).map_err(|_| format!("{field:?} on line {line} is not a number"))?;
        }
    }
    if table.read_record(&mut row)? {
        return Err(miscount().into());
    }
    let draws = Draws::new(names, values)?;
    if Fingerprint::of(&draws) != *expected {
        return Err("these are not the draws that the run wrote".into());
    }
    Ok(draws)
}
