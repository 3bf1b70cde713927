//! `inspect`, and the input options on their way to `fit`.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::Sandbox;

const DATED: &str = "((a|2019-07-02:1,b|2020-07-02:2,c|2018-07-02:0):1,d|2018-07-02:1):9;";

#[test]
fn inspect_describes_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("tree", DATED);
    let mut command = sandbox.command("inspect - --json");
    let output = command
        .stdin(File::open(sandbox.path("tree")).unwrap())
        .output();
    let found: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let expected = json!({
        "tips": 4, "trees": 1, "root_height": 3.0, "total_length": 5.0, "polytomies": 1,
        "negative_branches": 0, "zero_branches": 1, "time_unit": "years",
        "last_date": "2020-07-02", "root_date": "2017-07-02", "refused": false,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&found[key], value, "{key}");
    }
}

#[test]
fn inspect_gives_the_reason_that_fit_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("trees", DATED.repeat(2));
    let refusal = sandbox.run("fit trees --out run", 1).stderr;
    let reason = refusal.trim().trim_start_matches("error: ");
    assert!(reason.contains("--trees-are posterior"), "{reason}");
    assert!(sandbox.run("inspect trees", 0).stdout.contains(reason));
    let chosen = sandbox.run("inspect trees --trees-are posterior", 0);
    assert!(chosen.stdout.contains("would accept"));
    sandbox.run("inspect trees --burnin 10", 2);
    sandbox.refuses("inspect missing", "cannot read missing");
}

#[test]
fn tips_names_stay_text_in_every_output() {
    let sandbox = Sandbox::new();
    sandbox.write("tree", "((a:1,b:2):1,(<script>:1,=1+1:2):0.5,c:1);");
    sandbox.write("dates", "a,2019-07-02\nb,2020-07-02\nc,2018-07-02\n");
    sandbox.run(
        "fit tree --dates dates --out run --seed 1 --cells 5 --draws 50",
        3,
    );
    let page = sandbox.read("run/report.html");
    assert!(page.contains("=1+1"), "the undated tips are listed");
    assert!(!page.contains("<script") && !sandbox.read("run/trajectory.svg").contains("<script"));
    for table in ["run/trajectory.tsv", "run/draws.tsv"] {
        assert!(!sandbox.read(table).contains('='));
    }
}
