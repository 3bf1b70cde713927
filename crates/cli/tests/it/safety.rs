//! Nothing that goes wrong in `fit` may damage an earlier result, or a file of the user's.

use std::fs;

use crate::support::Sandbox;

const QUICK: &str = "--cells 20 --draws 50";

fn with_run() -> Sandbox {
    let sandbox = Sandbox::with_tree();
    sandbox.run(&format!("fit tree.nwk --out run --seed 1 {QUICK}"), 3);
    sandbox
}

#[test]
fn a_taken_directory_is_refused_before_the_input_is_read() {
    let sandbox = with_run();
    sandbox.refuses("fit missing.nwk --out run", "--force");
    fs::create_dir(sandbox.path("theirs")).unwrap();
    sandbox.write("theirs/summary.json", "{\"format_version\": 1}");
    for out in ["theirs", "tree.nwk", "."] {
        sandbox.refuses(
            &format!("fit missing.nwk --force --out {out}"),
            "not a skyshoe run",
        );
    }
    sandbox.refuses("fit missing.nwk --out tree.nwk/run", "cannot write");
}

#[test]
fn force_replaces_the_run_and_nothing_else() {
    let sandbox = with_run();
    let tree = sandbox.read("tree.nwk");
    sandbox.write("run/tree.nwk", &tree);
    // Some runs have a file of this name, but this one does not.
    sandbox.write("run/alignment.fasta", "theirs");
    sandbox.write("run/checks.tsv", "of the earlier run");
    sandbox.run(
        &format!("fit run/tree.nwk --out run --force --seed 2 {QUICK}"),
        3,
    );
    assert_eq!(sandbox.summary("run")["seed"], 2);
    assert_eq!(sandbox.read("run/tree.nwk"), tree);
    assert_eq!(sandbox.read("run/alignment.fasta"), "theirs");
    assert!(!sandbox.path("run/checks.tsv").exists());

    sandbox.write("run/checks.tsv", &tree);
    sandbox.refuses(
        &format!("fit run/checks.tsv --out run --force {QUICK}"),
        "its own input",
    );
    assert_eq!(sandbox.read("run/checks.tsv"), tree);
}

#[test]
fn bad_input_is_named_and_leaves_the_earlier_run() {
    let sandbox = with_run();
    let before = sandbox.snapshot("run");
    let tree = sandbox.read("tree.nwk");
    let cases = [
        ("truncated.nwk", &tree[..tree.len() / 2]),
        ("nan.nwk", "((a:1,b:NaN):1,c:2);"),
        (
            "impossible.tsv",
            "time\tevent\n0\tsample\n1\tcoalescence\n2\tsample\n",
        ),
        ("empty.nwk", ""),
    ];
    for (name, text) in cases {
        sandbox.write(name, text);
        sandbox.refuses(&format!("fit {name} --out run --force"), name);
        assert!(sandbox.snapshot("run") == before);
    }
}

/// A limit on the size of files fails a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_everything_as_it_was() {
    let sandbox = with_run();
    sandbox.write("figure.svg", "earlier");
    let before = [".", "run"].map(|directory| sandbox.snapshot(directory));
    let commands = [
        // The first file fails.
        format!("fit tree.nwk --out run --force {QUICK}"),
        // The draws fit, and a later file fails.
        "fit tree.nwk --out run --force --cells 2 --draws 2".to_owned(),
        format!("fit tree.nwk --out new {QUICK}"),
        "plot run --out figure.svg".to_owned(),
    ];
    for arguments in commands {
        let output = std::process::Command::new("sh")
            .args([
                "-c",
                "trap '' XFSZ; ulimit -f 4; exec \"$@\"",
                "sh",
                env!("CARGO_BIN_EXE_skyshoe"),
            ])
            .args(arguments.split(' '))
            .current_dir(sandbox.path("."))
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && stderr.contains("cannot write"),
            "{stderr}"
        );
        assert!([".", "run"].map(|directory| sandbox.snapshot(directory)) == before);
    }
}

#[test]
fn force_spares_inputs_and_files_that_are_not_ours() {
    let sandbox = Sandbox::with_tree();
    std::fs::create_dir(sandbox.path("mine")).unwrap();
    sandbox.write("mine/alignment.fasta", ">a\nAC\n");
    sandbox.refuses(
        "simulate constant --out mine --force",
        "not a simulated data set",
    );
    sandbox.run("simulate constant --out data", 0);
    sandbox.refuses(
        "simulate data/truth.tsv --out data --force",
        "its own input",
    );

    let fit = "fit tree.nwk --cells 3 --seed 1 --out run";
    sandbox.run(&format!("{fit} --last-date 2000"), 0);
    sandbox.refuses(
        &format!("{fit} --last-date 2020 --resume"),
        "another calendar",
    );
    sandbox.write("run/trends.tsv", "age\train\n0\t1\n9\t2\n");
    sandbox.refuses(
        &format!("{fit} --covariates run/trends.tsv --force"),
        "its own input",
    );
    sandbox.write("run/alignment.fasta", ">a\nAC\n>b\nAA\n>c\nCC\n");
    let sequences = "fit run/alignment.fasta --clock-rate 1 --out run --force";
    sandbox.refuses(sequences, "alignment.fasta already exists");
}

#[test]
fn a_covariate_whose_name_wraps_leaves_a_run_that_opens() {
    let sandbox = Sandbox::with_tree();
    sandbox.write("rain.csv", "age,\"rain\n(mm)\"\n0,1\n9,2\n");
    sandbox.run(
        "fit tree.nwk --cells 3 --seed 1 --covariates rain.csv --out run",
        0,
    );
    sandbox.run("plot run --out run.svg", 0);
}
