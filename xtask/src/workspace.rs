//! Where things are, and running other programs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> PathBuf {
    let xtask = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).with_file_name("")
}

/// Reference values and real data, which are not ours to ship: `$SKYSHOE_SHARED`, or beside the checkout.
pub fn shared() -> PathBuf {
    std::env::var_os("SKYSHOE_SHARED").map_or_else(|| root().join("../shared"), PathBuf::from)
}

/// The command to test: `$SKYSHOE`, or else a release build with the features that this program has.
pub fn binary() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("SKYSHOE") {
        return Ok(path.into());
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(root())
        .args(["build", "--release", "--quiet", "--package=skyshoe-cli"]);
    if !cfg!(feature = "nuts") {
        cargo.args(["--no-default-features", "--features=export"]);
    }
    stdout(&mut cargo)?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(root().join(target).join("release/skyshoe"))
}

/// `$PYTHON`, or `python3`.
pub fn python_interpreter() -> OsString {
    std::env::var_os("PYTHON").unwrap_or("python3".into())
}

/// Runs a script of `xtask/oracles`.
pub fn python(script: &str) -> Command {
    let mut command = Command::new(python_interpreter());
    command.arg(root().join("xtask/oracles").join(script));
    command
}

/// What a command prints. If it fails, the error holds its complaint.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The rows of a tab-separated table with a header.
pub fn read_table<Row: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<Row>> {
    let rows = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(path)
        .and_then(|reader| reader.into_deserialize().collect());
    rows.with_context(|| format!("cannot read {}", path.display()))
}
