//! Packaging and installing, as strangers would, from what is committed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::manual::blocks;
use crate::workspace::{root, stdout};

const VERSION: &str = skyshoe::VERSION;

/// The folders of the library crates.
const LIBRARIES: [&str; 11] = [
    "stats",
    "genealogy",
    "priors",
    "report",
    "sequence",
    "samplers",
    "io",
    "checks",
    "inference",
    "scenarios",
    "skyshoe",
];

fn package_name(folder: &str) -> String {
    match folder {
        "skyshoe" => folder.to_owned(),
        _ => format!("skyshoe-{folder}"),
    }
}

/// Cargo, run in a folder. Only compiled dependencies are shared with the checkout.
fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments.split(' ')).current_dir(folder);
    cargo.env("CARGO_TARGET_DIR", root().join("target/packaging"));
    cargo
}

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let outside = scratch.path();
    stdout(&mut cargo(
        &root(),
        "package --locked --workspace --exclude xtask --exclude benches",
    ))?;
    println!("every crate is packaged, and builds from its package");

    // The unpacked packages stand in for a registry.
    let mut patches = "[patch.crates-io]\n".to_owned();
    for name in LIBRARIES.into_iter().chain(["cli"]).map(package_name) {
        let archive = root().join(format!("target/packaging/package/{name}-{VERSION}.crate"));
        stdout(
            Command::new("tar")
                .arg("xzf")
                .arg(archive)
                .current_dir(outside),
        )?;
        patches += &format!("{name} = {{ path = '{name}-{VERSION}' }}\n");
    }
    fs::create_dir(outside.join(".cargo"))?;
    fs::write(outside.join(".cargo/config.toml"), patches)?;
    for folder in LIBRARIES {
        run_example(folder, outside)?;
    }

    let mut from_packages = cargo(outside, "install --root packaged --path");
    from_packages.arg(format!("skyshoe-cli-{VERSION}"));
    let mut from_git = cargo(outside, "install --root cloned --locked skyshoe-cli --git");
    from_git.arg(format!("file://{}", root().display()));
    for (prefix, mut install) in [("packaged", from_packages), ("cloned", from_git)] {
        stdout(&mut install)?;
        let prefix = outside.join(prefix);
        for arguments in [
            "simulate bottleneck --out data",
            "fit data/tree.nwk --out run",
            "plot run --out run.png",
        ] {
            let mut skyshoe = Command::new(prefix.join("bin/skyshoe"));
            stdout(skyshoe.args(arguments.split(' ')).current_dir(&prefix))?;
        }
        ensure!(prefix.join("run/report.html").exists());
        println!("{} is installed, and fits a tree", prefix.display());
    }
    Ok(())
}

/// Builds and runs a crate's README example in a project that depends on that crate alone.
fn run_example(folder: &str, outside: &Path) -> Result<()> {
    let (name, project) = (package_name(folder), outside.join(format!("uses-{folder}")));
    fs::create_dir_all(project.join("src"))?;
    let manifest = format!(
        "[package]\nname = 'uses-{folder}'\nedition = '2024'\n[dependencies]\n{name} = '{VERSION}'"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;
    let example = blocks(&format!("crates/{folder}/README.md"), "rust")?;
    fs::write(project.join("src/main.rs"), &example[0])?;
    fs::copy(
        root().join("examples/simulated.nwk"),
        project.join("tree.nwk"),
    )?;
    stdout(&mut cargo(&project, "run"))?;
    println!("{name}: the README's example runs by itself");
    Ok(())
}
