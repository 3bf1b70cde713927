use std::assert_matches;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use skyshoe_inference::Settings;
use skyshoe_samplers::{Chains, FieldSampler, Start};
use skyshoe_scenarios::{
    Error, Measure, MeasureResult, Method, Progress, Results, Scenario, Shard, Study, Trial,
};
use skyshoe_stats::{mean, variance};
use tempfile::{TempDir, tempdir};

const DESIGN: &str = "
    seed = 7
    replicates = 4
    scenarios = ['constant', 'bottleneck']
    tips = [40]
    priors = ['gmrf', 'hsmrf']
    fit = { cells = 8, warmup = 100, draws = 50 }
";

fn study(design: &str) -> Study {
    Study::from_toml(design, Path::new("")).unwrap()
}

fn finished(study: &Study) -> TempDir {
    let directory = tempdir().unwrap();
    study.run(directory.path(), Shard::ALL, |_| ()).unwrap();
    directory
}

/// A column of a scenario, by method and then replicate.
fn column(directory: &TempDir, scenario: usize, name: &str) -> Vec<Vec<f64>> {
    let results = Results::open(directory.path()).unwrap();
    let column = results
        .columns()
        .iter()
        .position(|&column| column == name)
        .unwrap();
    let mut values = vec![Vec::new(); results.rows(scenario, 1).unwrap().len()];
    for replicate in 1..=results.replicates() {
        for (values, row) in values
            .iter_mut()
            .zip(results.rows(scenario, replicate).unwrap())
        {
            let row = row.unwrap();
            assert_eq!(row.error, None);
            values.push(row.values[column].unwrap_or(f64::NAN));
        }
    }
    values
}

fn waics(directory: &TempDir) -> [Vec<Vec<f64>>; 2] {
    [0, 1].map(|scenario| column(directory, scenario, "waic"))
}

/// Gives each data set's root height, and counts its calls.
#[derive(Default, Clone)]
struct Root(Arc<AtomicUsize>);

impl std::fmt::Debug for Root {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Root")
    }
}

impl Measure for Root {
    fn columns(&self) -> Vec<String> {
        vec!["root".into()]
    }

    fn measure(&self, trial: &Trial) -> MeasureResult {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(vec![trial.fit.events().root_height()])
    }
}

#[test]
fn every_method_sees_the_data_set_that_its_seed_names() {
    let study = study(DESIGN).with_measure(Root::default()).unwrap();
    let scenario = &study.scenarios()[1];
    let root = |replicate| {
        scenario
            .simulate(scenario.replicate_seed(7, replicate))
            .unwrap()
            .root_height()
    };
    let roots = [1, 2, 3, 4].map(root);
    assert_ne!(roots[0], roots[1]);
    assert_eq!(column(&finished(&study), 1, "root"), [roots, roots]);
}

#[test]
fn shards_and_threads_change_no_result() {
    let study = study(DESIGN);
    let directory = tempdir().unwrap();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    let run = |number| {
        let shard = Shard::new(number, 7).unwrap();
        pool.install(|| study.run(directory.path(), shard, |_| ()).unwrap().finished)
    };
    assert_eq!([7, 6, 4, 3, 2].map(run), [2; 5]);

    let results = Results::open(directory.path()).unwrap();
    assert_eq!(results.missing_shards(), [(7, vec![1, 5])]);
    let missing: Vec<_> = results
        .missing()
        .into_iter()
        .map(|m| (m.scenario, m.replicates))
        .collect();
    assert_eq!(
        missing,
        [
            ("constant".into(), vec![1]),
            ("bottleneck".into(), vec![1, 4])
        ]
    );

    assert_eq!([1, 5].map(run), [4, 2]);
    assert_eq!(waics(&directory), waics(&finished(&study)));
}

#[test]
fn a_rerun_does_only_what_a_crash_lost() {
    let root = Root::default();
    let study = study(DESIGN).with_measure(root.clone()).unwrap();
    let directory = finished(&study);
    let complete = waics(&directory);

    let journal = directory.path().join("shards/1-of-1.jsonl");
    let text = fs::read_to_string(&journal).unwrap();
    let ninth_line = text.match_indices('\n').nth(8).unwrap().0;
    fs::write(&journal, &text[..ninth_line + 30]).unwrap();
    for _ in 0..2 {
        study.run(directory.path(), Shard::ALL, |_| ()).unwrap();
        assert_eq!(root.0.load(Ordering::Relaxed), 16 + 7);
        assert_eq!(waics(&directory), complete);
    }
}

#[test]
fn a_grown_design_keeps_its_rows_when_asked_to() {
    let directory = finished(&study(DESIGN));
    let [constant, _] = waics(&directory);
    let grown = study(
        &DESIGN
            .replace("['constant'", "['linear', 'constant'")
            .replace("['gmrf'", "['skygrid', 'gmrf'")
            .replace("replicates = 4", "replicates = 5"),
    );
    assert_matches!(grown.prepare(directory.path()), Err(Error::Grown(_)));
    grown.extend(directory.path()).unwrap();
    assert_eq!(
        Results::open(directory.path()).unwrap().progress().finished,
        16
    );

    grown.run(directory.path(), Shard::ALL, |_| ()).unwrap();
    let fresh = waics(&finished(&grown));
    assert_eq!(waics(&directory), fresh);
    assert_eq!([&fresh[1][1][..4], &fresh[1][2][..4]], constant[..]);
}

#[test]
fn a_changed_design_is_detected() {
    let design = format!(
        "{DESIGN}\n[[scenario]]\nname = 'own'\ncurve = [[4, 1], [4, 0.1], [6, 0.1], [6, 1]]"
    );
    let directory = tempdir().unwrap();
    study(&design).prepare(directory.path()).unwrap();
    study(&format!("# A comment\n{design}"))
        .prepare(directory.path())
        .unwrap();
    for (from, to, words) in [
        ("seed = 7", "seed = 8", "the seed was 7"),
        ("replicates = 4", "replicates = 3", "it had 4 replicates"),
        (
            "draws = 50",
            "draws = 51",
            r#"the method "GMRF-1 / 8 cells""#,
        ),
        ("[40]", "[41]", r#"the scenario "constant""#),
        (
            "[6, 0.1], [6, 1]",
            "[6.001, 0.1], [6.001, 1]",
            r#"the scenario "own""#,
        ),
        ("'gmrf', 'hsmrf'", "'hsmrf', 'gmrf'", "another order"),
        ("seed = 7", "seed = 7\nchecks = {}", "measures differ"),
    ] {
        let message = study(&design.replace(from, to))
            .extend(directory.path())
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn rows_of_another_design_are_never_adopted() {
    let (first, second) = (finished(&study(DESIGN)), tempdir().unwrap());
    study(&DESIGN.replace("seed = 7", "seed = 8"))
        .prepare(second.path())
        .unwrap();
    fs::rename(first.path().join("shards"), second.path().join("shards")).unwrap();
    assert_eq!(Results::open(second.path()).unwrap().progress().finished, 0);
}

#[test]
fn a_running_shard_is_not_started_twice() {
    let (study, directory) = (study(DESIGN), tempdir().unwrap());
    let again = |_| {
        let message = study
            .run(directory.path(), Shard::ALL, |_| ())
            .unwrap_err()
            .to_string();
        assert!(message.contains("already running"), "{message}");
    };
    assert_eq!(
        study
            .run(directory.path(), Shard::ALL, again)
            .unwrap()
            .finished,
        16
    );
}

#[test]
fn summaries_are_means_and_paired_differences() {
    let directory = finished(&study(DESIGN));
    let group = Results::open(directory.path()).unwrap().group(1).unwrap();
    let waic = column(&directory, 1, "waic");
    let gaps: Vec<f64> = waic[1].iter().zip(&waic[0]).map(|(a, b)| a - b).collect();
    let weights: Vec<f64> = gaps
        .iter()
        .map(|gap| 1.0 / (1.0 + (gap / 2.0).exp()))
        .collect();
    let wins: Vec<f64> = gaps.iter().map(|&gap| f64::from(gap < 0.0)).collect();
    assert_eq!(group.differences[0].baseline, "GMRF-1 / 8 cells");
    for (found, values) in [
        (group.methods[0].means["waic"], &waic[0]),
        (group.differences[0].means["waic"], &gaps),
        (group.methods[1].means["waic_weight"], &weights),
        (group.methods[1].means["best_by_waic"], &wins),
    ] {
        assert_relative_eq!(found.value(), mean(values), max_relative = 1e-9);
        assert_relative_eq!(
            found.error(),
            (variance(values) / 4.0).sqrt(),
            max_relative = 1e-9
        );
    }
}

#[test]
fn optional_measures_see_a_step_that_one_cell_cannot() {
    let directory = finished(&study(
        "seed = 1\nreplicates = 1\nscenarios = ['piecewise-constant']\nwindows = [[0, 4]]
         grids = [{ boundaries = [1, 2, 3, 4, 5, 6, 7] }, { cells = 1 }]
         checks = { draws = 200, windows = [[4, 5]] }
         shift = { at = 4, by = [0.1, 1], window = [3.9, 6] }",
    ));
    let values = |name| column(&directory, 0, name).concat();
    assert!(values("mad_0_4")[0] < 0.2);
    assert!(values("p_pcoal_4_5")[0] > 0.05 && values("p_pcoal_4_5")[1] < 0.01);
    assert!(values("p_scan")[1] < 0.01);
    // Only the longer shift reaches the middle of a cell.
    assert_eq!(
        (values("confusion_0.1")[0], values("confusion_1")[0]),
        (1.0, 0.0)
    );
}

struct Broken {
    panics: bool,
}

impl FieldSampler for Broken {
    fn name(&self) -> &str {
        if self.panics { "panics" } else { "fails" }
    }

    fn start(&self, _start: Start<'_>) -> Result<Box<dyn Chains>, skyshoe_samplers::Error> {
        assert!(!self.panics, "a bug");
        Err(skyshoe_samplers::Error::Failed("no luck".into()))
    }
}

#[test]
fn failed_and_unconverged_fits_keep_their_rows() {
    let settings = Settings {
        cells: Some(5),
        draws: Some(20),
        ..Settings::default()
    };
    let short = Method::new(settings).unwrap();
    let broken = |panics| {
        short
            .clone()
            .with_sampler(Arc::new(Broken { panics }))
            .unwrap()
    };
    let methods = vec![broken(false), broken(true), short.clone()];
    let study = Study::new(1, 2, vec![Scenario::named("constant").unwrap()], methods).unwrap();
    let directory = finished(&study);

    let results = Results::open(directory.path()).unwrap();
    assert_eq!(
        results.progress(),
        Progress {
            fits: 6,
            finished: 6,
            unconverged: 2,
            failed: 4
        }
    );
    let rows = results.rows(0, 2).unwrap();
    let errors: Vec<_> = rows
        .into_iter()
        .map(|row| row.unwrap().error.unwrap_or_default())
        .collect();
    assert!(
        errors[0].contains("no luck") && errors[1] == "panicked: a bug",
        "{errors:?}"
    );
    let counts: Vec<_> = results
        .group(0)
        .unwrap()
        .methods
        .iter()
        .map(|m| m.means["mad"].count())
        .collect();
    assert_eq!(counts, [0, 0, 2]);
}

#[test]
fn methods_that_differ_only_in_zeta_need_names() {
    let method = |zeta| {
        Method::new(Settings {
            zeta: Some(zeta),
            ..Settings::default()
        })
        .unwrap()
    };
    let study = |methods| Study::new(1, 1, vec![Scenario::named("constant").unwrap()], methods);
    assert!(study(vec![method(0.1), method(0.2)]).is_err());
    assert!(study(vec![method(0.1), method(0.2).with_name("loose").unwrap()]).is_ok());
}
