//! Each shard appends a line of JSON for each fit to a file of its own.
//!
//! A line that a crash cut short does not parse, so its fit simply counts as not done.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::{CellCounts, Grid};
use skyshoe_stats::Summary;

use super::plan::{Plan, Slot};
use crate::error::ensure;
use crate::{Error, Result, Shard};

const FOLDER: &str = "shards";

/// What is kept of one fit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    pub(crate) key: u64,
    /// The data set, counting from 1 in each scenario.
    pub replicate: usize,
    /// The cells of the grid, unless the fit failed.
    pub cells: Option<usize>,
    /// Whether the chains converged.
    pub converged: bool,
    /// Why the fit failed, if it did.
    pub error: Option<String>,
    /// The value in each of the study's columns, where it is a finite number.
    pub values: Vec<Option<f64>>,
    /// The estimate itself, for the first replicate only.
    pub example: Option<Example>,
}

/// What it takes to draw a fit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Example {
    /// The cells.
    pub grid: Grid,
    /// The data in each cell.
    pub counts: CellCounts,
    /// Log Ne in each cell.
    pub log_ne: Vec<Summary>,
    /// Points `(age, Ne)` of the true curve.
    pub truth: Vec<(f64, f64)>,
}

/// A shard's file, locked against a second run of the same shard.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// Whether an earlier run wrote to it, and so may have left a line unfinished.
    inherited: bool,
}

impl Journal {
    pub fn open(directory: &Path, shard: Shard) -> Result<Self> {
        let folder = directory.join(FOLDER);
        fs::create_dir_all(&folder).map_err(Error::file("create", &folder))?;
        let path = folder.join(shard.file_name());
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(&path);
        let file = file.map_err(Error::file("write", &path))?;
        // Some cluster file systems have no locks. There, a second run only repeats work.
        ensure!(
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
            "shard {shard} of {} is already running; wait for it, or stop it",
            directory.display()
        );
        let inherited = file.metadata().map_err(Error::file("read", &path))?.len() > 0;
        Ok(Self {
            file,
            path,
            inherited,
        })
    }

    pub fn append(&mut self, row: &Row) -> Result<()> {
        let fresh_line = if std::mem::take(&mut self.inherited) {
            "\n"
        } else {
            ""
        };
        let json = serde_json::to_string(row).expect("a row is plain data");
        let written = self
            .file
            .write_all(format!("{fresh_line}{json}\n").as_bytes());
        written.map_err(Error::file("write", &self.path))
    }

    /// Reports a failure that a network file system has held back.
    pub fn finish(self) -> Result<()> {
        self.file
            .sync_all()
            .map_err(Error::file("write", &self.path))
    }
}

/// Where each finished fit's row is, so that rows can be read in order without being held.
#[derive(Debug)]
pub(crate) struct Index {
    journals: Vec<(Shard, PathBuf)>,
    entries: Vec<Option<Entry>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    offset: u64,
    /// Counts from 1, which keeps an `Option<Entry>` at 16 bytes.
    journal: NonZeroU32,
    pub converged: bool,
    pub failed: bool,
}

impl Index {
    pub fn scan(directory: &Path, plan: &Plan) -> Result<Self> {
        let folder = directory.join(FOLDER);
        let journals = list_journals(&folder).map_err(Error::file("read", &folder))?;
        let pairs = (0..plan.scenarios.len()).flat_map(|scenario| {
            (0..plan.methods.len()).map(move |method| Slot {
                scenario,
                replicate: 0,
                method,
            })
        });
        let slots: HashMap<u64, Slot> = pairs.map(|slot| (plan.key(slot), slot)).collect();
        let position = |row: &Row| {
            let slot = *slots.get(&row.key)?;
            let replicate = row.replicate.checked_sub(1)?;
            let fits = replicate < plan.replicates && row.values.len() == plan.columns.len();
            fits.then(|| plan.position(Slot { replicate, ..slot }))
        };

        let mut entries = vec![None; plan.fits()];
        for (journal, (_, path)) in (1..).filter_map(NonZeroU32::new).zip(&journals) {
            let reader = BufReader::new(File::open(path).map_err(Error::file("read", path))?);
            let mut offset = 0;
            for line in reader.split(b'\n') {
                let line = line.map_err(Error::file("read", path))?;
                if let Ok(row) = serde_json::from_slice::<Row>(&line)
                    && let Some(position) = position(&row)
                {
                    entries[position].get_or_insert(Entry {
                        offset,
                        journal,
                        converged: row.converged,
                        failed: row.error.is_some(),
                    });
                }
                offset += line.len() as u64 + 1;
            }
        }
        Ok(Self { journals, entries })
    }

    /// For each fit of the plan, its entry if it has finished.
    pub fn entries(&self) -> &[Option<Entry>] {
        &self.entries
    }

    /// The shards that have started.
    pub fn shards(&self) -> impl Iterator<Item = Shard> {
        self.journals.iter().map(|(shard, _)| *shard)
    }

    /// The rows at some positions, which are read fastest if they are of one data set.
    pub fn rows(&self, positions: impl Iterator<Item = usize>) -> Result<Vec<Option<Row>>> {
        let mut open = HashMap::new();
        let mut read = |entry: Entry| {
            let path = &self.journals[entry.journal.get() as usize - 1].1;
            let mut parse = || -> io::Result<Row> {
                let mut file = open.remove(path).map_or_else(|| File::open(path), Ok)?;
                file.seek(SeekFrom::Start(entry.offset))?;
                let mut line = String::new();
                BufReader::new(&file).read_line(&mut line)?;
                open.insert(path, file);
                Ok(serde_json::from_str(&line)?)
            };
            parse().map_err(Error::file("read", path))
        };
        positions
            .map(|position| self.entries[position].map(&mut read).transpose())
            .collect()
    }
}

fn list_journals(folder: &Path) -> io::Result<Vec<(Shard, PathBuf)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut journals = Vec::new();
    for entry in entries {
        let entry = entry?;
        let shard = entry.file_name().to_str().and_then(Shard::from_file_name);
        journals.extend(shard.map(|shard| (shard, entry.path())));
    }
    journals.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(journals)
}
