use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use skyshoe_genealogy::Tree;
use skyshoe_io::{Genealogy, write_events, write_newick};

use crate::support::*;

/// Any shape, with polytomies, one-child nodes, zero branches and awkward labels.
fn trees() -> impl Strategy<Value = Tree> {
    let label = prop_oneof!["[a-z_]{0,3}", r#"[(),:;'"\[\] \n=<>&\\é木a]{1,6}"#];
    let node = (any::<Index>(), 0..40u8, label);
    (prop::collection::vec(node, 0..40), -20..20).prop_map(|(nodes, exponent)| {
        // Lengths on a binary lattice add up exactly, so ages must come back exactly.
        let step = 2f64.powi(exponent);
        let mut parents = vec![None, Some(0), Some(0)];
        let mut ages = vec![0.0, -step, -2.0 * step];
        let mut labels = vec![String::new(); 3];
        for (parent, length, label) in nodes {
            let parent = parent.index(parents.len());
            parents.push(Some(parent));
            ages.push(ages[parent] - f64::from(length) * step);
            labels.push(label);
        }
        Tree::new(parents, ages, labels).unwrap()
    })
}

/// What makes two trees the same, whatever the numbers of their nodes.
fn outline(tree: &Tree) -> Vec<(usize, f64, &str)> {
    let node = |n| (tree.children(n).len(), tree.age(n), tree.label(n));
    tree.postorder().into_iter().map(node).collect()
}

fn newick(tree: &Tree) -> String {
    let mut text = Vec::new();
    write_newick(tree, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn auspice(tree: &Tree, node: usize) -> serde_json::Value {
    let children = tree
        .children(node)
        .iter()
        .map(|&child| auspice(tree, child));
    serde_json::json!({
        "name": tree.label(node),
        "node_attrs": {"num_date": {"value": 2020.0 - tree.age(node)}},
        "children": children.collect::<Vec<_>>(),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn trees_come_back_from_every_format(original in trees()) {
        let newick = newick(&original);
        let texts = [
            format!("#NEXUS\nbegin trees;\ntree one = [&R] {newick}end;\n"),
            format!("Iteration\tpsi\n0\t{newick}"),
            serde_json::json!({"tree": auspice(&original, original.root())}).to_string(),
            newick,
        ];
        for text in texts {
            let copy = tree(read(&text, ""));
            prop_assert_eq!(outline(&copy), outline(&original), "{}", text);
        }
    }

    #[test]
    fn events_come_back_from_their_table(original in trees()) {
        let events = original.events().unwrap();
        let mut table = Vec::new();
        write_events(&events, &mut table).unwrap();
        prop_assert_eq!(read(table, "").unwrap().genealogy, Genealogy::Events(events));
    }

    #[test]
    fn a_tree_cut_short_is_never_read_as_another(original in trees(), cut in any::<Index>()) {
        let text = newick(&original);
        let end = cut.index(text.len() - ");\n".len() + 1);
        prop_assert!(read(&text.as_bytes()[..end], "").is_err());
    }
}
