//! Each crate depends only on the layers below it.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace::{root, stdout};

/// Each crate, with the crates of this workspace that it may use.
const LAYERS: [(&str, &[&str]); 11] = [
    ("stats", &[]),
    ("genealogy", &[]),
    ("priors", &[]),
    ("report", &[]),
    // The facade's name has no suffix.
    ("cli", &[""]),
    ("sequence", &["genealogy"]),
    ("samplers", &["priors", "stats"]),
    ("io", &["genealogy", "sequence"]),
    ("checks", &["genealogy", "sequence", "stats"]),
    (
        "inference",
        &["genealogy", "priors", "samplers", "sequence", "stats"],
    ),
    (
        "scenarios",
        &[
            "checks",
            "genealogy",
            "inference",
            "io",
            "priors",
            "samplers",
            "sequence",
            "stats",
        ],
    ),
];

pub fn validate() -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    let metadata: Value = serde_json::from_str(&stdout(cargo.current_dir(root()).args([
        "metadata",
        "--no-deps",
        "--format-version=1",
    ]))?)?;
    let list = |value: &Value| {
        value
            .as_array()
            .cloned()
            .context("cargo metadata gave no list")
    };
    let packages = list(&metadata["packages"])?;
    for (name, allowed) in LAYERS {
        let package = packages
            .iter()
            .find(|package| package["name"] == format!("skyshoe-{name}"));
        for dependency in
            list(&package.with_context(|| format!("there is no crate {name}"))?["dependencies"])?
        {
            let ours = dependency["name"]
                .as_str()
                .and_then(|name| name.strip_prefix("skyshoe"));
            let forbidden = ours.filter(|other| {
                dependency["kind"].is_null() && !allowed.contains(&other.trim_start_matches('-'))
            });
            ensure!(
                forbidden.is_none(),
                "{name} must not depend on {}",
                dependency["name"]
            );
        }
    }
    println!("{} crates keep to their layers", LAYERS.len());
    Ok(())
}
