//! A scratch directory in which to run the binary.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use tempfile::TempDir;

pub struct Sandbox(TempDir);

/// What a run of the binary printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, set to run in this directory with arguments split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skyshoe"));
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace());
        command
    }

    /// Runs the binary and asserts its exit code.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "skyshoe {arguments}\n{stdout}{stderr}"
        );
        Printed { stdout, stderr }
    }

    /// Asserts that the binary refuses with exit code 1 and a message that holds `cause`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let Printed { stderr, .. } = self.run(arguments, 1);
        assert!(stderr.contains(cause), "no {cause:?} in: {stderr}");
    }
}

/// Runs.
impl Sandbox {
    /// A sandbox that holds the shipped example as `tree.nwk`.
    pub fn with_tree() -> Self {
        let sandbox = Self::new();
        sandbox.write(
            "tree.nwk",
            include_str!("../../../../examples/simulated.nwk"),
        );
        sandbox
    }

    /// The `summary.json` of a run.
    pub fn summary(&self, run: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{run}/summary.json"))).unwrap()
    }

    /// A column of a tab-separated file.
    #[track_caller]
    pub fn column<T: FromStr<Err: Debug>>(&self, file: &str, name: &str) -> Vec<T> {
        let text = self.read(file);
        let mut rows = text.lines().map(|line| line.split('\t'));
        let index = rows
            .next()
            .unwrap()
            .position(|other| other == name)
            .unwrap();
        rows.map(|mut row| row.nth(index).unwrap().parse().unwrap())
            .collect()
    }

    /// The name and the bytes of everything in a directory, hidden entries included.
    pub fn snapshot(&self, directory: &str) -> BTreeMap<OsString, Vec<u8>> {
        let entries = fs::read_dir(self.path(directory))
            .unwrap()
            .map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.file_name(),
                    fs::read(entry.path()).unwrap_or_default(),
                )
            })
            .collect()
    }
}
