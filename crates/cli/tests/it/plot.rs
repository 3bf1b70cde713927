use crate::support::Sandbox;

fn fit(sandbox: &Sandbox, options: &str) {
    sandbox.run(
        &format!("fit tree.nwk --cells 8 --draws 20 --seed 1 {options}"),
        3,
    );
}

#[test]
fn a_moved_run_gives_the_same_figure_without_its_input() {
    let sandbox = Sandbox::with_tree();
    fit(&sandbox, "--out run");
    std::fs::rename(sandbox.path("run"), sandbox.path("moved")).unwrap();
    std::fs::remove_file(sandbox.path("tree.nwk")).unwrap();
    sandbox.run("plot moved --out figure.svg", 0);
    assert!(sandbox.read("figure.svg") == sandbox.read("moved/trajectory.svg"));
    sandbox.refuses("plot moved --out figure.jpg", ".svg, .png or .pdf");
    sandbox.refuses("plot run --out figure.svg", "no such directory");
    sandbox.refuses("plot moved --out figure.svg --cutoff 0", "nothing to draw");
}

#[test]
fn runs_are_aligned_by_date_and_never_across_units() {
    let sandbox = Sandbox::with_tree();
    fit(&sandbox, "--out early --last-date 1990 --time-unit years");
    fit(
        &sandbox,
        "--out late --last-date 2020 --time-unit years --prior gmrf",
    );
    fit(&sandbox, "--out days --time-unit days");
    sandbox.run("plot early late --out figure.svg", 0);
    let figure = sandbox.read("figure.svg");
    for label in ["1985", "2015", "HSMRF-1", "GMRF-1"] {
        assert!(
            figure.lines().any(|line| line.starts_with(label)),
            "no {label}"
        );
    }
    sandbox.refuses("plot early days --out figure.svg", "days is in days");
    sandbox.refuses(
        "plot early late --label one --out figure.svg",
        "once for each run",
    );
    sandbox.run(
        "plot early days --panels --label one --label two --out figure.svg",
        0,
    );
    assert!(sandbox.read("figure.svg").contains("Ne (days)"));
}

#[cfg(feature = "export")]
#[test]
fn writes_png_and_pdf() {
    let sandbox = Sandbox::with_tree();
    fit(&sandbox, "--out run");
    for (name, signature) in [("figure.png", b"\x89PNG"), ("figure.pdf", b"%PDF")] {
        sandbox.run(&format!("plot run --out {name}"), 0);
        assert!(
            std::fs::read(sandbox.path(name))
                .unwrap()
                .starts_with(signature)
        );
    }
}
