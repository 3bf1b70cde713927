use std::collections::HashSet;

use skyshoe_stats::Seed;

/// Recorded seeds reproduce their runs only while this holds.
#[test]
fn the_mixer_never_changes() {
    let seed = Seed::new(7).child("chain").index(3);
    assert_eq!(seed.value(), 8_149_429_259_763_846_099);
}

#[test]
fn different_paths_give_different_seeds() {
    let mut seen = HashSet::new();
    for root in (0..20).map(Seed::new) {
        let named = [("ab", "c"), ("a", "bc"), ("abc", ""), ("", "abc")];
        let named = named.map(|(a, b)| root.child(a).child(b));
        let numbered = (0..400).map(|i| root.index(i / 20).index(i % 20));
        for seed in numbered.chain(named).chain([root, root.index(0)]) {
            assert!(seen.insert(seed));
        }
    }
}
