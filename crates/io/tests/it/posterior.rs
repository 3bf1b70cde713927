use std::ops::Range;

use skyshoe_io::{Genealogy, Input, Result};

use crate::support::*;

const POSTERIOR: &str = "trees_are = 'posterior'\n";

/// Trees that can be told by their heights.
fn trees(heights: Range<usize>) -> String {
    heights.map(|h| format!("(a:{h},b:{h});\n")).collect()
}

fn heights(input: Result<Input>) -> Vec<f64> {
    match input.unwrap().genealogy {
        Genealogy::Posterior(trees) => trees.iter().map(|(tree, _)| tree.root_height()).collect(),
        other => panic!("not a set: {other:?}"),
    }
}

#[test]
fn several_trees_need_a_choice() {
    assert_refused(read(trees(1..3), ""), "--trees-are posterior");
    assert_eq!(tree(read(trees(1..4), "pick_tree = 2")).root_height(), 2.0);
    assert_refused(read(trees(1..4), "pick_tree = 4"), "the input has 3");
    assert_refused(read(trees(1..4), "burnin = 10"), "--burnin is a share");
}

#[test]
fn burn_in_is_per_file_and_thinning_is_even() {
    assert_eq!(heights(read(trees(1..21), POSTERIOR))[0], 3.0);
    let options = options(&format!("{POSTERIOR}burnin = 0.5\nmax_trees = 5"));
    let both = inspect(&[trees(1..21), trees(101..111)], &options).unwrap();
    assert_eq!(both.trees, 30);
    assert_eq!(heights(both.verdict), [13.0, 16.0, 19.0, 107.0, 110.0]);
}

#[test]
fn revbayes_replicates_are_runs_of_their_own() {
    let row = |(run, h): (usize, usize)| format!("{h}\t{run}\t(a:{h},b:{h});\n");
    let interleaved = [
        (0, 1),
        (1, 11),
        (0, 2),
        (1, 12),
        (0, 3),
        (1, 13),
        (0, 4),
        (1, 14),
    ];
    let mut sequential = interleaved;
    sequential.sort_unstable();
    for rows in [interleaved, sequential] {
        let text = format!("Iteration\tReplicate_ID\tpsi\n{}", rows.map(row).concat());
        let mut kept = heights(read(text, &format!("{POSTERIOR}burnin = 0.5")));
        kept.sort_by(f64::total_cmp);
        assert_eq!(kept, [3.0, 4.0, 13.0, 14.0]);
    }
}

#[test]
fn a_file_cut_anywhere_gives_its_complete_trees_and_a_notice() {
    let start = "#NEXUS\nBegin trees;\ntree S0 = (a:1,b:1);\ntree S1 = (a:2,b:2);\n";
    let last = "tree S2 = [&R] ('a'[&x=1]:3.25,b:3.25)";
    for cut in 0..last.len() {
        let input = read(format!("{start}{}", &last[..cut]), POSTERIOR);
        assert_notice(input.as_ref().unwrap(), "still being written");
        assert_eq!(heights(input), [1.0, 2.0]);
    }
    // The first tree of a run is its random start, and must not pass for a summary tree.
    assert_refused(read("(a:1,b:1);\n(a:2,b", ""), "several trees");
}

#[test]
fn trees_share_a_calendar_when_the_youngest_date_is_estimated() {
    let tree = |x: f64| format!("(a_2018.50:1,b_2019.50:2,c_2019.75:2.25,x:{x});\n");
    let input = read([3.0, 4.0, 1.5].map(tree).concat(), POSTERIOR).unwrap();
    assert_eq!(input.calendar.unwrap().last_date(), 2021.5);
    let Genealogy::Posterior(trees) = input.genealogy else {
        panic!()
    };
    let offsets: Vec<f64> = trees.iter().map(|tree| tree.1).collect();
    assert_eq!(offsets, [1.0, 0.0, 1.75]);
}

#[test]
fn every_tree_must_agree_with_the_dates() {
    let tree = |x: f64| {
        format!(
            "(a_2018.50:{x},b_2019.50:{},c_2020.50:{});",
            2.0 * x,
            3.0 * x
        )
    };
    let input = read([1.0, 1.0, 0.01].map(tree).concat(), POSTERIOR);
    assert_refused(input, "tree 3: the branch lengths are proportional");
}

#[test]
fn trees_of_other_samples_are_refused() {
    let input = read("(a:1,b:1);(a:1,c:1);", POSTERIOR);
    assert_refused(input, "tree 2: posterior trees must be of the same samples");
}

#[test]
fn trees_in_different_units_are_refused() {
    let years = "((a_2019-01-01:1,b_2020-01-01:2):1,c_2018-01-01:1);";
    let days = "((a_2019-01-01:365,b_2020-01-01:730):365,c_2018-01-01:365);";
    let both = read(
        format!("{years}\n{days}"),
        "trees_are = 'posterior'\nburnin = 0",
    );
    assert_refused(both, "in days, but the first is in years");
}
