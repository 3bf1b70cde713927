use crate::support::Sandbox;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

#[test]
fn the_tree_and_the_events_are_one_genealogy() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate bottleneck --tips 30 --seed 5 --out a", 0);
    let describe = |file: &str| {
        let json = sandbox.run(&format!("inspect a/{file} --json"), 0).stdout;
        let json: serde_json::Value = serde_json::from_str(&json).unwrap();
        ["tips", "root_height", "total_length"]
            .map(|key| format!("{:.9}", json[key].as_f64().unwrap()))
    };
    assert_eq!(describe("tree.nwk"), describe("events.tsv"));
    assert_eq!(describe("tree.nwk")[0], "30.000000000");
    assert!(sandbox.read("a/truth.tsv").starts_with("time\tne\n0\t1\n"));
    sandbox.run("simulate a/truth.tsv --out b", 0);
}

#[test]
fn a_random_seed_is_recorded_and_nothing_is_replaced_unasked() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate seasonal --out a", 0);
    let (tree, record) = (sandbox.read("a/tree.nwk"), sandbox.read("a/simulation.tsv"));
    sandbox.refuses("simulate seasonal --out a", "already exists");
    sandbox.run("simulate seasonal --out a --force", 0);
    assert_ne!(sandbox.read("a/tree.nwk"), tree);

    let seed = record.lines().nth(1).unwrap().split('\t').nth(2).unwrap();
    sandbox.run(&format!("simulate seasonal --out b --seed {seed}"), 0);
    assert_eq!(sandbox.read("b/tree.nwk"), tree);
}

#[test]
fn force_replaces_only_an_alignment_that_was_simulated() {
    let sandbox = Sandbox::new();
    let sequences = "simulate seasonal --out a --force --sites 10 --clock-rate 0.1";
    sandbox.run(sequences, 0);
    sandbox.run(sequences, 0);
    sandbox.run("simulate seasonal --out a --force", 0);
    sandbox.write("a/ages.tsv", "mine");
    sandbox.run("simulate seasonal --out a --force", 0);
    sandbox.refuses(sequences, "ages.tsv is in the way");
    assert_eq!(sandbox.read("a/ages.tsv"), "mine");
}

#[test]
fn a_design_lends_its_scenario_and_seed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "d.toml",
        "seed = 9\nreplicates = 5\nscenarios = ['linear']\ntips = [20, 30]",
    );
    sandbox.run(
        "simulate linear --design d.toml --tips 30 --replicate 4 --out a",
        0,
    );
    sandbox.run(
        "simulate linear --seed 9 --tips 30 --replicate 4 --out b",
        0,
    );
    assert_eq!(sandbox.read("a/tree.nwk"), sandbox.read("b/tree.nwk"));
    sandbox.refuses(
        "simulate constant --design d.toml --out c",
        "linear (20 tips)",
    );
}

#[test]
fn the_example_tree_has_the_shape_that_its_command_gives() {
    let sandbox = Sandbox::new();
    let example = |name| std::fs::read_to_string(format!("{EXAMPLES}/{name}")).unwrap();
    sandbox.write("curve.tsv", example("simulated-curve.tsv"));
    sandbox.run(
        "simulate curve.tsv --tips 200 --sampling-end 8 --seed 1 --out a",
        0,
    );
    // The last digits of the lengths depend on the platform's logarithm.
    let shape = |newick: &str| -> Vec<String> {
        let nodes = newick.lines().last().unwrap().split_inclusive([',', ')']);
        nodes
            .map(|node| node.split(':').next().unwrap().to_owned())
            .collect()
    };
    assert_eq!(
        shape(&sandbox.read("a/tree.nwk")),
        shape(&example("simulated.nwk"))
    );
}

#[test]
fn bad_input_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("curve.tsv", "time\tne\n0\t1\n3\t0\n");
    sandbox.refuses(
        "simulate curve.tsv --out a",
        "curve.tsv: the population size at time 3 is 0",
    );
    sandbox.refuses("simulate botleneck --out a", "bottleneck");
    sandbox.refuses("simulate constant --tips 1 --out a", "from 2 to");
    for (table, cause) in [
        (
            "time\tevent\n0\tsample\n1\tcoalescence\n",
            "`event` would be ignored",
        ),
        ("name,time\na,0\nb,1\nTotal,1\n", "line 4"),
    ] {
        sandbox.write("times", table);
        sandbox.refuses("simulate constant --sampling-times times --out a", cause);
    }
    assert!(!sandbox.path("a").exists());
}
