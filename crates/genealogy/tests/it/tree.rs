use proptest::prelude::*;
use skyshoe_genealogy::{CellCounts, Grid, Result, Tree};

use crate::support::{events, rng, seeded, tied_events};

fn tree(nodes: &[(Option<usize>, f64, &str)]) -> Result<Tree> {
    Tree::new(
        nodes.iter().map(|node| node.0).collect(),
        nodes.iter().map(|node| node.1).collect(),
        nodes.iter().map(|node| node.2.to_owned()).collect(),
    )
}

/// A stem above the root, a polytomy of a, b and c, and a one-child node above d.
fn untidy() -> Tree {
    tree(&[
        (Some(3), -10.0, "a"),
        (Some(2), -4.0, "root"),
        (None, 0.0, "stem"),
        (Some(1), -7.0, ""),
        (Some(3), -9.0, "b"),
        (Some(3), -8.0, "c"),
        (Some(1), -5.0, ""),
        (Some(6), -6.0, "d"),
    ])
    .unwrap()
}

#[test]
fn polytomies_are_ties_and_one_child_nodes_are_nothing() {
    let tree = untidy();
    assert_eq!(
        tree.events().unwrap(),
        events(&[0.0, 1.0, 2.0, 4.0], &[3.0, 3.0, 6.0])
    );
    assert_eq!((tree.root_height(), tree.total_length()), (6.0, 11.0));
    assert_eq!(tree.postorder(), [0, 4, 5, 3, 7, 6, 1, 2]);
    assert_eq!((tree.parent(2), tree.parent(0)), (None, Some(3)));
}

#[test]
fn dropping_tips_removes_their_nodes_and_resets_time() {
    let tree = untidy();
    let kept = tree
        .retain_tips(|tip| ["c", "d"].contains(&tree.label(tip)))
        .unwrap();
    let nodes: Vec<_> = (0..kept.len())
        .map(|n| (kept.label(n), kept.age(n)))
        .collect();
    assert_eq!(nodes, [("c", 0.0), ("d", 2.0), ("root", 4.0)]);
    assert!(tree.retain_tips(|_| false).is_err());
}

#[test]
fn a_negative_branch_is_refused_only_if_its_times_are_impossible() {
    let with_root_at = |age| {
        let tips = [
            (Some(3), 0.0, "a"),
            (Some(3), 2.0, "b"),
            (Some(4), 2.0, "c"),
        ];
        tree(&[&tips[..], &[(Some(4), 5.0, ""), (None, age, "")]].concat()).unwrap()
    };
    assert_eq!(
        with_root_at(4.0).events().unwrap().coalescences(),
        [4.0, 5.0]
    );
    for age in [1.0, -1.0] {
        let message = with_root_at(age).events().unwrap_err().to_string();
        assert!(
            message.contains(&format!(r#"tips "c" and "a", at age {age}"#)),
            "{message}"
        );
    }
}

#[test]
fn malformed_trees_are_refused() {
    let root = (None, 1.0, "");
    for (result, words) in [
        (tree(&[]), "0 have none"),
        (tree(&[root, root]), "2 have none"),
        (tree(&[root, (Some(7), 0.0, "")]), "parent 7"),
        (
            tree(&[root, (Some(2), 0.0, ""), (Some(1), 0.0, "")]),
            "cycle",
        ),
        (
            tree(&[root, (Some(0), f64::NAN, "x")]),
            r#"tip "x" has the age NaN"#,
        ),
        (Tree::new(vec![None], vec![], vec![]), "0 ages"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_ladder_of_a_million_tips_needs_no_stack() {
    let tips = 1_000_000;
    let rungs = (0..tips).map(|tip: usize| Some(tips + tip.saturating_sub(1)));
    let spine = (tips + 1..2 * tips - 1).map(Some).chain([None]);
    let ages = (0..2 * tips - 1).map(|node: usize| (node + 1).saturating_sub(tips) as f64);
    let labels = vec![String::new(); 2 * tips - 1];
    let tree = Tree::new(rungs.chain(spine).collect(), ages.collect(), labels).unwrap();

    let events = tree.events().unwrap();
    let counts = CellCounts::new(&events, &Grid::equal(100, tree.root_height()).unwrap());
    assert_eq!(counts.coalescences.iter().sum::<f64>(), 999_999.0);
    assert_eq!(tree.total_length(), events.total_length());
    assert_eq!(
        tree.retain_tips(|tip| tip % 2 == 0).unwrap().len(),
        tips - 1
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_random_tree_has_the_events_it_was_built_from(events in tied_events(), seed: u64) {
        let tree = events.random_tree(&mut rng(seed));
        prop_assert!((0..tree.len()).all(|node| tree.branch_length(node) >= 0.0));
        prop_assert_eq!(tree.total_length(), events.total_length());
        prop_assert_eq!(&tree.events().unwrap(), &events);
        prop_assert_eq!(tree.retain_tips(|_| true).unwrap().events().unwrap(), events);
    }
}
