//! Directories of results that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::Error;

const STAGING_PREFIX: &str = ".skyshoe-";

/// A directory being written. Its files wait in a hidden place until [`commit`](Self::commit);
/// dropping it, as after a failed write, removes them and changes nothing else.
#[derive(Debug)]
pub struct NewDirectory {
    target: PathBuf,
    /// Inside the target if that exists, and otherwise beside it: always on its file system.
    staging: TempDir,
    in_place: bool,
    written: Vec<String>,
    replaced: Vec<String>,
}

impl NewDirectory {
    /// Starts a directory at `path`, which must not exist or be empty.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !is_vacant(path)? {
            return Err(Error::Exists(path.to_owned()));
        }
        Self::replacing(path, &[])
    }

    /// Starts a directory whose files will take the place of those named, if they are at `path`.
    /// Every other file there is left alone.
    ///
    /// Name first, and write last, the file whose presence shows that the directory is complete.
    pub fn replacing(path: impl AsRef<Path>, names: &[&str]) -> Result<Self, Error> {
        // Without any trailing `/.`, to which nothing can be renamed.
        let target: PathBuf = path.as_ref().components().collect();
        let in_place = target.is_dir();
        let stage = || {
            let absolute = std::path::absolute(&target)?;
            let home = absolute.parent().filter(|_| !in_place).unwrap_or(&absolute);
            fs::create_dir_all(home)?;
            TempDir::with_prefix_in(STAGING_PREFIX, home)
        };
        let staging = stage().map_err(Error::writing(&target))?;
        Ok(Self {
            target,
            staging,
            in_place,
            written: Vec::new(),
            replaced: names.iter().map(|&name| name.to_owned()).collect(),
        })
    }

    /// Adds a file.
    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write_with(name, |file| file.write_all(contents.as_ref()))
    }

    /// Adds a file, whose contents `fill` writes.
    pub fn write_with(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let write = || {
            let file = File::create_new(self.staging.path().join(name))?;
            let mut file = BufWriter::with_capacity(1 << 17, file);
            fill(&mut file)?;
            // Network file systems report a full disk only now.
            file.into_inner()?.sync_all()
        };
        write().map_err(Error::writing(&self.target.join(name)))?;
        self.written.push(name.to_owned());
        Ok(())
    }

    /// The names of the files added so far.
    pub(crate) fn written(&self) -> &[String] {
        &self.written
    }

    /// Puts the files in their place.
    pub fn commit(mut self) -> Result<(), Error> {
        let moved = if self.in_place {
            self.move_files()
        } else {
            fs::rename(&self.staging, &self.target)
        };
        moved.map_err(Error::writing(&self.target))
    }

    /// Moves the old files out and the new ones in, and undoes both on failure.
    ///
    /// The directory itself stays, as it may hold other files or be a shell's working directory.
    fn move_files(&mut self) -> io::Result<()> {
        let staging = self.staging.path();
        let old = self
            .replaced
            .iter()
            .filter(|name| self.target.join(name).is_file());
        let out = old.map(|name| (self.target.join(name), staging.join(format!("{name}.old"))));
        let new = self
            .written
            .iter()
            .map(|name| (staging.join(name), self.target.join(name)));
        let moves: Vec<(PathBuf, PathBuf)> = out.chain(new).collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(error) = move_to_vacant(from, to) {
                let mut undo = moves[..done].iter().rev();
                let undone = undo.try_for_each(|(from, to)| fs::rename(to, from));
                // Old files that could not be put back must outlive the staging directory.
                self.staging.disable_cleanup(undone.is_err());
                return Err(error);
            }
        }
        Ok(())
    }
}

/// Whether there is nothing at `path`, or only a directory without anybody's files.
pub(crate) fn is_vacant(path: &Path) -> Result<bool, Error> {
    let left_by_a_killed_run = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with(STAGING_PREFIX)
    };
    match fs::read_dir(path) {
        Ok(mut entries) => Ok(entries.all(|entry| entry.is_ok_and(left_by_a_killed_run))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(path.symlink_metadata().is_err())
        }
        Err(error) => Err(Error::writing(path)(error)),
    }
}

/// Fails if one of the inputs is among these files of a directory.
pub(crate) fn spare(
    inputs: &[impl AsRef<Path>],
    directory: &Path,
    names: &[&str],
) -> Result<(), Error> {
    let doomed = names
        .iter()
        .flat_map(|name| fs::canonicalize(directory.join(name)));
    let doomed: Vec<PathBuf> = doomed.collect();
    let is_doomed =
        |input: &&Path| fs::canonicalize(input).is_ok_and(|input| doomed.contains(&input));
    match inputs.iter().map(AsRef::as_ref).find(is_doomed) {
        Some(input) => Err(Error::WouldReplaceInput(input.to_owned())),
        None => Ok(()),
    }
}

fn move_to_vacant(from: &Path, to: &Path) -> io::Result<()> {
    if to.symlink_metadata().is_ok() {
        let message = format!("{} is in the way", to.display());
        return Err(io::Error::new(ErrorKind::AlreadyExists, message));
    }
    fs::rename(from, to)
}
