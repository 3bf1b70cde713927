use skyshoe_io::Genealogy;

use crate::support::{assert_refused, last_day, read};

/// Only the first has the tip `new`, which is a year younger than any other.
const LOCI: &str = "((a:1,new:2):1,c:1);\n((a:2,b:2):1,c:1);";

#[test]
fn dropping_a_tip_moves_no_other() {
    let options = "trees_are = 'loci'\ndrop_matching = ['new']";
    let Genealogy::Loci { trees, .. } = read(LOCI, options).unwrap().genealogy else {
        panic!("not loci");
    };
    assert_eq!([trees[0].1, trees[1].1], [1.0, 0.0]);

    let both = format!("{options}\nlast_date = 2019-06-30");
    assert_eq!(
        last_day(read(
            LOCI.replace("b:", "newer:").replace("a:2", "a:1"),
            &both
        )),
        "2018-06-30"
    );
}

#[test]
fn a_drop_must_match_in_some_locus() {
    let options = "trees_are = 'loci'\ndrop_matching = ['absent']";
    assert_refused(read(LOCI, options), "no tip of any locus");
}
