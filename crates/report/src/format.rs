//! File formats of figures.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Figure};

/// A file format for figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics whose text stays editable.
    Svg,
    /// A bitmap of about 300 dots per inch. Needs the `export` feature.
    Png,
    /// Vector graphics with embedded fonts. Needs the `export` feature.
    Pdf,
}

impl Format {
    /// The format that a file name's extension stands for, in any letter case.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            Some("pdf") => Ok(Self::Pdf),
            _ => Err(Error::UnknownFormat(path.to_owned())),
        }
    }
}

impl Figure {
    /// The contents of a file in the given format.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Svg => Ok(self.to_svg().into_bytes()),
            #[cfg(feature = "export")]
            Format::Png => crate::export::png(&self.to_svg()),
            #[cfg(feature = "export")]
            Format::Pdf => crate::export::pdf(&self.to_svg()),
            #[cfg(not(feature = "export"))]
            Format::Png | Format::Pdf => Err(Error::ExportDisabled),
        }
    }

    /// Writes the figure atomically, in the format of the path's extension.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = self.render(Format::of(path)?)?;
        let write = || {
            let mut file = AtomicWriteFile::open(path)?;
            file.write_all(&bytes)?;
            file.commit()
        };
        write().map_err(|cause| Error::Write {
            path: path.to_owned(),
            cause,
        })
    }
}
