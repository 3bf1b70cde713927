//! A temporary folder in which to run the command.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wait4::Wait4;

use crate::workspace::binary;

pub struct Scratch {
    folder: TempDir,
    binary: PathBuf,
}

/// What one run of the command took.
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The peak, which is never below this process's own.
    pub megabytes: f64,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Ok(Self {
            folder: tempfile::tempdir()?,
            binary: binary()?,
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) -> Result<()> {
        Ok(fs::write(self.path(name), contents)?)
    }

    /// Runs `skyshoe` with arguments that are separated by spaces. A fit need not converge.
    pub fn run(&self, arguments: &str) -> Result<Usage> {
        let log = self.path("stderr.txt");
        let mut command = Command::new(&self.binary);
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
            .stdout(Stdio::null())
            .stderr(fs::File::create(&log)?);
        let start = Instant::now();
        let used = command.spawn()?.wait4()?;
        let is_done = matches!(used.status.code(), Some(0 | 3));
        ensure!(is_done, "skyshoe {arguments}: {}", fs::read_to_string(log)?);
        Ok(Usage {
            seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            megabytes: used.rusage.maxrss as f64 / 1e6,
        })
    }
}
