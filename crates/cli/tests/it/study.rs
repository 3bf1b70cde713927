use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::support::Sandbox;

const DESIGN: &str = "
    seed = 7
    replicates = 12
    scenarios = ['constant', 'bottleneck']
    tips = [40]
    orders = [1, 2]
    fit = { cells = 8, warmup = 100, draws = 100 }
";

fn with_design() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("design.toml", DESIGN);
    sandbox
}

/// The lines of results.tsv, without timings.
fn results(sandbox: &Sandbox, directory: &str) -> Vec<String> {
    let text = sandbox.read(&format!("{directory}/results.tsv"));
    let header = text.lines().next().unwrap().split('\t');
    let untimed = |line: &str| {
        let fields = header.clone().zip(line.split('\t'));
        let kept = fields.filter(|(name, _)| !name.contains("second"));
        kept.map(|(_, field)| field).collect::<Vec<_>>().join("\t")
    };
    text.lines().map(untimed).collect()
}

#[test]
fn one_shard_seven_shards_and_a_killed_run_agree() {
    let sandbox = with_design();
    sandbox.run("study run design.toml --out one", 0);
    let expected = results(&sandbox, "one");
    assert_eq!(expected.len(), 1 + 48);
    assert!(
        expected[48].starts_with("bottleneck\t40\t12\tHSMRF-2 / 8 cells\thsmrf\t2\tcollapsed\t8\t")
    );

    // All at once, as in a job array.
    let start = |arguments: &str| {
        sandbox
            .command(arguments)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let shards =
        [1, 4, 6, 7].map(|i| start(&format!("study run design.toml --out seven --shard {i}/7")));
    assert!(
        shards
            .into_iter()
            .all(|mut shard| shard.wait().unwrap().success())
    );
    let status = sandbox.run("study status seven", 0).stdout;
    assert!(
        status.contains("constant (40 tips): replicates 2-3,5,9-10,12"),
        "{status}"
    );
    assert!(status.contains("--array=2-3,5"), "{status}");
    sandbox.refuses("study collect seven", "22 of the 48");
    sandbox.run("study collect seven --partial", 0);
    assert_eq!(results(&sandbox, "seven").len(), 1 + 26);
    for i in [2, 3, 5] {
        sandbox.run(
            &format!("study run design.toml --out seven --shard {i}/7"),
            0,
        );
    }
    sandbox.run("study collect seven", 0);
    assert_eq!(results(&sandbox, "seven"), expected);

    let mut victim = start("study run design.toml --out killed --threads 1");
    let journal = sandbox.path("killed/shards/1-of-1.jsonl");
    let has_a_row = || fs::read(&journal).is_ok_and(|bytes| bytes.contains(&b'\n'));
    while !has_a_row() && victim.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(
        sandbox
            .run("study run design.toml --out killed", 0)
            .stderr
            .contains("skipping")
    );
    assert_eq!(results(&sandbox, "killed"), expected);
}

#[test]
fn adding_a_scenario_changes_no_earlier_row() {
    let sandbox = with_design();
    sandbox.run("study run design.toml --out a --replicates 2", 0);
    let before = results(&sandbox, "a");
    sandbox.write(
        "design.toml",
        DESIGN.replace("['constant'", "['linear', 'constant'"),
    );
    sandbox.refuses(
        "study run design.toml --out a --replicates 2",
        "design has changed",
    );
    for run in ["a --extend", "b"] {
        sandbox.run(
            &format!("study run design.toml --replicates 2 --out {run}"),
            0,
        );
        assert_eq!(results(&sandbox, &run[..1])[5..], before[1..]);
    }
}

#[test]
fn the_report_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "d.toml",
        format!("{DESIGN}[[scenario]]\nname = 'a<b>'\nbase = 'linear'"),
    );
    sandbox.run("study run d.toml --out a --replicates 1", 0);
    for file in ["report.html", "metrics.svg", "trajectories.svg"] {
        let text = sandbox.read(&format!("a/{file}"));
        assert!(
            text.contains("a&lt;b&gt;") && !text.contains("a<b>"),
            "{file}"
        );
    }
}

#[test]
fn a_dry_run_or_a_refusal_writes_nothing() {
    let sandbox = with_design();
    let printed = sandbox
        .run("study run design.toml --out a --dry-run", 0)
        .stdout;
    assert!(
        printed.contains("48 fits") && printed.contains("CPU time"),
        "{printed}"
    );
    sandbox.run("study run design.toml --out a --shard 0/3", 2);
    sandbox.refuses(
        "study slurm design.toml --out a --shards 25",
        "from 1 to 24 shards",
    );
    sandbox.refuses("study status a", "not a study's directory");
    sandbox.refuses("study run design.toml --out .", "not a study's");
    sandbox.write("design.toml", format!("{DESIGN}prior = 'gmrf'"));
    sandbox.refuses("study run design.toml --out a", "unknown field `prior`");
    sandbox.write(
        "design.toml",
        format!("{DESIGN}[[scenario]]\nname = 'x'\ncurve = [[0, -1]]"),
    );
    sandbox.refuses("study run design.toml --out a", "must be positive");
    assert!(!sandbox.path("a").exists());
}

#[test]
fn the_shipped_designs_are_valid() {
    for (name, fits) in [
        ("faulkner2020", 1600),
        ("rejoinder", 1600),
        ("shift-test", 400),
    ] {
        let path = format!("{}/../../examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(
            skyshoe::scenarios::Study::read(path.as_ref())
                .unwrap()
                .fits(),
            fits
        );
    }
}

#[cfg(unix)]
#[test]
fn the_slurm_script_survives_awkward_paths() {
    let sandbox = Sandbox::new();
    let (design, out) = ("it's $(a) \"b\".toml", "my `study` %j\\n");
    sandbox.write(design, DESIGN);
    let mut command = sandbox.command("study slurm --shards 2 --replicates 1 --out");
    sandbox.write(
        "job.sh",
        command.args([out, design]).output().unwrap().stdout,
    );
    for task in ["1", "2"] {
        let mut shell = std::process::Command::new("sh");
        shell
            .arg(sandbox.path("job.sh"))
            .env("SLURM_ARRAY_TASK_ID", task);
        assert!(shell.output().unwrap().status.success());
    }
    assert!(
        sandbox
            .command("study collect")
            .arg(out)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(results(&sandbox, out).len(), 1 + 4);
}
