//! The run directory.

use std::borrow::Cow;
use std::error::Error as StdError;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skyshoe_inference::{Fit, FitRecord, Genealogies};

use super::draws::{self, Fingerprint};
use super::summary::{FORMAT_VERSION, PROGRAM, Signature, SummaryFile};
use super::{Run, phylogenies, trajectory};
use crate::files::names::{DERIVED, REPORT};
use crate::files::{NewDirectory, is_vacant, spare};
use crate::{Error, Provenance};

const SUMMARY: &str = "summary.json";
const STATE: &str = "state.json";
const DRAWS: &str = "draws.tsv";
const TRAJECTORY: &str = "trajectory.tsv";
const FIGURE: &str = "trajectory.svg";

/// The files that a run may have besides its summary, which lists those that it does have.
const FILES: &[&str] = &[STATE, DRAWS, TRAJECTORY, FIGURE, REPORT];

/// The further files of a run on an alignment.
const ALIGNMENT_FILES: &[&str] = &[
    phylogenies::ALIGNMENT,
    phylogenies::TREES,
    phylogenies::SUMMARY_TREE,
    phylogenies::LOG,
];

/// What to do if the output directory already holds a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Existing {
    /// Fail, and change nothing.
    Refuse,
    /// Replace the run's files once the new ones are complete. Other files are left alone.
    Replace,
}

/// `state.json`: with the draws, all that is needed to open a run again.
#[derive(Serialize, Deserialize)]
struct State<'a> {
    provenance: Cow<'a, Provenance>,
    draws: Fingerprint,
    record: Cow<'a, FitRecord>,
    genealogies: Cow<'a, Genealogies>,
}

impl Run {
    /// Writes the run's tables, figure and report to a directory that is new or empty.
    pub fn save(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(directory, Existing::Refuse)
    }

    /// As [`save`](Self::save), with a choice about an earlier run. A failure leaves that run intact.
    pub(super) fn save_with(
        &self,
        directory: impl AsRef<Path>,
        existing: Existing,
    ) -> Result<(), Error> {
        let fit = &self.fit;
        let state = State {
            provenance: Cow::Borrowed(&self.provenance),
            draws: Fingerprint::of(fit.draws()),
            record: Cow::Borrowed(fit.record()),
            genealogies: Cow::Borrowed(fit.genealogies()),
        };
        spare_inputs(directory.as_ref(), &self.provenance)?;
        let mut directory = start(directory.as_ref(), existing)?;
        directory.write_with(DRAWS, |file| draws::write(fit.draws(), file))?;
        directory.write_with(STATE, |file| Ok(serde_json::to_writer(file, &state)?))?;
        directory.write_with(TRAJECTORY, |file| trajectory::write(self, file))?;
        if let Some(sampled) = fit.phylogenies() {
            phylogenies::write(fit, sampled, &mut directory)?;
        }
        directory.write(FIGURE, self.figure().to_svg())?;
        directory.write(REPORT, self.report().to_html())?;
        let files = directory.written().to_vec();
        directory.write_with(SUMMARY, |file| {
            serde_json::to_writer_pretty(&mut *file, &SummaryFile::of(self, &files))?;
            writeln!(file)
        })?;
        directory.commit()
    }

    /// Fails if [`save_with`](Self::save_with) would refuse the directory: call it before a long fit.
    pub(super) fn check_destination(
        directory: impl AsRef<Path>,
        existing: Existing,
    ) -> Result<(), Error> {
        start(directory.as_ref(), existing).map(drop)
    }

    /// Opens a saved run. It has exactly the draws that were saved, and does not need its input.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, Error> {
        let directory = directory.as_ref();
        let version = signature(directory)?.format_version;
        if version != FORMAT_VERSION {
            return Err(Error::FormatVersion {
                path: directory.to_owned(),
                version,
            });
        }
        let state: State = load(directory, STATE, json)?;
        let draws = load(directory, DRAWS, |file| draws::read(file, &state.draws))?;
        let mut fit = Fit::from_parts(
            state.record.into_owned(),
            draws,
            state.genealogies.into_owned(),
        )
        .map_err(|cause| damaged(directory, STATE, cause))?;
        if fit.record().clade_spread.is_some() {
            fit = phylogenies::read(fit, directory)?;
        }

        Ok(Self {
            fit,
            provenance: state.provenance.into_owned(),
            scan: Default::default(),
        })
    }
}

fn start(directory: &Path, existing: Existing) -> Result<NewDirectory, Error> {
    if is_vacant(directory)? {
        return NewDirectory::create(directory);
    }
    match (signature(directory), existing) {
        (Ok(earlier), Existing::Replace) => {
            NewDirectory::replacing(directory, &owned_files(&earlier))
        }
        (Ok(_), Existing::Refuse) => Err(Error::RunExists(directory.to_owned())),
        (Err(_), _) => Err(Error::NotReplaceable(directory.to_owned())),
    }
}

/// The files that go when a run is replaced. A user's own `alignment.fasta` is not one of them.
fn owned_files(run: &Signature) -> Vec<&'static str> {
    let listed = FILES
        .iter()
        .chain(ALIGNMENT_FILES)
        .filter(|&&name| run.files.iter().any(|file| file == name));
    [SUMMARY]
        .iter()
        .chain(listed)
        .chain(DERIVED)
        .copied()
        .collect()
}

/// Fails if one of the inputs is among the files that saving would replace.
pub(super) fn spare_inputs(directory: &Path, provenance: &Provenance) -> Result<(), Error> {
    let owned = signature(directory).map(|run| owned_files(&run));
    spare(
        &Vec::from_iter(provenance.paths()),
        directory,
        &owned.unwrap_or_default(),
    )
}

/// Fails if a file of the user's has a name that a run on an alignment needs.
pub(super) fn spare_namesakes(directory: &Path) -> Result<(), Error> {
    let owned = signature(directory)
        .map(|run| owned_files(&run))
        .unwrap_or_default();
    let others = ALIGNMENT_FILES.iter().filter(|name| !owned.contains(name));
    match others
        .map(|name| directory.join(name))
        .find(|path| path.exists())
    {
        Some(path) => Err(Error::Exists(path)),
        None => Ok(()),
    }
}

fn signature(directory: &Path) -> Result<Signature, Error> {
    let not_a_run = |reason| {
        Err(Error::NotARun {
            path: directory.to_owned(),
            reason,
        })
    };
    if !directory.is_dir() {
        return not_a_run("there is no such directory");
    }
    if !directory.join(SUMMARY).exists() {
        return not_a_run("it has no summary.json");
    }
    match load(directory, SUMMARY, json::<Signature>)? {
        signature if signature.program == PROGRAM => Ok(signature),
        _ => not_a_run("another program wrote its summary.json"),
    }
}

fn load<T>(
    directory: &Path,
    name: &str,
    parse: impl FnOnce(File) -> Result<T, Box<dyn StdError>>,
) -> Result<T, Error> {
    let file = File::open(directory.join(name)).map_err(Box::from);
    file.and_then(parse)
        .map_err(|cause| damaged(directory, name, cause))
}

fn json<T: DeserializeOwned>(file: File) -> Result<T, Box<dyn StdError>> {
    Ok(serde_json::from_reader(BufReader::new(file))?)
}

pub(super) fn damaged(directory: &Path, name: &str, cause: impl ToString) -> Error {
    Error::Damaged {
        path: directory.join(name),
        problem: cause.to_string(),
    }
}
