use std::path::{Path, PathBuf};

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scenario or a study was refused, or could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or contradicts another.
    #[error("{0}")]
    Invalid(String),
    /// A curve, a grid or a set of times was refused.
    #[error(transparent)]
    Genealogy(#[from] skyshoe_genealogy::Error),
    /// The settings of a fit were refused.
    #[error(transparent)]
    Inference(#[from] skyshoe_inference::Error),
    /// A design or a table could not be read.
    #[error(transparent)]
    Input(#[from] skyshoe_io::Error),
    /// A study's directory could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// What was tried.
        action: &'static str,
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A directory holds the results of another design.
    #[error(
        "the design has changed since {} was started: {change}; use a new directory, or restore the design",
        directory.display()
    )]
    Changed {
        /// The study's directory.
        directory: PathBuf,
        /// The first difference.
        change: String,
    },
    /// A directory holds the results of a part of this design.
    #[error(
        "the design has changed since {} was started: it has more fits; extend the study (--extend) to add them, or use a new directory",
        .0.display()
    )]
    Grown(PathBuf),
}

impl Error {
    /// For `map_err` on a file operation.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File {
            action,
            path: path.to_owned(),
            cause,
        }
    }

    /// Says which file, scenario or method the error is about.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self::Invalid(format!("{place}: {self}"))
    }
}

/// Returns [`Error::Invalid`] with a formatted message, unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
