//! Fitting sequences.

use std::ffi::OsStr;
use std::process::Stdio;
use std::time::Duration;

use crate::support::Sandbox;

const EXAMPLE: &str = include_str!("../../../../examples/simulated.fasta");
const BRIEF: &str = "--cells 10 --chains 2 --warmup 100 --draws 60 --seed 1";

/// A sandbox that holds every fourth of the example's sequences, two of which have partial dates.
fn with_alignment() -> Sandbox {
    let records = EXAMPLE
        .split('>')
        .skip(2)
        .step_by(4)
        .map(|record| format!(">{record}"));
    let sandbox = Sandbox::new();
    sandbox.write("in.fasta", records.collect::<String>());
    sandbox
}

#[test]
fn inspect_describes_an_alignment() {
    let printed = with_alignment().run("inspect in.fasta --json", 0);
    let facts: serde_json::Value = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!(
        [&facts["tips"], &facts["sites"], &facts["partial_dates"]],
        [13, 600, 2]
    );
    assert_eq!(facts["refused"], false);
}

#[test]
fn only_exact_sampling_times_are_modelled() {
    let sandbox = with_alignment();
    let printed = sandbox.run(&format!("fit in.fasta --out run --preferential {BRIEF}"), 3);
    assert!(printed.stderr.contains("2 partial date(s) were left out"));
    let state: serde_json::Value = serde_json::from_str(&sandbox.read("run/state.json")).unwrap();
    let counts = state["record"]["sampling_times"]["counts"]
        .as_array()
        .unwrap();
    // Of the 11 exact dates, the two at the ends are taken as given.
    assert_eq!(
        counts
            .iter()
            .filter_map(|count| count.as_f64())
            .sum::<f64>(),
        9.0
    );
}

#[test]
fn a_run_on_sequences_can_be_moved_checked_and_read_back() {
    let sandbox = with_alignment();
    sandbox.run(&format!("fit in.fasta --out run --threads 2 {BRIEF}"), 3);
    sandbox.run(&format!("fit in.fasta --out again --threads 1 {BRIEF}"), 3);
    for file in ["draws.tsv", "trees.nexus", "summary-tree.nexus"] {
        assert!(
            sandbox.read(&format!("run/{file}")) == sandbox.read(&format!("again/{file}")),
            "{file}"
        );
    }
    let mut rates: Vec<f64> = sandbox.column("run/draws.tsv", "clock_rate");
    assert_eq!(sandbox.column::<f64>("run/tracer.log", "clock_rate"), rates);
    rates.sort_by(f64::total_cmp);
    assert!(
        (1.5e-3..6e-3).contains(&rates[60]),
        "simulated with 3e-3, but {}",
        rates[60]
    );

    std::fs::remove_file(sandbox.path("in.fasta")).unwrap();
    sandbox.run("check run --draws 50", 0);
    let statistics: Vec<String> = sandbox.column("run/checks.tsv", "statistic");
    assert!(
        ["nll", "multinomial", "tajimas_d"]
            .iter()
            .all(|name| statistics.contains(&name.to_string()))
    );

    let printed = sandbox.run("inspect run/summary-tree.nexus --json", 0);
    let facts: serde_json::Value = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!([&facts["tips"], &facts["negative_branches"]], [13, 0]);

    let trees = sandbox.read("run/trees.nexus");
    sandbox.write("run/trees.nexus", &trees[..trees.len() / 2]);
    sandbox.refuses("check run", "trees.nexus");
}

#[test]
fn a_killed_run_resumes_to_the_same_draws() {
    for ancestors in ["summed", "sampled"] {
        let sandbox = with_alignment();
        sandbox.write("settings.toml", format!("ancestors = '{ancestors}'"));
        let fit = "fit in.fasta --config settings.toml --cells 10 --chains 2 --warmup 50 --thin 25 --draws 40";
        let mut running = sandbox
            .command(&format!("{fit} --out run"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !sandbox.path("run/.skyshoe-checkpoint/chains.json").exists() {
            assert!(
                running.try_wait().unwrap().is_none(),
                "it ended before any checkpoint"
            );
            std::thread::sleep(Duration::from_millis(1));
        }
        running.kill().unwrap();
        running.wait().unwrap();

        sandbox.refuses(&format!("{fit} --out run"), "--resume");
        sandbox.refuses(
            &format!("{fit} --out run --resume --order 2"),
            "had order = 1",
        );
        sandbox.run(&format!("{fit} --out run --resume"), 3);
        assert!(!sandbox.path("run/.skyshoe-checkpoint").exists());
        let seed = &sandbox.summary("run")["seed"];
        sandbox.run(&format!("{fit} --out whole --seed {seed} --resume"), 3);
        let (resumed, whole) = (sandbox.snapshot("run"), sandbox.snapshot("whole"));
        for file in ["draws.tsv", "trees.nexus"].map(OsStr::new) {
            assert!(resumed[file] == whole[file], "{ancestors}: {file:?}");
        }

        sandbox.run(&format!("{fit} --out run --resume"), 3);
        assert!(
            sandbox.snapshot("run") == resumed,
            "a finished run is left as it is"
        );
    }
}

#[test]
fn identical_undated_sequences_need_only_a_clock_rate() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.fasta",
        [">a", ">b", ">c", ">d"]
            .map(|name| format!("{name}\nACGTTGCA\n"))
            .concat(),
    );
    sandbox.refuses("fit in.fasta --out run", "--clock-rate");
    sandbox.run(
        &format!("fit in.fasta --out run --clock-rate 1e-3 --substitution jc {BRIEF}"),
        3,
    );
    sandbox.run("fit in.fasta --out other --substitution wag", 2);
}

#[test]
fn simulated_sequences_are_fitted_alone_and_in_a_study() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "simulate constant --tips 12 --sites 500 --clock-rate 0.02 --seed 1 --out data",
        0,
    );
    sandbox.run(
        &format!("fit data/alignment.fasta --dates data/ages.tsv --out run {BRIEF}"),
        3,
    );
    let rate = sandbox.summary("run")["parameters"]["clock_rate"]["median"]
        .as_f64()
        .unwrap();
    assert!((0.015..0.025).contains(&rate), "{rate}");
    sandbox.refuses(
        "simulate constant --sites 0 --clock-rate 0.02 --out none",
        "sites must be",
    );

    sandbox.write(
        "design.toml",
        "seed = 1\nreplicates = 1\n\
         [[scenario]]\nname = 'constant'\ntips = 12\nsequences = { sites = 500, clock_rate = 0.02 }\n\
         [fit]\ncells = 10\nchains = 1\nwarmup = 100\ndraws = 60\n",
    );
    sandbox.run("simulate constant --design design.toml --out exported", 0);
    assert!(sandbox.read("exported/alignment.fasta") == sandbox.read("data/alignment.fasta"));
    sandbox.run("study run design.toml --out study", 0);
    sandbox.command("study collect study").output().unwrap();
    assert!(sandbox.column::<f64>("study/results.tsv", "mad")[0] < 1.5);
}

#[test]
fn the_shipped_settings_are_valid() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.fasta",
        ">a_0_0\nACGTTGCA\n>b_10_1\nACGTTGCC\n>c_50_2\nTCGTTGCA\n",
    );
    for name in ["hcv", "hcv-skygrid", "bison", "bison-skygrid"] {
        let path = format!("{}/../../examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        std::fs::copy(path, sandbox.path("settings.toml")).unwrap();
        sandbox.run(
            &format!("fit in.fasta --config settings.toml --out {name} {BRIEF}"),
            3,
        );
    }
}
