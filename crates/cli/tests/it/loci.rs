//! `--trees-are loci`.

use crate::support::Sandbox;

const FIT: &str = "fit --trees-are loci --seed 1 --cells 3";

/// Two loci whose youngest tips are two years apart, and others that do not go with them.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_tree();
    sandbox.write("a.nwk", "((a_2018.5:1,b_2018.0:0.5):1,c_2017.5:1);");
    sandbox.write("b.nwk", "((d_2020.5:1,e_2020.0:0.5):5,f_2019.5:5);");
    sandbox.write("undated.nwk", "((a:1,b:1):1,c:2);\n(a:3,b:3);");
    let days = "((a|2020-01-31:40,b|2020-01-21:30):10,c|2020-01-01:20);";
    sandbox.write("days.nwk", days);
    sandbox
}

#[test]
fn loci_are_aligned_fitted_reopened_and_compared() {
    let sandbox = sandbox();
    let both = format!("{FIT} a.nwk b.nwk --ploidy 0.5,1");
    let printed = sandbox.run(&format!("{both} --out run"), 0);
    assert!(printed.stdout.contains("6 tips in 2 loci"));
    assert!(printed.stderr.contains("per introduction"));
    // In ages from 2020.5, b has exposure 0.5 + 1 before age 2, and a has 0.5 + 1 after it.
    let column = |run: &str, name| sandbox.column::<f64>(&format!("{run}/trajectory.tsv"), name);
    let close = |found: Vec<f64>, expected: [f64; 3]| {
        let agree = found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-6);
        assert!(agree, "{found:?}");
    };
    close(column("run", "end"), [2.0, 4.0, 6.0]);
    close(column("run", "exposure"), [1.5, 2.0 + 1.5 / 0.5, 2.0]);
    assert!(sandbox.summary("run")["scan"]["p_value"].is_number());
    assert!(sandbox.read("run/report.html").contains("2 unlinked loci"));

    sandbox.run(&format!("{both} --last-date 2020.5 --out dated"), 0);
    assert_eq!(column("dated", "exposure"), column("run", "exposure"));

    sandbox.run("plot run --out again.svg", 0);
    assert!(sandbox.read("again.svg") == sandbox.read("run/trajectory.svg"));
    sandbox.run("trends run", 0);
    sandbox.run("check run", 0);
    // The roots are at ages 4 and 6.
    assert!(sandbox.read("run/checks.tsv").contains("tmrca\t\t\t5"));
    sandbox.run(&format!("{both} --prior gmrf --out smooth"), 0);
    let compared = sandbox.run("compare run smooth", 0).stdout;
    assert!(compared.contains("Best by WAIC") && compared.contains("Probability"));
    sandbox.run(&format!("{FIT} a.nwk b.nwk --out diploid"), 0);
    sandbox.refuses("compare run diploid", "different data");
}

#[test]
fn one_locus_is_a_tree_and_undated_loci_start_together() {
    let sandbox = sandbox();
    sandbox.run(&format!("{FIT} tree.nwk --ploidy 1 --out locus"), 0);
    sandbox.run("fit tree.nwk --seed 1 --cells 3 --out tree", 0);
    assert!(sandbox.read("locus/draws.tsv") == sandbox.read("tree/draws.tsv"));
    let notes = |files| sandbox.run(&format!("inspect --trees-are loci {files}"), 0);
    assert!(notes("undated.nwk").stdout.contains("as simultaneous"));
    assert!(notes("a.nwk a.nwk").stdout.contains("the same tree"));
}

#[test]
fn loci_that_do_not_go_together_are_refused() {
    let sandbox = sandbox();
    let snapshots = "(a|2018-03-01:1,b|2018-03-01:1);\n(c|2020-03-01:2,d|2020-03-01:2);";
    sandbox.write("snapshots.nwk", snapshots);
    sandbox.write("cut.nwk", "(a:1,b:1);\n(a:2,b");
    sandbox.write("many.nwk", "(a:1,b:1);\n".repeat(2001));
    for (arguments, cause) in [
        ("a.nwk undated.nwk", "tree 1: this locus has no dates"),
        ("a.nwk days.nwk", "this locus is in days"),
        ("a.nwk b.nwk --burnin 0.1", "uses every tree"),
        ("a.nwk b.nwk --ploidy 1", "has 2 tree(s)"),
        ("a.nwk b.nwk --preferential", "several loci"),
        ("snapshots.nwk", "no calendar to align it by"),
        ("cut.nwk", "middle of a tree"),
        ("many.nwk", "limit of 2000"),
    ] {
        sandbox.refuses(&format!("{FIT} --out run {arguments}"), cause);
    }
    sandbox.refuses("fit a.nwk --ploidy 2 --out run", "needs --trees-are loci");
    sandbox.refuses("fit a.nwk b.nwk --out run", "give --trees-are loci");
}
