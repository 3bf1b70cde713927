use crate::support::Sandbox;

/// The example grows tenfold between ages 4 and 3.5, and is level on either side.
#[test]
fn the_examples_one_rise_is_found_and_measured() {
    let sandbox = Sandbox::with_tree();
    sandbox.run(
        "fit tree.nwk --out run --seed 1 --last-date 2020 --time-unit years",
        0,
    );
    let report = sandbox.read("run/report.html");
    assert!(report.contains("Ne was greatest") && report.contains("first-order horseshoe"));
    assert!(!report.contains("Reproduction number"));

    let printed = sandbox.run(
        "trends run --window 2014-01:2018-01 --window 0.5:2.5 --generation-time 0.1",
        0,
    );
    assert!(printed.stdout.contains("doubled every"));
    let column = |name| sandbox.column::<f64>("run/trends.tsv", name);
    let [lower, upper, abrupt] = ["fold_change_lower", "fold_change_upper", "p_abrupt"].map(column);
    assert!((2.0..10.0).contains(&lower[0]) && upper[0] > 10.0 && abrupt[0] > 0.9);
    assert!(lower[1] < 1.0 && upper[1] > 1.0 && abrupt[1] < 0.2);
    assert!(column("p_decline")[0] < 0.01 && column("doubling_time")[1].is_nan());
    let [rate, number] = ["growth_rate", "reproduction_number"].map(column);
    assert!((number[0] - (1.0 + 0.1 * rate[0])).abs() < 1e-12);
    let fastest = (2..rate.len())
        .max_by(|&a, &b| rate[a].total_cmp(&rate[b]))
        .unwrap();
    assert!((2015.7..2016.8).contains(&column("year")[fastest]));
    assert!(sandbox.column::<f64>("run/peak.tsv", "year")[0] > 2016.5);
    assert!(
        sandbox
            .read("run/report.html")
            .contains("Reproduction number")
    );

    sandbox.run("fit tree.nwk --out run --force --draws 5 --cells 1", 3);
    assert!(!sandbox.path("run/trends.tsv").exists());
    sandbox.refuses("trends run", "more --cells");
}

#[test]
fn an_open_cell_is_scanned_within_and_never_taken_for_a_moment() {
    let sandbox = Sandbox::with_tree();
    let printed = sandbox
        .run("fit tree.nwk --out run --seed 1 --cutoff 3", 0)
        .stdout;
    assert!(
        printed.contains("does not fit") && printed.contains("all times earlier than 3"),
        "{printed}"
    );
    assert!(
        sandbox
            .run("trends run", 0)
            .stdout
            .contains("go back only to 3")
    );
}

#[test]
fn of_two_sure_steps_the_larger_is_named_first() {
    let sandbox = Sandbox::new();
    // Each pair waits in proportion to Ne, which changes fiftyfold at age 1 and fivefold at age 2.
    let mut table = String::from("time,event\n0,sample\n");
    for (start, size) in [(0.0, 1.0), (1.0, 0.02), (2.0, 0.1)] {
        for step in 0..300 {
            let time = start + f64::from(step) / 300.0;
            table += &format!("{time},sample\n{},coalescence\n", time + size / 400.0);
        }
    }
    sandbox.write("events.csv", &table);
    sandbox.run("fit events.csv --out run --seed 1 --cells 31 --cutoff 3", 0);
    let printed = sandbox.run("trends run --span 2", 0).stdout;
    assert!(
        printed.contains("is around 1.00 ") && printed.contains("not around 2.00 "),
        "{printed}"
    );
}

#[test]
fn impossible_requests_are_refused() {
    let sandbox = Sandbox::with_tree();
    sandbox.run("fit tree.nwk --out run --cells 4 --draws 5", 3);
    sandbox.refuses("trends run --window 0.1:0.2", "within one cell");
    sandbox.refuses("trends run --window 50:60", "no data");
    sandbox.refuses("trends run --generation-time 0", "must be positive");
    sandbox.refuses("trends run --abrupt 0.5", "more than 1-fold");
    sandbox.run("trends run --window 0:inf", 0);
    assert!(sandbox.read("run/trends.svg").contains("not converged"));
}
