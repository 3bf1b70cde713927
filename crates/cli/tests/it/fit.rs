//! `fit` on ordinary input: its files, its words and its options.

use crate::support::Sandbox;

#[test]
fn the_example_gives_its_true_sizes_in_the_documented_files() {
    let sandbox = Sandbox::with_tree();
    let printed = sandbox.run("fit tree.nwk --out run --seed 1", 0);
    assert!(
        printed
            .stdout
            .starts_with("HSMRF-1 on 200 tips and 100 cells")
    );
    assert!(printed.stdout.contains("Converged") && printed.stdout.contains("clearest low"));
    assert!(
        !printed.stderr.contains("warming up"),
        "a bar off the terminal"
    );

    let column = |name| sandbox.column::<f64>("run/trajectory.tsv", name);
    let [start, end, lower, median, upper] =
        ["start", "end", "lower", "median", "upper"].map(column);
    assert_eq!((start.len(), start[0], &start[1..]), (100, 0.0, &end[..99]));
    assert_eq!(column("coalescences").iter().sum::<f64>(), 199.0);
    for (age, truth) in [(1.5, 5.0), (6.0, 0.5)] {
        let cell = end.partition_point(|&end| end < age);
        assert!(lower[cell] < truth && truth < upper[cell], "at age {age}");
    }

    let summary = sandbox.summary("run");
    assert_eq!(summary["format_version"], 1);
    assert_eq!(summary["converged"], true);
    assert_eq!(summary["seed"], 1);
    assert_eq!(summary["settings"]["prior"], "hsmrf");
    assert!(
        summary["zeta"].as_f64() > Some(0.0) && summary["sampling_seconds"].as_f64() > Some(0.0)
    );

    let draws = |name| sandbox.column::<f64>("run/draws.tsv", name);
    let per_chain = summary["draws_per_chain"].as_u64().unwrap() as u32;
    let order = (1..=4)
        .flat_map(|chain| (1..=per_chain).map(move |draw| (f64::from(chain), f64::from(draw))));
    assert!(draws("chain").into_iter().zip(draws("draw")).eq(order));
    let below = draws("log_ne_100")
        .into_iter()
        .filter(|x| x.exp() < median[99])
        .count();
    assert_eq!(below, 2 * per_chain as usize);
    assert!(draws("global_scale")[0] > 0.0 && draws("log_likelihood")[0].is_finite());
    for file in ["run/report.html", "run/trajectory.svg"] {
        assert!(
            sandbox
                .read(file)
                .contains("Effective size × generation time")
        );
    }
}

#[test]
fn the_seed_alone_decides_the_draws() {
    let sandbox = Sandbox::with_tree();
    let draws = |run: &str, options: &str| {
        sandbox.run(
            &format!("fit tree.nwk --out {run} --cells 20 --chains 9 --draws 20 {options}"),
            3,
        );
        sandbox.read(&format!("{run}/draws.tsv"))
    };
    let unseeded = draws("a", "--threads 1");
    let seed = &sandbox.summary("a")["seed"];
    assert!(unseeded == draws("b", &format!("--threads 2 --seed {seed}")));
    assert!(unseeded != draws("c", "--threads 1"));
}

#[test]
fn an_unconverged_run_is_written_but_not_quoted() {
    let sandbox = Sandbox::with_tree();
    for draws in [1, 30] {
        let printed = sandbox.run(
            &format!("fit tree.nwk --out run --force --seed 1 --draws {draws}"),
            3,
        );
        assert!(printed.stdout.contains("NOT CONVERGED") && !printed.stdout.contains("95%"));
        assert_eq!(sandbox.summary("run")["converged"], false);
        assert!(
            sandbox
                .read("run/report.html")
                .contains("class=\"warning\">NOT CONVERGED")
        );
        sandbox.run("plot run run --out both.svg", 0);
        for figure in ["run/trajectory.svg", "both.svg"] {
            assert!(sandbox.read(figure).contains("not converged"));
        }
    }
}

#[test]
fn times_may_be_dates() {
    let sandbox = Sandbox::with_tree();
    let fit =
        "fit tree.nwk --out run --force --seed 1 --draws 5 --last-date 2020.5 --time-unit years";
    sandbox.run(&format!("{fit} --cells 4 --cutoff 2014.5CE"), 3);
    assert_eq!(
        sandbox.column::<f64>("run/trajectory.tsv", "end"),
        [2.0, 4.0, 6.0, f64::INFINITY]
    );
    let dates = sandbox.column::<String>("run/trajectory.tsv", "end_date");
    assert_eq!(dates, ["2018-07-02", "2016-07-02", "2014-07-02", ""]);

    sandbox.run(&format!("{fit} --boundaries 2015.5,2019.5"), 3);
    assert_eq!(
        sandbox.column::<f64>("run/trajectory.tsv", "end")[..2],
        [1.0, 5.0]
    );
    sandbox.refuses(
        "fit tree.nwk --out other --cutoff 2014-07-02",
        "no calendar",
    );
}

#[test]
fn options_override_the_settings_file() {
    let sandbox = Sandbox::with_tree();
    let settings = "\u{feff}prior = 'gmrf'\r\norder = 2\r\nboundaries = [0, 1, 2, 9]\r\nlevel-sd = 3\r\n\
                    draws = 5\r\nlast_date = 2020-07-02\r\ntime_unit = 'days'\r\n";
    sandbox.write("settings.toml", settings);
    sandbox.run(
        "fit tree.nwk --out run --config settings.toml --order 1 --cells 7 --time-unit weeks",
        3,
    );
    let summary = sandbox.summary("run");
    assert_eq!(summary["model"], "GMRF-1");
    assert_eq!(summary["cells"], 7);
    assert_eq!(summary["settings"]["level_sd"], 3.0);
    assert_eq!(summary["timescale"]["calendar"]["unit"], "weeks");
}

#[test]
fn bad_settings_are_refused_by_name() {
    let sandbox = Sandbox::with_tree();
    let cases = [
        ("cels = 10", "cels"),
        ("cells = 'many'", "cells"),
        ("seed = 1\nprior = gmrf", "line 2"),
        ("level-sd = 1\nlevel_sd = 2", "twice"),
        ("zeta = -1", "zeta"),
    ];
    for (settings, cause) in cases {
        sandbox.write("settings.toml", settings);
        sandbox.refuses("fit tree.nwk --out run --config settings.toml", cause);
    }
    for option in [
        "--cells 0",
        "--order 3",
        "--zeta nan",
        "--prior flat",
        "--cells 3 --boundaries 1,2",
    ] {
        sandbox.run(&format!("fit tree.nwk --out run {option}"), 2);
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
fn the_users_words_stay_text() {
    let sandbox = Sandbox::with_tree();
    sandbox.run("fit tree.nwk --out run --draws 5 --time-unit <script>", 3);
    for file in ["run/report.html", "run/trajectory.svg"] {
        let text = sandbox.read(file);
        assert!(text.contains("&lt;script&gt;") && !text.contains("<script"));
    }
}
