use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{Bases, Error, Result};

/// Named nucleotide sequences of one length.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alignment {
    names: Vec<String>,
    sequences: Vec<Vec<Bases>>,
}

/// A distinct column of an alignment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// One cell for each sequence.
    pub column: Vec<Bases>,
    /// How many sites have this column.
    pub sites: usize,
}

impl Alignment {
    /// Builds an alignment from names and sequences, which must be distinct and equally long.
    pub fn new(records: impl IntoIterator<Item = (String, Vec<Bases>)>) -> Result<Self> {
        let (names, sequences): (Vec<String>, Vec<Vec<Bases>>) = records.into_iter().unzip();
        if sequences.iter().all(Vec::is_empty) {
            return Err(Error::Empty);
        }
        if let Some(index) = names.iter().position(String::is_empty) {
            return Err(Error::Unnamed(index + 1));
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(Error::DuplicateName(name.clone()));
        }
        let typical = typical_length(&sequences);
        if let Some(odd) = sequences
            .iter()
            .position(|s| s.len() != sequences[typical].len())
        {
            return Err(Error::Ragged {
                name: names[odd].clone(),
                sites: sequences[odd].len(),
                other: names[typical].clone(),
                expected: sequences[typical].len(),
            });
        }
        Ok(Self { names, sequences })
    }

    /// Builds an alignment from names and IUPAC text. White space within a sequence is skipped.
    pub fn from_text<N: Into<String>, T: AsRef<str>>(
        records: impl IntoIterator<Item = (N, T)>,
    ) -> Result<Self> {
        let parsed = records
            .into_iter()
            .map(|(name, text)| parse(name.into(), text.as_ref()));
        Self::new(parsed.collect::<Result<Vec<_>>>()?)
    }

    /// The sequences' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The sequences, in the order of their names.
    pub fn sequences(&self) -> &[Vec<Bases>] {
        &self.sequences
    }

    /// The number of sequences.
    pub fn tips(&self) -> usize {
        self.names.len()
    }

    /// The number of columns.
    pub fn sites(&self) -> usize {
        self.sequences[0].len()
    }

    /// The distinct columns, in order of first appearance.
    pub fn patterns(&self) -> Vec<Pattern> {
        let pattern = |(site, sites): (usize, usize)| Pattern {
            column: self
                .sequences
                .iter()
                .map(|sequence| sequence[site])
                .collect(),
            sites,
        };
        self.distinct_columns().into_iter().map(pattern).collect()
    }

    /// The first site with each distinct column, and how many sites have it.
    pub(crate) fn distinct_columns(&self) -> Vec<(usize, usize)> {
        // Sixteen cells fit in a word. Packing reads the sequences in order, where columns would not.
        let words = self.tips().div_ceil(16);
        let (mut keys, mut packed) = (vec![0_u64; words * self.sites()], vec![0; self.sites()]);
        for (word, sequences) in self.sequences.chunks(16).enumerate() {
            packed.fill(0);
            for sequence in sequences {
                for (key, cell) in packed.iter_mut().zip(sequence) {
                    *key = *key << 4 | u64::from(cell.bits());
                }
            }
            for (key, &cells) in keys.chunks_exact_mut(words).zip(&packed) {
                key[word] = cells;
            }
        }
        let (mut columns, mut positions) = (Vec::new(), HashMap::new());
        for (site, key) in keys.chunks_exact(words).enumerate() {
            let position = *positions.entry(key).or_insert_with(|| {
                columns.push((site, 0));
                columns.len() - 1
            });
            columns[position].1 += 1;
        }
        columns
    }

    /// How often each state is seen at each site, leaving out ambiguous cells.
    pub fn state_counts(&self) -> Vec<[usize; 4]> {
        let mut counts = vec![[0; 4]; self.sites()];
        // Tallies of one byte let the processor take many sites at once.
        let mut tallies = vec![0_u8; self.sites()];
        for sequences in self.sequences.chunks(u8::MAX.into()) {
            for state in 0..4 {
                tallies.fill(0);
                for sequence in sequences {
                    for (tally, &cell) in tallies.iter_mut().zip(sequence) {
                        *tally += u8::from(cell == Bases::from_state(state));
                    }
                }
                for (count, &tally) in counts.iter_mut().zip(&tallies) {
                    count[state] += usize::from(tally);
                }
            }
        }
        counts
    }

    /// The commonest state at each site.
    pub fn consensus(&self) -> Vec<usize> {
        let commonest = |counts: [usize; 4]| (0..4).max_by_key(|&state| counts[state]).unwrap_or(0);
        self.state_counts().into_iter().map(commonest).collect()
    }

    /// The number of sites at which more than one base is seen.
    pub fn variable_sites(&self) -> usize {
        self.state_counts()
            .iter()
            .filter(|counts| distinct(counts) > 1)
            .count()
    }

    /// A copy with `N` wherever `data`, an alignment of the same shape, is ambiguous or missing.
    ///
    /// Masking both a replicate and the data by the data lets them be measured alike.
    pub fn masked_by(&self, data: &Self) -> Self {
        let mut masked = self.clone();
        for (sequence, mask) in masked.sequences.iter_mut().zip(&data.sequences) {
            for (cell, seen) in sequence.iter_mut().zip(mask) {
                let is_ambiguous = seen.bits() & (seen.bits() - 1) != 0;
                *cell = if is_ambiguous { Bases::ANY } else { *cell };
            }
        }
        masked
    }
}

/// The number of states seen at a site.
pub(crate) fn distinct(counts: &[usize; 4]) -> usize {
    counts.iter().filter(|&&count| count > 0).count()
}

/// The first sequence of the commonest length, so that errors blame the odd one out.
fn typical_length(sequences: &[Vec<Bases>]) -> usize {
    let mut tally = BTreeMap::new();
    for (index, sequence) in sequences.iter().enumerate() {
        tally.entry(sequence.len()).or_insert((0, index)).0 += 1;
    }
    tally
        .into_values()
        .max_by_key(|&(count, _)| count)
        .map_or(0, |(_, index)| index)
}

fn parse(name: String, text: &str) -> Result<(String, Vec<Bases>)> {
    let symbols = text.chars().filter(|symbol| !symbol.is_whitespace());
    let read = |(index, symbol)| Bases::from_symbol(symbol).ok_or((index + 1, symbol));
    match symbols.enumerate().map(read).collect() {
        Ok(sequence) => Ok((name, sequence)),
        Err(_) if looks_like_protein(text) => Err(Error::Protein(name)),
        Err((site, symbol)) => Err(Error::Symbol { name, site, symbol }),
    }
}

/// Whether most letters are not plain bases: about three quarters of a protein's are not.
fn looks_like_protein(text: &str) -> bool {
    let letters = text.chars().filter(char::is_ascii_alphabetic);
    let bases = letters
        .clone()
        .filter(|letter| "ACGTUNX".contains(letter.to_ascii_uppercase()));
    2 * bases.count() < letters.count()
}
