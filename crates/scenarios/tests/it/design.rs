use std::fs;
use std::path::Path;

use approx::assert_relative_eq;
use skyshoe_scenarios::{Result, Study};

fn design(rest: &str) -> Result<Study> {
    Study::from_toml(&format!("seed = 1\nreplicates = 3\n{rest}"), Path::new(""))
}

#[test]
fn every_list_is_crossed() {
    let study = design(
        r#"
        scenarios = ["constant", "seasonal"]
        tips = [20, 40]
        priors = ["gmrf", "hsmrf"]
        orders = [1, 2]
        grids = [{ cells = 10 }, { cells = 10, spacing = "log" }, { boundaries = [1, 2] }]
        samplers = ["collapsed", "elliptical"]
        [[scenario]]
        name = "fixed size"
        growth = { size = 10, rate = 1 }
        tips = 7
        "#,
    )
    .unwrap();
    let tips: Vec<_> = study
        .scenarios()
        .iter()
        .map(|scenario| scenario.tips())
        .collect();
    assert_eq!(tips, [20, 40, 20, 40, 7]);
    assert_eq!((study.data_sets(), study.fits()), (15, 15 * 24));
}

#[test]
fn tables_are_found_beside_the_design() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("curve.csv", "Ne;Time\r\n1;0\r\n100;2,5\r\n");
    write("times.tsv", "time\n0\n1.5\n");
    write(
        "design.toml",
        "\u{feff}seed = 1\nreplicates = 1\n[[scenario]]\nname = 'own'\ncurve = 'curve.csv'\nsampling_times = 'times.tsv'",
    );
    let study = Study::read(&folder.path().join("design.toml")).unwrap();
    let scenario = &study.scenarios()[0];
    assert_relative_eq!(scenario.demography().size(1.25), 10.0, max_relative = 1e-12);
    assert_eq!((scenario.tips(), scenario.cutoff()), (2, None));
}

#[test]
fn a_base_lends_what_is_not_set() {
    let study = design(
        "[[scenario]]\nname = 'a'\nbase = 'bottleneck'\nsampling_power = 1\n\
         [[scenario]]\nname = 'boom-bust'\ncutoff = inf",
    );
    let study = study.unwrap();
    let found: Vec<_> = study
        .scenarios()
        .iter()
        .map(|s| (s.tips(), s.cutoff()))
        .collect();
    assert_eq!(found, [(500, Some(8.5)), (2000, None)]);
}

#[test]
fn mistakes_are_refused_by_name() {
    let constant = |rest: &str| format!("scenarios = ['constant']\n{rest}");
    let own = |rest: &str| format!("[[scenario]]\nname = 'own'\n{rest}");
    for (rest, words) in [
        (constant("replicate = 4"), "unknown field `replicate`"),
        (constant("[fit]\nchain = 4"), "unknown field `chain`"),
        (constant("grids = [{ cell = 4 }]"), "unknown field `cell`"),
        (constant("[checks]\nwindow = []"), "unknown field `window`"),
        (own("curves = []"), "unknown field `curves`"),
        (
            own("curve = [[0, 1], [2, -1]]"),
            r#""own": the population size at time 2 is -1"#,
        ),
        (own("curve = [[0, 0]]"), "must be positive"),
        (own("curve = [[0, nan]]"), "NaN"),
        (own("curve = [0, 1]"), "[time, ne] pairs"),
        (own("curve = 'absent.tsv'"), "absent.tsv"),
        (own("growth = { size = 1, rate = -1 }"), "never coalesce"),
        (
            own("cycles = { size = -1, amplitude = 1, period = 1 }"),
            "must be positive",
        ),
        (own("base = 'linear'\ncurve = [[0, 1]]"), "only one of"),
        (
            own("curve = [[0, 1]]\nsampling_power = 1"),
            "an end above 0",
        ),
        (
            own("base = 'linear'\nsampling_times = [0, 1]\ntips = 5"),
            "nothing else to choose",
        ),
        (own("base = 'linear'\ncutoff = -1"), "cutoff"),
        (own(""), "they are constant, piecewise-constant"),
        (
            "[[scenario]]\nname = '=1+1'\nbase = 'linear'".into(),
            "start with a letter",
        ),
        (String::new(), "at least one scenario"),
        (constant("tips = [1]"), "from 2 to"),
        (constant("tips = [9, 9]"), "appears twice"),
        (constant("priors = []"), "not 0"),
        (constant("orders = [1, 1]"), r#""HSMRF-1" appears twice"#),
        (constant("grids = [{ cells = 0 }]"), "cells"),
        (
            constant("orders = [1]\n[fit]\norder = 2"),
            "both in [fit] and by `orders`",
        ),
        (constant("[fit]\nseed = 2"), "remove `seed`"),
        (
            constant("windows = [[1, 2], [1, 2]]"),
            r#""mad_1_2" appears twice"#,
        ),
        (constant("windows = [[1, 2, 3]]"), "two ages"),
        (own("curve = [[0, 1, 2, 3]]"), "[time, ne] pairs"),
        (
            constant("[shift]\nat = 9\nby = [1]\nwindow = [1, 2]"),
            "inside the window",
        ),
    ] {
        let message = design(&rest).expect_err(&rest).to_string();
        assert!(message.contains(words), "{rest}\n{message}");
    }
    let study = design(&constant("")).unwrap();
    assert!(study.clone().with_replicates(0).is_err());
    assert!(study.with_replicates(usize::MAX).is_err());
}
