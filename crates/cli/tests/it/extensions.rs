//! Covariates and preferential sampling, from files to the run directory and back.

use crate::support::Sandbox;

const FIT: &str = "fit tree.nwk --cells 8 --seed 1";

#[test]
fn covariates_and_sampling_add_their_columns_and_reopen() {
    let sandbox = Sandbox::with_tree();
    sandbox.write("rain.csv", "age,=<b>rain\n0,1\n1,5\n2,\n3,2\n");
    for (run, form, column) in [
        ("plain", "", "sampling_exponent"),
        ("adaptive", "=adaptive", "sampling_scale"),
    ] {
        sandbox.run(&format!("{FIT} --covariates rain.csv --sampling-covariates rain.csv --preferential{form} --out {run}"), 0);
        for column in [column, "effect_=<b>rain", "sampling_effect_=<b>rain"] {
            let draws: Vec<f64> = sandbox.column(&format!("{run}/draws.tsv"), column);
            assert!(draws.array_windows().any(|[a, b]| a != b), "{column}");
        }
        assert!(
            !sandbox
                .read(&format!("{run}/report.html"))
                .contains("<b>rain")
        );
        sandbox.run(&format!("check {run} --draws 50"), 0);
    }
}

#[test]
fn a_settings_file_finds_its_covariates_beside_it() {
    let sandbox = Sandbox::with_tree();
    std::fs::create_dir(sandbox.path("model")).unwrap();
    sandbox.write("model/rain.csv", "age,rain\n0,1\n3,2\n");
    sandbox.write("model/settings.toml", "covariates = \"rain.csv\"\n");
    sandbox.run(&format!("{FIT} --config model/settings.toml --out run"), 0);
    assert!(sandbox.read("run/draws.tsv").contains("effect_rain"));
}

#[test]
fn covariates_that_cannot_be_placed_are_refused() {
    let sandbox = Sandbox::with_tree();
    sandbox.write("dated.csv", "date,rain\n2020-01-01,1\n2020-02-01,2\n");
    sandbox.refuses(
        &format!("{FIT} --covariates dated.csv --out run"),
        "no calendar",
    );
    sandbox.write("twice.csv", "age,rain\n1,1\n1,2\n");
    sandbox.refuses(
        &format!("{FIT} --covariates twice.csv --out run"),
        "twice.csv",
    );
}
