//! What can go wrong between an input file and a run directory.

use std::io;
use std::path::{Path, PathBuf};

/// A run could not be made, saved, opened or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The output directory is taken.
    #[error("{0} already exists: choose another directory")]
    Exists(PathBuf),
    /// A write failed.
    #[error("cannot write {path}")]
    Write {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::Write { path, source }
    }
}
