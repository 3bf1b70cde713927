//! What can go wrong between an input file and a run directory.

use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A run could not be made, saved, opened or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input could not be used.
    #[error(transparent)]
    Input(#[from] skyshoe_io::Error),
    /// The model could not be fitted.
    #[error(transparent)]
    Inference(#[from] skyshoe_inference::Error),
    /// A run could not be checked.
    #[error(transparent)]
    Checks(#[from] skyshoe_checks::Error),
    /// A figure could not be saved.
    #[error(transparent)]
    Report(#[from] skyshoe_report::Error),
    /// A window or another option makes no sense for this run.
    #[error("{0}")]
    Invalid(String),
    /// Two runs cannot be compared.
    #[error(
        "{0} and {1} were fitted to different data, so their scores cannot be compared; fit both to the same input, in the same order and read with the same options"
    )]
    DifferentData(String, String),
    /// A simulation or a study could not be made or read.
    #[error(transparent)]
    Simulation(#[from] skyshoe_scenarios::Error),
    /// A settings file is not valid.
    #[error("{path}: {problem}")]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong, with the key or the line.
        problem: String,
    },
    /// The output directory is taken.
    #[error("{0} already exists; choose another directory")]
    Exists(PathBuf),
    /// The output directory holds an earlier run.
    #[error(
        "{0} already exists and holds a run; choose another directory, or replace the run with --force"
    )]
    RunExists(PathBuf),
    /// The output directory holds the checkpoint of an interrupted run.
    #[error("{0} holds an unfinished run; continue it with --resume, or start again with --force")]
    Unfinished(PathBuf),
    /// The run to be resumed is not the one asked for.
    #[error(
        "the run in {path} {difference}; resume it as it was started, or start again with --force"
    )]
    NotResumable {
        /// The directory.
        path: PathBuf,
        /// How the earlier run differs.
        difference: String,
    },
    /// The output directory holds something other than a run.
    #[error(
        "{0} already exists and is not a skyshoe run, so it is never replaced; choose another directory"
    )]
    NotReplaceable(PathBuf),
    /// The output directory holds something other than a simulated data set.
    #[error(
        "{0} already exists and is not a simulated data set, so it is never replaced; choose another directory"
    )]
    NotADataSet(PathBuf),
    /// An input file has the place of one of the run's files.
    #[error("the output would replace its own input, {0}; choose another directory")]
    WouldReplaceInput(PathBuf),
    /// There is no run to open.
    #[error("{path} is not a skyshoe run: {reason}; name a directory that `skyshoe fit` wrote")]
    NotARun {
        /// The directory.
        path: PathBuf,
        /// How that is known.
        reason: &'static str,
    },
    /// The run was written in a format that this version does not read.
    #[error(
        "{path} has format version {version}; open it with the version of skyshoe that wrote it"
    )]
    FormatVersion {
        /// The directory.
        path: PathBuf,
        /// Its `format_version`.
        version: u32,
    },
    /// One of a run's files is missing, unreadable or changed.
    #[error("the run is damaged: {path}: {problem}; restore the file, or fit again")]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// Runs in different units of time cannot share axes.
    #[error(
        "{first}, but {other}; draw them in separate panels, or fit one again with --time-scale"
    )]
    Units {
        /// One run and its unit.
        first: String,
        /// A run with another unit.
        other: String,
    },
    /// A figure was asked to start at or after the last sample.
    #[error("{0} is not before the last sample, so there is nothing to draw")]
    NothingToDraw(String),
    /// A write failed.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::Write { path, cause }
    }
}
