use skyshoe_io::Options;

use crate::support::*;

#[test]
fn tips_that_differ_by_rounding_are_merged_in_any_unit() {
    for exponent in [-6, 0, 6] {
        let [third, two_thirds, whole, earlier] =
            ["3.333333", "6.666666", "9.999998", "9.999900"].map(|x| format!("{x}e{exponent}"));
        let text = format!("((a:{third},b:{third}):{two_thirds},c:{whole},d:{earlier});");
        let tree = tree(read(text, ""));
        let present: Vec<bool> = tips(&tree).iter().map(|tip| tip.1 == 0.0).collect();
        assert_eq!(present, [true, true, true, false], "1e{exponent}");
    }
}

#[test]
fn few_digits_do_not_merge_distinct_tips() {
    for text in ["(a:1.0,b:1.1);", "(a:5000,b:5001);"] {
        assert!(tips(&tree(read(text, "")))[0].1 > 0.0, "{text}");
    }
}

#[test]
fn zero_branches_stay_zero_when_their_tips_move() {
    let tree = tree(read(
        "((a:0,(b:0,c:0.5):0):1.00000,(d:0.50001,e:1):0.5);",
        "",
    ));
    let tips = tips(&tree);
    assert_eq!((tips[0].1, tips[1].1), (tips[3].1, tips[3].1));
    let zeros = (1..tree.len()).filter(|&node| tree.branch_length(node) == 0.0);
    assert_eq!(zeros.count(), 3);
}

#[test]
fn negative_branches_keep_their_times_within_limits() {
    let text = "(((a:2,b:2):-0.25,c:1.75):1,d:2.75):9;";
    let inspection = inspect(&[text], &Options::default()).unwrap();
    let shape = inspection.shape;
    assert_eq!((shape.negative_branches, shape.total_length), (1, 9.25));
    assert_notice(inspection.verdict.as_ref().unwrap(), "down to -0.25");
    assert_eq!(
        tree(inspection.verdict).events().unwrap().coalescences(),
        [1.75, 2.0, 2.75]
    );

    let long = read("(((a:3,b:3):-2,c:1):2.5,d:3.5);", "");
    assert_refused(
        long,
        "above the common ancestor of tips \"a\" and \"b\" has length -2",
    );
    let stranded = read("((a:-0.1,b:1):5,c:1);", "");
    assert_refused(stranded, "tips \"a\" and \"b\", at age 1, is younger");
}

#[test]
fn an_unrooted_mark_needs_dates_but_a_root_polytomy_does_not() {
    assert!(read("(a:1,b:2,c:3);", "").is_ok());
    assert_refused(read("[&U](a:1,b:2,c:3);", ""), "TreeTime");
    assert!(read("[&U](a:1,b:2,c:3);", "rooted = true").is_ok());
    assert!(read("[&U](a_2001.5:1,b_2002.5:2,c_2003.5:3);", "").is_ok());
    assert_refused(
        read("[&U](a_2001:0.1,b_2001:0.2,c_2001:0.3);", ""),
        "unrooted",
    );
}

#[test]
fn dropping_the_youngest_tip_moves_the_calendar() {
    let text = "((a|2019-07-02:1,b|2020-07-02:2):1,c|2018-07-02:1);";
    let dropped = || read(text, "drop_matching = ['b|']");
    assert_eq!(
        tips(&tree(dropped())),
        [("a|2019-07-02", 0.0), ("c|2018-07-02", 1.0)]
    );
    assert_eq!(last_day(dropped()), "2019-07-02");

    let kept = read_with_file(
        text,
        "keep",
        "\u{feff}A|2019-07-02\r\n\r\nc|2018-07-02\r\nz\r\n",
    )
    .unwrap();
    assert_eq!(kept.hash, dropped().unwrap().hash);
    assert_notice(&kept, "no tip matches \"z\"");
    assert_refused(read(text, "drop_matching = ['z']"), "matches no tip");
    assert_refused(read(text, "keep_matching = ['a']"), "leave 1 of the 3 tips");
}
