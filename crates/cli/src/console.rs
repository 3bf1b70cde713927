//! Standard output and error, without the panic of `println!` on a closed pipe.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

/// Writes a result, and a line break, to standard output.
///
/// A reader that has left, as `head` does, is no failure: the command still finishes its files.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Tells the user, on standard error, of something that bears on the result.
pub fn notice(text: impl Display) {
    status(format_args!("note: {text}"));
}

/// Writes a line to standard error.
pub fn status(text: impl Display) {
    // There is nowhere left to report a failure of this write.
    let _ = writeln!(io::stderr().lock(), "{text}");
}
