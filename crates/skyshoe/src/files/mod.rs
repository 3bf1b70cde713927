//! Writing results so that a failure leaves earlier ones as they were.

mod directory;
pub(crate) mod names;
mod tsv;

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

pub use self::directory::NewDirectory;
pub(crate) use self::directory::{is_vacant, spare};
pub use self::tsv::Tsv;
use crate::Error;

/// Writes one file atomically, in place of any earlier one.
pub(crate) fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    let path = path.as_ref();
    let write = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    };
    write().map_err(Error::writing(path))
}
