//! What can go wrong in saving a figure.

use std::io;
use std::path::PathBuf;

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A figure could not be rendered or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file name does not say which format is wanted.
    #[error("cannot tell the format of {0}; end the name in .svg, .png or .pdf")]
    UnknownFormat(PathBuf),
    /// The `export` feature is off.
    #[error("this build writes only SVG: PNG and PDF need the `export` feature")]
    ExportDisabled,
    /// The conversion from SVG failed.
    #[error("cannot render the figure: {0}")]
    Render(String),
    /// The file could not be written. An earlier file of that name is untouched.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        cause: io::Error,
    },
}
