use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use skyshoe_genealogy::Tree;
use skyshoe_sequence::{Alignment, log_likelihood, simulate_alignment};

use crate::support::rich_model;

#[test]
fn patterns_appear_as_often_as_their_likelihood_says() {
    const SITES: usize = 200_000;
    let labels = ["a", "b", "c", "", ""].map(String::from).to_vec();
    let parents = vec![Some(3), Some(3), Some(4), Some(4), None];
    let tree = Tree::new(parents, vec![0.0, 0.5, 0.2, 1.0, 1.5], labels).unwrap();
    let alignment = simulate_alignment(
        &tree,
        &rich_model(0.5),
        SITES,
        &mut Xoshiro256PlusPlus::seed_from_u64(1),
    );
    let alignment = alignment.unwrap();
    let patterns = alignment.patterns();
    assert_eq!(patterns.len(), 64);

    let chi_square = |clock_rate: f64| -> f64 {
        let terms = patterns.iter().map(|pattern| {
            let cells = pattern.column.iter().map(|&cell| vec![cell]);
            let site = Alignment::new(alignment.names().iter().cloned().zip(cells)).unwrap();
            let expected = SITES as f64
                * log_likelihood(&site, &tree, &rich_model(clock_rate))
                    .unwrap()
                    .exp();
            (pattern.sites as f64 - expected).powi(2) / expected
        });
        terms.sum()
    };
    // The upper 0.1% point with 63 degrees of freedom.
    assert!(chi_square(0.5) < 103.4);
    assert!(chi_square(0.53) > 103.4);
}
