//! Any bytes, through the sniffer. A tree that is accepted must survive being written and read.

#![no_main]

use skyshoe_io::{Genealogy, Options, Source, TreesAre, inspect, write_newick};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options {
        trees_are: Some(TreesAre::Posterior),
        max_trees: Some(3),
        ..Options::default()
    };
    let read = inspect(vec![Source::from_bytes("input", bytes)], &options);
    let Ok(input) = read.and_then(|inspection| inspection.verdict) else {
        return;
    };
    if let Genealogy::Tree(tree) = input.genealogy {
        input
            .calendar
            .map(|dates| dates.iso_date(tree.root_height()));
        let mut newick = Vec::new();
        write_newick(&tree, &mut newick).unwrap();
        match inspect(vec![Source::from_bytes("copy", newick)], &options) {
            Ok(copy) => assert_eq!(copy.shape.tips, tree.tip_count()),
            Err(error) => assert!(!matches!(error, skyshoe_io::Error::Malformed { .. })),
        }
    }
});
