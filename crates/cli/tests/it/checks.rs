//! `check`, `compare`, `fit-all`, and the scan in `fit`.

use std::fs;

use crate::support::Sandbox;

/// Ne falls tenfold at age 4, which GMRF-2 cannot follow.
fn with_step() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("simulate piecewise-constant --out data --seed 1", 0);
    sandbox
}

const SMOOTH: &str = "--prior gmrf --order 2 --cells 50 --cutoff 7.84 --seed 1";

#[test]
fn fit_and_check_find_the_step_that_a_smooth_model_misses() {
    let sandbox = with_step();
    let printed = sandbox.run(&format!("fit data/tree.nwk --out run {SMOOTH}"), 0);
    assert!(printed.stdout.contains("The model does not fit"));
    assert!(
        sandbox
            .read("run/report.html")
            .contains("scan: Ne too high")
    );
    let scan = &sandbox.summary("run")["scan"];
    let change = scan["findings"][0]["windows"][0]["end"].as_f64().unwrap();
    assert!((change - 4.0).abs() < 0.2, "{scan}");

    let printed = sandbox.run("check run --window 4:4.24 --window 50:inf", 0);
    assert!(
        printed
            .stderr
            .contains("no two lineages reach the window (50, inf]")
    );
    let text = |name| sandbox.column::<String>("run/checks.tsv", name);
    let expected = "nll ks tmrca tree_length nll pcoal nll pcoal scan";
    assert_eq!(text("statistic")[..9].join(" "), expected);
    assert_eq!(text("start")[..8], ["", "", "", "", "4", "4", "50", "50"]);
    assert_eq!(text("observed")[6..8], ["0", "0"]);
    let p: Vec<f64> = sandbox.column("run/checks.tsv", "p_value");
    assert_eq!(p[6..8], [1.0, 1.0]);
    assert_eq!(scan["p_value"], p[8]);

    let table = |options: &str| {
        sandbox.run(&format!("check run --draws 200 {options}"), 0);
        sandbox.read("run/checks.tsv")
    };
    assert_eq!(table("--threads 1"), table("--threads 2"));
    assert_ne!(table("--seed 1"), table("--seed 2"));
}

#[test]
fn windows_may_be_dates_in_either_order() {
    let sandbox = Sandbox::with_tree();
    sandbox.run(
        "fit tree.nwk --out run --cells 5 --last-date 2020 --seed 1",
        0,
    );
    sandbox.run(
        "check run --window 2017:2019 --window 2025CE:2019.5 --draws 10",
        0,
    );
    let ages = |name| sandbox.column::<String>("run/checks.tsv", name);
    assert_eq!(ages("start")[4..8], ["1", "1", "0", "0"]);
    assert_eq!(ages("end")[4..8], ["3", "3", "0.5", "0.5"]);
    sandbox.refuses("check run --window 1:2019", "an age and a date");
    sandbox.refuses(
        "check run --window 2021-01:2022-01",
        "after the last sample",
    );
}

#[test]
fn bad_windows_and_damaged_runs_are_refused_and_change_nothing() {
    let sandbox = Sandbox::with_tree();
    sandbox.run("fit tree.nwk --out run --cells 5 --seed 1", 0);
    sandbox.run("check run --draws 10", 0);
    let before = sandbox.snapshot("run");
    sandbox.refuses("check run --window 5:4", "reversed");
    sandbox.refuses("check run --window 4:4", "empty");
    sandbox.refuses("check run --window -1:4", "cannot start at -1");
    sandbox.refuses("check run --window 2015-01:2016-01", "no calendar");
    for usage in [
        "--window 4",
        "--window 4:",
        "--window 1:2:3",
        "--window 1:nan",
        "--draws 1",
    ] {
        sandbox.run(&format!("check run {usage}"), 2);
    }
    assert_eq!(sandbox.snapshot("run"), before);

    let draws = sandbox.read("run/draws.tsv");
    sandbox.write("run/draws.tsv", &draws[..draws.len() / 2]);
    sandbox.refuses("check run", "draws.tsv");
    sandbox.refuses("compare run run", "draws.tsv");
    fs::remove_file(sandbox.path("run/state.json")).unwrap();
    sandbox.refuses("check run", "state.json");
    sandbox.refuses("check nowhere", "no such directory");
}

#[test]
fn fit_all_prefers_the_horseshoe_on_a_step_and_compare_agrees() {
    let sandbox = with_step();
    let command = "fit-all data/tree.nwk --out all --cells 25 --cutoff 8 --seed 1";
    sandbox.refuses(&format!("{command} --window 2:1"), "reversed");
    sandbox.run(&format!("{command} --prior gmrf"), 2);
    assert!(!sandbox.path("all").exists());

    assert!(
        sandbox
            .run(command, 0)
            .stdout
            .contains("Best by WAIC: HSMRF")
    );
    let column = |name| sandbox.column::<f64>("all/comparison.tsv", name);
    assert!((column("waic_weight").iter().sum::<f64>() - 1.0).abs() < 1e-12);
    assert!(column("probability")[1] + column("probability")[3] > 0.9);
    assert!(column("loo_difference")[2] > 10.0);
    assert!(sandbox.path("all/hsmrf-2/checks.tsv").exists());
    sandbox.refuses(command, "--force");

    sandbox.run(
        "compare all/gmrf-1 all/hsmrf-1 all/gmrf-2 all/hsmrf-2 --out again",
        0,
    );
    assert_eq!(
        sandbox.read("again/comparison.tsv"),
        sandbox.read("all/comparison.tsv")
    );
}

#[test]
fn compare_needs_the_same_times_in_whatever_file() {
    let sandbox = with_step();
    sandbox.run("simulate piecewise-constant --out other --seed 2", 0);
    for (input, run) in [
        ("data/tree.nwk", "a"),
        ("data/events.tsv", "b"),
        ("other/tree.nwk", "c"),
    ] {
        sandbox.run(&format!("fit {input} --out {run} --cells 2 --seed 1"), 0);
    }
    assert!(
        sandbox
            .run("compare a b --draws 10 --no-marginal", 0)
            .stdout
            .contains("Best by WAIC")
    );
    sandbox.refuses("compare a b c", "b and c were fitted to different data");
    sandbox.run("compare a", 2);
}

#[test]
fn sampled_trees_are_checked_but_not_scored() {
    let sandbox = Sandbox::new();
    sandbox.write("tree.nwk", "((a:1,b:2,c:1.5,d:2):1,(e:2,f:1):1);");
    sandbox.run("fit tree.nwk --out soft --cells 2 --seed 1", 0);
    sandbox.run(
        "fit tree.nwk --out hard --cells 2 --seed 1 --polytomies hard",
        0,
    );
    sandbox.run(
        "fit tree.nwk --out smooth --cells 2 --seed 1 --prior gmrf",
        0,
    );
    let printed = sandbox.run("compare soft smooth", 0).stdout;
    assert!(
        printed.contains("Log marginal - mean") && !printed.contains("Do not rely"),
        "{printed}"
    );
    let printed = sandbox.run("compare soft hard --out both", 0).stdout;
    assert!(printed.contains("no marginal likelihood, as only some of the runs sample the tree"));
    assert!(printed.contains("tree_length") && !printed.contains("Best by"));
    assert!(
        printed.contains("the times are sampled in soft."),
        "{printed}"
    );
    assert_eq!(
        sandbox.column::<String>("both/comparison.tsv", "waic"),
        ["", ""]
    );
}

#[test]
fn a_model_of_the_sampling_times_is_checked_too() {
    let sandbox = with_step();
    sandbox.run("fit data/tree.nwk --out plain --cells 10 --seed 1", 0);
    sandbox.run(
        "fit data/tree.nwk --out joint --cells 10 --seed 1 --preferential",
        0,
    );
    sandbox.run("check joint --draws 100", 0);
    let names: Vec<String> = sandbox.column("joint/checks.tsv", "statistic");
    assert_eq!(names[4..6], ["sampling_deviance", "sampling_drift"]);
    let printed = sandbox.run("compare plain joint --draws 100", 0).stdout;
    assert!(printed.contains("sampling_drift") && printed.contains("explain different data"));
}
