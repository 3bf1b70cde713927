use std::assert_matches;
use std::fs;

use skyshoe::inference::{Covariate, Explains, Model, Preferential, Settings};
use skyshoe::io::{self, Source};
use skyshoe::{Dataset, Error, Run};

const RESOLVED: &str = "(((a:1,b:1):1.5,(c:0.3,d:0.8):1):2,(e:2,f:1.2):0.9);";
const UNRESOLVED: &str = "((a:1,b:1,c:0.3,d:0.8):2,(e:2,f:1.2):0.9);";

fn run(newick: &str, seed: u64) -> Run {
    fit(
        newick,
        Settings {
            draws: Some(40),
            seed: Some(seed),
            ..Settings::default()
        },
    )
}

fn fit(newick: &str, settings: Settings) -> Run {
    let inspection = io::inspect(
        vec![Source::from_bytes("tree", newick)],
        &Default::default(),
    );
    let dataset = Dataset::try_from(inspection.unwrap().verdict.unwrap()).unwrap();
    let settings = Settings {
        cells: Some(6),
        ..settings
    };
    Run::new(&Model::new(settings).unwrap(), &dataset).unwrap()
}

#[test]
fn a_run_comes_back_exactly() {
    for newick in [RESOLVED, UNRESOLVED] {
        let directory = tempfile::tempdir().unwrap();
        let saved = run(newick, 1);
        saved.save(&directory).unwrap();
        let opened = Run::open(&directory).unwrap();
        assert_eq!(opened.fit().draws(), saved.fit().draws());
        assert_eq!(opened.fit().paired_draws(50), saved.fit().paired_draws(50));
        assert_eq!(opened.provenance(), saved.provenance());
        assert!(opened.report().to_html() == saved.report().to_html());
    }
}

#[test]
fn damage_to_any_file_is_named() {
    let [directory, other] = [1, 2].map(|seed| {
        let directory = tempfile::tempdir().unwrap();
        run(RESOLVED, seed).save(&directory).unwrap();
        directory
    });
    for name in ["summary.json", "state.json", "draws.tsv"] {
        let path = directory.path().join(name);
        let text = fs::read_to_string(&path).unwrap();
        let assert_named = || {
            let message = Run::open(&directory).unwrap_err().to_string();
            assert!(message.contains(name), "{message}");
        };
        let last_line = text.trim_end().rfind('\n').unwrap_or(1);
        for length in [0, text.len() / 2, last_line, text.len() - 4] {
            fs::write(&path, &text[..length]).unwrap();
            assert_named();
        }
        fs::remove_file(&path).unwrap();
        assert_named();
        fs::write(&path, text.replace('\n', "\r\n")).unwrap();
        Run::open(&directory).unwrap();
    }
    fs::copy(
        other.path().join("draws.tsv"),
        directory.path().join("draws.tsv"),
    )
    .unwrap();
    assert_matches!(Run::open(&directory), Err(Error::Damaged { .. }));

    fs::write(
        other.path().join("summary.json"),
        r#"{"program": "skyshoe", "format_version": 2}"#,
    )
    .unwrap();
    assert_matches!(
        Run::open(&other),
        Err(Error::FormatVersion { version: 2, .. })
    );
}

#[test]
fn effects_are_described_and_survive_saving() {
    let points = vec![(0.0, 1.0), (2.0, 3.0), (4.0, 0.0)];
    let settings = Settings {
        covariates: vec![Covariate::new("rain, <b>", Explains::Size, points).unwrap()],
        preferential: Some(Preferential::Plain),
        seed: Some(1),
        ..Settings::default()
    };
    let directory = tempfile::tempdir().unwrap();
    fit(RESOLVED, settings).save(&directory).unwrap();
    let run = Run::open(&directory).unwrap();
    let effect = run.fit().summaries()[run.fit().draws().position("effect_rain, <b>").unwrap()];
    let median = skyshoe::report::significant(effect.median);
    let words = run.describe().join(" ");
    assert!(
        words.contains(&format!(
            "rain, <b> goes with a change in log Ne of {median}"
        )),
        "{words}"
    );
    assert!(words.contains("to the power") && run.methods().contains("Poisson"));
    assert!(!run.report().to_html().contains("<b>"));
}
