use approx::assert_relative_eq;
use skyshoe_checks::{Posterior, Tmrca};
use skyshoe_genealogy::{CellCounts, Grid};
use skyshoe_stats::Seed;

use crate::conjugate::{draw, simulate};

#[test]
fn loci_fit_only_under_their_own_ploidy_factors() {
    let (grid, rng) = (Grid::equal(2, 4.0).unwrap(), &mut Seed::new(1).rng());
    let ploidy = [1.0, 0.25];
    let loci = ploidy.map(|factor: f64| simulate(300, &grid, &[factor.ln(); 2], rng));
    let counts = CellCounts::of_loci(&loci, &ploidy, &grid);
    let draws: Vec<_> = (0..300)
        .map(|_| (draw(&counts, 1.0, rng), &loci[..]))
        .collect();

    let right = Posterior::of_loci(&grid, &draws, &ploidy).unwrap();
    let wrong = Posterior::of_loci(&grid, &draws, &[1.0, 40.0]).unwrap();
    assert!(!right.scan().failed() && wrong.scan().failed());
    let p_value = |of: &Posterior| of.check(&[&Tmrca], Seed::new(2)).unwrap()[0].p_value();
    assert!((0.02..0.98).contains(&p_value(&right)) && p_value(&wrong) > 0.98);

    // The second locus's terms are those of a lone tree in a population a quarter the size.
    let quarter = |log_ne: &[f64]| log_ne.iter().map(|log| log + ploidy[1].ln()).collect();
    let alone: Vec<_> = draws
        .iter()
        .map(|(log_ne, _)| (quarter(log_ne), &loci[1]))
        .collect();
    let [both, alone] = [right, Posterior::new(&grid, &alone).unwrap()]
        .map(|posterior| posterior.pointwise(|densities| densities[0]).unwrap());
    assert_relative_eq!(both[299..], alone[..], epsilon = 1e-10);
    assert!(Posterior::of_loci(&grid, &draws, &[1.0]).is_err());
}
