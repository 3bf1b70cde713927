//! Fisher's identity: the slope of the likelihood given the substitutions, averaged over them, is
//! the slope of the likelihood itself.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use skyshoe_genealogy::Tree;
use skyshoe_sequence::{Alignment, Pruner, log_likelihood, simulate_alignment};

use crate::support::{Binary, rich_model};

const CLOCK: f64 = 0.4;
const AGES: [f64; 7] = [0.0, 0.3, 0.1, 0.2, 0.7, 1.0, 1.6];

fn tree(ages: [f64; 7]) -> Tree {
    let parents = [4, 4, 5, 6, 5, 6].map(Some).into_iter().chain([None]);
    let labels = ["a", "b", "c", "d", "", "", ""].map(String::from);
    Tree::new(parents.collect(), ages.into(), labels.into()).unwrap()
}

#[test]
fn drawn_substitutions_give_the_slope_of_the_likelihood_in_every_age() {
    const DRAWS: usize = 20_000;
    let (rng, model) = (&mut Random::seed_from_u64(1), rich_model(CLOCK));
    let mask = ["AAAA", "NAAA", "AANA", "AAAA"].map(|cells| cells.repeat(15));
    let mask = Alignment::from_text(["a", "b", "c", "d"].into_iter().zip(mask)).unwrap();
    let simulated = simulate_alignment(&tree(AGES), &model, 60, rng).unwrap();
    let (alignment, dated) = (simulated.masked_by(&mask), tree(AGES));
    let mut pruner = Pruner::new(&alignment, model.clone());
    let draws: Vec<_> = (0..DRAWS)
        .map(|_| pruner.draw_substitutions(&Binary(&dated), rng))
        .collect();

    // The youngest tip fixes the origin of time.
    for node in 1..AGES.len() {
        let [older, younger] = [1e-5, -1e-5].map(|step| {
            let mut ages = AGES;
            ages[node] += step;
            log_likelihood(&alignment, &tree(ages), &model).unwrap()
        });
        let slopes = draws.iter().map(|branches| {
            let slope = |lower: usize| {
                dated.parent(lower).map_or(0.0, |upper| {
                    f64::from(branches[lower].count) / (AGES[upper] - AGES[lower])
                        - CLOCK * branches[lower].pressure
                })
            };
            dated.children(node).iter().copied().map(slope).sum::<f64>() - slope(node)
        });
        let errors: Vec<f64> = slopes.map(|one| one - (older - younger) / 2e-5).collect();
        let z = errors.iter().sum::<f64>() / errors.iter().map(|e| e * e).sum::<f64>().sqrt();
        assert!(z.abs() < 4.0, "node {node}: {z}");
    }
}
