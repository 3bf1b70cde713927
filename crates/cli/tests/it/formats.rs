//! What format version 1 stored must open in every later version. Never regenerate these files.

use std::fs;
use std::path::Path;

use crate::support::Sandbox;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1"),
        &sandbox.path(""),
    );
    sandbox
}

#[test]
fn runs_are_checked_and_plotted() {
    let sandbox = stored();
    for run in ["tree-run", "alignment-run"] {
        sandbox.run(&format!("check {run} --draws 8 --seed 1"), 0);
        assert!(sandbox.read(&format!("{run}/checks.tsv")).contains("tmrca"));
        sandbox.run(&format!("plot {run} --out {run}.svg"), 0);
    }
}

#[test]
fn a_checkpoint_is_resumed() {
    let sandbox = stored();
    let options = "--clock-rate 0.1 --cells 3 --chains 2 --warmup 50 --thin 200 --draws 8";
    sandbox.run(
        &format!("fit in.fasta {options} --out interrupted --resume"),
        3,
    );
    // Only the checkpoint knew the seed.
    assert_eq!(sandbox.summary("interrupted")["seed"], 1);
    assert_eq!(
        sandbox
            .column::<f64>("interrupted/draws.tsv", "root_height")
            .len(),
        16
    );
}

#[test]
fn a_study_is_collected_and_not_run_again() {
    let sandbox = stored();
    let (results, shards) = (
        sandbox.read("study/results.tsv"),
        sandbox.snapshot("study/shards"),
    );
    sandbox.run("study run design.toml --out study", 0);
    sandbox.run("study collect study", 0);
    assert_eq!(sandbox.read("study/results.tsv"), results);
    assert_eq!(sandbox.snapshot("study/shards"), shards);
}
