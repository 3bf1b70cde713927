//! One simulated data set, for this program and others to read.

use std::path::Path;

use crate::Error;
use crate::files::{NewDirectory, Tsv, is_vacant, spare};
use crate::genealogy::Tree;
use crate::io::{Source, Table, write_events, write_fasta, write_newick};
use crate::scenarios::Scenario;

/// The files that [`write_data_set`] may add.
const DATA_SET_FILES: [&str; 6] = [
    "tree.nwk",
    "events.tsv",
    "truth.tsv",
    "alignment.fasta",
    "ages.tsv",
    "simulation.tsv",
];

const TRUTH_STEPS: usize = 2000;

/// Starts a directory in place of an earlier data set's files, if it is one, or else a new one.
///
/// # Errors
/// If it holds anything else, or one of the `inputs` is among the files to replace.
pub fn replace_data_set(directory: &Path, inputs: &[&Path]) -> Result<NewDirectory, Error> {
    let [.., fasta, ages, record] = DATA_SET_FILES;
    if !is_vacant(directory)? && !directory.join(record).is_file() {
        return Err(Error::NotADataSet(directory.to_owned()));
    }
    // Where the earlier data set had no sequences, an alignment is somebody else's.
    let has_sequences = has_sequences(&directory.join(record));
    let mut owned = DATA_SET_FILES.to_vec();
    owned.retain(|name| has_sequences || ![fasta, ages].contains(name));
    spare(inputs, directory, &owned)?;
    NewDirectory::replacing(directory, &owned)
}

fn has_sequences(record: &Path) -> bool {
    let sites = Source::open(record).and_then(|mut source| {
        let mut table = Table::read(&mut source)?;
        let [column] = table.take_columns(["sites"])?;
        table.numbers(column)
    });
    sites.is_ok_and(|sites| sites.iter().any(|&sites| sites > 0.0))
}

/// Simulates the data set that a study with this `seed` has as this `replicate`, and commits its
/// tree, its events, the true curve, any sequences and a record of the seed to `directory`.
pub fn write_data_set(
    scenario: &Scenario,
    seed: u64,
    replicate: usize,
    mut directory: NewDirectory,
) -> Result<Tree, Error> {
    let stream = scenario.replicate_seed(seed, replicate);
    let tree = scenario.simulate_tree(stream)?;
    let events = tree.events().map_err(crate::scenarios::Error::from)?;
    let end = events.root_height().max(scenario.cutoff().unwrap_or(0.0));

    let [newick, times, truth, fasta, ages, record] = DATA_SET_FILES;
    directory.write_with(newick, |file| write_newick(&tree, file))?;
    directory.write_with(times, |file| write_events(&events, file))?;
    directory.write_with(truth, |file| {
        let mut table = Tsv::new(file, ["time", "ne"])?;
        let mut points = scenario.truth(end, TRUTH_STEPS).into_iter();
        points.try_for_each(|(time, size)| table.numbers([time, size])?.end_row())
    })?;
    let mut sites = 0;
    if let Some(sequencing) = scenario.sequencing() {
        let data = sequencing.simulate(&tree, stream)?;
        sites = data.alignment().sites();
        directory.write_with(fasta, |file| write_fasta(data.alignment(), file))?;
        directory.write_with(ages, |file| {
            let mut table = Tsv::new(file, ["name", "age"])?;
            let mut rows = data.alignment().names().iter().zip(data.ages());
            rows.try_for_each(|(name, &[age, _])| table.text(name)?.number(age)?.end_row())
        })?;
    }
    directory.write_with(record, |file| {
        Tsv::new(
            file,
            ["scenario", "tips", "seed", "replicate", "version", "sites"],
        )?
        .text(scenario.name())?
        .number(scenario.tips() as f64)?
        .text(&seed.to_string())?
        .number(replicate as f64)?
        .text(crate::VERSION)?
        .number(sites as f64)?
        .end_row()
    })?;
    directory.commit()?;
    Ok(tree)
}
