//! `fit` on the smallest and the strangest genealogies.

use crate::support::Sandbox;

/// Fits one cell under a nearly flat prior, and compares the median with its exact value.
///
/// With c coalescences and exposure w, w / Ne is then Gamma(c, 1).
#[track_caller]
fn assert_single_cell(input: &str, exposure: f64, gamma_median: f64) {
    let sandbox = Sandbox::new();
    sandbox.write("input", input);
    sandbox.run(
        "fit input --out run --cells 1 --level-sd 1000 --polytomies hard --draws 5000 --seed 1",
        0,
    );
    let log_ne = &sandbox.summary("run")["parameters"]["log_ne_1"];
    let error = log_ne["mcse_median"].as_f64().unwrap();
    let median = sandbox.column::<f64>("run/trajectory.tsv", "median")[0];
    let exact = exposure / gamma_median;
    assert!(
        error < 0.03 && (median / exact).ln().abs() < 4.0 * error,
        "{median} is not {exact}"
    );
}

#[test]
fn two_tips_in_one_cell_have_the_exact_posterior() {
    assert_single_cell("(a:3,b:3);", 3.0, std::f64::consts::LN_2);
}

#[test]
fn tied_coalescences_count_one_by_one() {
    assert_single_cell("(a:2,b:2,c:2,d:2);", 12.0, 2.674_060);
}

#[test]
fn two_tips_and_all_ties_converge_on_a_grid() {
    let sandbox = Sandbox::new();
    sandbox.write("pair", "(a:3,b:3);");
    sandbox.write(
        "ties",
        "time\tevent\tcount\n0\tsample\t9\n2\tcoalescence\t8\n",
    );
    for input in ["pair", "ties"] {
        sandbox.run(
            &format!("fit {input} --out run --force --cells 10 --seed 1"),
            0,
        );
        let medians = sandbox.column::<f64>("run/trajectory.tsv", "median");
        assert!(
            medians
                .iter()
                .all(|median| median.is_finite() && *median > 0.0)
        );
    }
}

#[test]
fn cells_without_exposure_are_marked() {
    let sandbox = Sandbox::new();
    sandbox.write("gap.nwk", "((a:1,b:1):3,c:1);");
    sandbox.run("fit gap.nwk --out run --cells 4 --seed 1", 0);
    assert_eq!(
        sandbox.column::<f64>("run/trajectory.tsv", "exposure"),
        [1.0, 0.0, 0.0, 1.0]
    );
    assert!(sandbox.read("run/trajectory.svg").contains("no data"));
}

#[test]
fn a_coalescence_without_exposure_is_counted_in_a_younger_cell() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "events",
        "time\tevent\n0\tsample\n0\tsample\n1\tcoalescence\n4\tsample\n4\tcoalescence\n",
    );
    let printed = sandbox.run("fit events --out run --cells 4 --seed 1", 0);
    assert!(
        printed.stderr.contains("nearest cell"),
        "{}",
        printed.stderr
    );
    assert_eq!(
        sandbox.column::<f64>("run/trajectory.tsv", "coalescences"),
        [2.0, 0.0, 0.0, 0.0]
    );
}
