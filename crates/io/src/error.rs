/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why input could not be used. Each message names the file, the place and, if there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes could not be read or decompressed.
    #[error("cannot read {file}: {cause}")]
    Unreadable {
        /// The file's name.
        file: String,
        /// What the system or the decompressor said.
        cause: std::io::Error,
    },
    /// The text is not valid in its format.
    #[error("{file}, line {line}: {problem}")]
    Malformed {
        /// The file's name.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The content is not something to estimate population size from.
    #[error("{file}: {reason}")]
    Refused {
        /// The file's name.
        file: String,
        /// Why, and what to do about it.
        reason: String,
    },
    /// An option has an impossible value, or does not apply to the input.
    #[error("{0}")]
    Option(String),
}

impl Error {
    pub(crate) fn unreadable(file: &str, cause: std::io::Error) -> Self {
        let file = file.to_owned();
        Self::Unreadable { file, cause }
    }

    /// A fault at one line of a file.
    pub fn malformed(file: &str, line: usize, problem: impl ToString) -> Self {
        Self::Malformed {
            file: file.to_owned(),
            line,
            problem: problem.to_string(),
        }
    }

    /// A fault of a whole file.
    pub fn refused(file: &str, reason: impl ToString) -> Self {
        Self::Refused {
            file: file.to_owned(),
            reason: reason.to_string(),
        }
    }
}
