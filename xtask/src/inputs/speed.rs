//! CPU time to read every tree of a file, here and in DendroPy and ape.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use cpu_time::ProcessTime;
use skyshoe::io::{self, Options, TreesAre};

use super::scale::{random_tree, write_tree};
use crate::workspace::{python, root, shared, stdout};

const REPEATS: usize = 5;

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let simulated = scratch.path().join("simulated-100000.nwk");
    write_tree(&random_tree(100_000)?, &simulated)?;
    let data = shared().join("data");
    let files = [
        (simulated, "newick"),
        (data.join("mlesky/sn02ag2.0.nwk"), "newick"),
        (data.join("figtree/influenza.tree"), "nexus"),
        (
            data.join("taming-the-beast/h3n2_heterochronous_30M.trees"),
            "nexus",
        ),
    ];
    println!(
        "{:32}{:>12}{:>22}{:>22}",
        "least CPU ms of 5", "skyshoe", "DendroPy", "ape"
    );
    for (path, format) in files {
        let own = own_seconds(&path)?;
        let peer = |command: &mut Command| -> Result<String> {
            command.arg(&path).args([format, &REPEATS.to_string()]);
            let seconds: f64 = stdout(command)?.trim().parse()?;
            Ok(format!("{:.1} ({:.1} times)", 1e3 * seconds, seconds / own))
        };
        println!(
            "{:32}{:12.2}{:>22}{:>22}",
            path.file_name().unwrap_or_default().display(),
            1e3 * own,
            peer(&mut python("read_trees.py"))?,
            peer(Command::new("Rscript").arg(root().join("xtask/oracles/read_trees.R")))?
        );
    }
    Ok(())
}

/// The whole of `read`, with its checks of dates and branches, and with every tree kept.
fn own_seconds(path: &Path) -> Result<f64> {
    let options = Options {
        trees_are: Some(TreesAre::Posterior),
        burnin: Some(0.0),
        max_trees: Some(usize::MAX),
        ..Options::default()
    };
    let mut least = f64::INFINITY;
    for _ in 0..REPEATS {
        let start = ProcessTime::now();
        io::read(&[path], &options)?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}
