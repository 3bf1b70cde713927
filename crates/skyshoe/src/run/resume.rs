//! Runs that can be interrupted.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use skyshoe_inference::phylogeny::{Checkpoint, Checkpoints};
use skyshoe_inference::{Data, Model, Settings, Spacing};

use super::directory::{damaged, spare_inputs, spare_namesakes};
use super::summary::FORMAT_VERSION;
use super::{Existing, Run};
use crate::{Dataset, Error, files};

/// Its prefix is that of other unfinished work, which does not make a directory occupied.
const FOLDER: &str = ".skyshoe-checkpoint";
const FILE: &str = "chains.json";
const LEAST_INTERVAL: Duration = Duration::from_secs(20);
/// Checkpoints are spaced so that writing them takes no more than one part in this many of the time.
const WORK_PER_SAVE: u32 = 50;

/// What to do with a directory that already holds a run, finished or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    /// Fail, and change nothing.
    Refuse,
    /// Start again, and replace it.
    Replace,
    /// Go on from its checkpoint, or leave it be if it is finished. It must have the same data and
    /// settings, and supplies the seed if none is given.
    Resume,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format_version: u32,
    settings: Settings,
    hash: String,
    checkpoint: Checkpoint,
}

/// The directory of a run that is about to be fitted.
#[derive(Debug)]
pub struct Destination {
    directory: PathBuf,
    existing: Existing,
    resume: bool,
}

impl Destination {
    /// Fails now, and not after a long fit, if the directory cannot be used.
    pub fn new(directory: impl Into<PathBuf>, earlier: Earlier) -> Result<Self, Error> {
        let existing = if earlier == Earlier::Refuse {
            Existing::Refuse
        } else {
            Existing::Replace
        };
        let destination = Self {
            directory: directory.into(),
            existing,
            resume: earlier == Earlier::Resume,
        };
        Run::check_destination(&destination.directory, existing)?;
        if earlier == Earlier::Refuse && destination.file().exists() {
            return Err(Error::Unfinished(destination.directory));
        }
        Ok(destination)
    }

    /// Fits and saves a run. A fit of sequences keeps a checkpoint in the directory until it is saved.
    ///
    /// `prepare` may give the model a sampler or a progress report.
    pub fn fit(
        &self,
        mut settings: Settings,
        dataset: &Dataset,
        prepare: impl FnOnce(Model) -> Model,
    ) -> Result<Run, Error> {
        let hash = &dataset.provenance.hash;
        let mut resumed = None;
        if let Some(saved) = self.checkpoint()? {
            self.adopt(&mut settings, dataset, &saved.settings, &saved.hash)?;
            resumed = Some(saved.checkpoint);
        } else if self.resumes()? {
            let run = Run::open(&self.directory)?;
            self.adopt(
                &mut settings,
                dataset,
                run.fit.settings(),
                &run.provenance.hash,
            )?;
            if run.provenance.timescale != dataset.provenance.timescale {
                return Err(self.differs("had another calendar or unit of time".into()));
            }
            return Ok(run);
        }

        spare_inputs(&self.directory, &dataset.provenance)?;
        if let Data::Sequences(_) = dataset.data {
            spare_namesakes(&self.directory)?;
        }
        let model = prepare(Model::new(settings)?);
        let mut writer = Writer {
            destination: self,
            settings: model.settings(),
            hash,
            next: Instant::now(),
        };
        let run = Run::of(
            model.fit_resumably(&dataset.data, resumed, &mut writer)?,
            dataset,
        );
        run.save_with(&self.directory, self.existing)?;
        let folder = self.directory.join(FOLDER);
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::writing(&folder)(error))
            }
            _ => Ok(run),
        }
    }

    /// Whether [`fit`](Self::fit) would take up an earlier run, which has a seed of its own.
    pub fn resumes(&self) -> Result<bool, Error> {
        Ok(self.resume && (self.file().exists() || !files::is_vacant(&self.directory)?))
    }

    fn file(&self) -> PathBuf {
        self.directory.join(FOLDER).join(FILE)
    }

    /// The checkpoint to resume from, if there is one and it is wanted.
    fn checkpoint(&self) -> Result<Option<Saved>, Error> {
        let read = |path: &Path| -> Result<Saved, Box<dyn std::error::Error>> {
            let saved: Saved = serde_json::from_slice(&fs::read(path)?)?;
            match saved.format_version {
                FORMAT_VERSION => Ok(saved),
                later => {
                    Err(format!("it has format version {later}, and needs a newer skyshoe").into())
                }
            }
        };
        let file = Some(self.file()).filter(|file| self.resume && file.exists());
        let saved = file.map(|file| read(&file)).transpose();
        saved.map_err(|cause| damaged(&self.directory.join(FOLDER), FILE, cause))
    }

    /// Takes an earlier run's seed unless one is given, and checks that nothing else has changed.
    fn adopt(
        &self,
        settings: &mut Settings,
        dataset: &Dataset,
        earlier: &Settings,
        earlier_hash: &str,
    ) -> Result<(), Error> {
        settings.seed = settings.seed.or(earlier.seed);
        // Equal cells are what leaving the spacing out gives an alignment, though not always a tree.
        if matches!(dataset.data, Data::Sequences(_)) && earlier.spacing == Some(Spacing::Equal) {
            settings.spacing = settings.spacing.or(earlier.spacing);
        }
        let [now, then] = [settings, earlier].map(|settings| serde_json::json!(settings));
        let changed = then
            .as_object()
            .into_iter()
            .flatten()
            .find(|&(key, value)| now[key] != *value);
        let difference = match changed {
            _ if dataset.provenance.hash != earlier_hash => "had other data".into(),
            Some((key, serde_json::Value::Null)) => format!("did not set {key}"),
            Some((key, value)) => format!("had {key} = {value}"),
            None => return Ok(()),
        };
        Err(self.differs(difference))
    }

    fn differs(&self, difference: String) -> Error {
        Error::NotResumable {
            path: self.directory.clone(),
            difference,
        }
    }
}

struct Writer<'a> {
    destination: &'a Destination,
    settings: &'a Settings,
    hash: &'a str,
    next: Instant,
}

impl Checkpoints for Writer<'_> {
    fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    fn save(&mut self, checkpoint: Checkpoint) -> Result<(), String> {
        let (start, file) = (Instant::now(), self.destination.file());
        let saved = Saved {
            format_version: FORMAT_VERSION,
            settings: self.settings.clone(),
            hash: self.hash.into(),
            checkpoint,
        };
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            let folder = self.destination.directory.join(FOLDER);
            fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
            Ok(files::write(&file, serde_json::to_vec(&saved)?)?)
        };
        write().map_err(|error| error.to_string())?;
        self.next = Instant::now() + LEAST_INTERVAL.max(WORK_PER_SAVE * start.elapsed());
        Ok(())
    }
}
