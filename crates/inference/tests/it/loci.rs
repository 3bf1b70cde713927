//! Several loci at once.

use skyshoe_genealogy::{Constant, Demography, LogLinear, Tree, simulate_tree};
use skyshoe_inference::{
    Covariate, Data, Explains, Fit, Locus, Model, Preferential, Result, Settings,
};
use skyshoe_stats::{Seed, mean};

use crate::assert_rescaled;

fn tree(tips: u32, demography: &impl Demography, seed: Seed) -> Tree {
    let samples: Vec<f64> = (0..tips)
        .map(|tip| 4.0 * f64::from(tip) / f64::from(tips))
        .collect();
    simulate_tree(&samples, demography, &mut seed.rng()).unwrap()
}

fn constant(seed: u64) -> Tree {
    tree(40, &Constant::new(3.0).unwrap(), Seed::new(seed))
}

/// The tree with every other inner branch shrunk to nothing, which leaves large polytomies.
fn collapsed(tree: &Tree) -> Tree {
    let mut ages: Vec<f64> = (0..tree.len()).map(|node| tree.age(node)).collect();
    let mut nodes = tree.postorder();
    nodes.reverse();
    for node in nodes.into_iter().filter(|&n| !tree.is_tip(n) && n % 2 == 0) {
        ages[node] = ages[tree.parent(node).unwrap_or(node)];
    }
    let parents = (0..tree.len()).map(|node| tree.parent(node)).collect();
    Tree::new(parents, ages, vec![String::new(); tree.len()]).unwrap()
}

fn locus(tree: Tree, offset: f64, ploidy: f64) -> Locus {
    Locus {
        tree,
        offset,
        ploidy,
    }
}

fn settings(cells: usize) -> Settings {
    Settings {
        cells: Some(cells),
        seed: Some(1),
        ..Settings::default()
    }
}

fn fit(settings: Settings, loci: Vec<Locus>) -> Result<Fit> {
    Model::new(settings)?.fit(&Data::Loci(loci))
}

#[test]
fn one_locus_gives_the_draws_of_its_tree() {
    for tree in [constant(1), collapsed(&constant(1))] {
        let alone = Model::new(settings(5)).unwrap().fit(&tree.clone().into());
        let as_locus = fit(settings(5), vec![tree.into()]).unwrap();
        assert_eq!(as_locus.draws().values(), alone.unwrap().draws().values());
    }
}

#[test]
fn counts_add_on_the_common_axis() {
    let pair = |root: f64| {
        let parents = vec![Some(2), Some(2), None];
        Tree::new(parents, vec![0.0, 0.0, root], vec![String::new(); 3]).unwrap()
    };
    let loci = vec![locus(pair(1.5), 0.0, 1.0), locus(pair(3.0), 1.0, 0.25)];
    let fit = fit(settings(2), loci).unwrap();
    assert_eq!(fit.grid().end(1), 4.0);
    assert_eq!(fit.counts().coalescences, [1.0, 1.0]);
    assert_eq!(fit.counts().exposure, [1.5 + 4.0, 8.0]);
    assert_eq!((fit.tips(), fit.loci().len()), (4, 2));
    assert!(fit.paired_draws(10).is_empty());
    assert_eq!(fit.paired_loci(10)[9].1, fit.loci());
}

#[test]
fn a_factor_divides_the_size_of_a_soft_tree() {
    let tree = collapsed(&constant(2));
    let alone = fit(settings(4), vec![tree.clone().into()]).unwrap();
    let quarter = fit(settings(4), vec![locus(tree, 0.0, 0.25)]).unwrap();
    assert!(quarter.draws().position("mean_mutation_rate").is_some());
    assert_rescaled(&alone, &quarter, 4.0);
}

#[test]
fn soft_and_exact_loci_all_count() {
    let loci = vec![
        locus(collapsed(&constant(3)), 0.5, 0.5),
        locus(constant(4), 0.0, 2.0),
        locus(collapsed(&constant(5)), 1.0, 1.0),
    ];
    let fit = fit(settings(1), loci).unwrap();
    let youngest: Vec<f64> = fit.loci().iter().map(|one| one.samples()[0]).collect();
    assert_eq!(youngest, [0.5, 0.0, 1.0]);
    let (events, exposure) = (fit.counts().coalescences[0], fit.counts().exposure[0]);
    assert!((events - 117.0).abs() < 1e-9);
    // Under a flat prior on log Ne, 1 / Ne is gamma given the trees, so E[Ne] = E[w] / (c - 1).
    let sizes: Vec<f64> = fit.draws().parameter(0).iter().map(|x| x.exp()).collect();
    assert!((mean(&sizes) * (events - 1.0) / exposure - 1.0).abs() < 0.02);
}

#[test]
fn a_covariate_of_loci_has_its_effect() {
    let growth = LogLinear::new(&[(0.0, 20.0), (6.0, 0.2)]).unwrap();
    let loci = (0..4).map(|seed| tree(40, &growth, Seed::new(seed)).into());
    let age = Covariate::new("age", Explains::Size, vec![(0.0, 0.0), (10.0, 10.0)]).unwrap();
    let settings = Settings {
        covariates: vec![age],
        zeta: Some(1e-4),
        ..settings(20)
    };
    let fit = fit(settings, loci.collect()).unwrap();
    let effect = fit.summaries()[fit.draws().position("effect_age").unwrap()];
    assert!(effect.upper95 < 0.0, "{effect:?}");
}

#[test]
fn impossible_loci_are_refused() {
    let refusal = |settings, loci| fit(settings, loci).unwrap_err().to_string();
    assert!(refusal(settings(2), Vec::new()).contains("no loci"));
    assert!(refusal(settings(2), vec![locus(constant(1), 0.0, 0.0)]).contains("factor 0"));
    assert!(refusal(settings(2), vec![locus(constant(1), -1.0, 1.0)]).contains("offset -1"));
    let preferential = Settings {
        preferential: Some(Preferential::Plain),
        ..settings(2)
    };
    let two = vec![constant(1).into(), constant(2).into()];
    assert!(refusal(preferential, two).contains("several loci"));
}

/// The figures in docs/loci.md; `--nocapture` shows them.
#[test]
fn ten_loci_narrow_the_band_at_nominal_coverage() {
    let truth = |factor: f64| {
        let knots = [(0.0, 2.0), (1.5, 8.0), (3.0, 1.0), (4.0, 2.0)];
        LogLinear::new(&knots.map(|(age, size)| (age, size * factor))).unwrap()
    };
    let size = truth(1.0);
    let score = |count: u64| {
        let (mut widths, mut covered, mut converged) = (Vec::new(), Vec::new(), 0);
        for data_set in 0..40 {
            let seed = Seed::new(2027).index(data_set);
            let loci = (0..count).map(|index| {
                let ploidy = if index < 8 { 1.0 } else { 0.25 };
                locus(tree(50, &truth(ploidy), seed.index(index)), 0.0, ploidy)
            });
            let settings = Settings {
                cutoff: Some(4.0),
                seed: Some(data_set),
                ..settings(40)
            };
            let fit = fit(settings, loci.collect()).unwrap();
            converged += usize::from(fit.converged());
            for (cell, age) in fit.trajectory().iter().zip(fit.grid().midpoints()) {
                let band = cell.lower95..=cell.upper95;
                widths.push(cell.upper95 - cell.lower95);
                covered.push(f64::from(band.contains(&size.size(age).ln())));
            }
        }
        let (width, coverage) = (mean(&widths), mean(&covered));
        println!("{count} loci: width {width:.3}, coverage {coverage:.3}, converged {converged}");
        (width, coverage)
    };
    let ((one, _), (ten, coverage)) = (score(1), score(10));
    assert!(ten < 0.6 * one && coverage > 0.92);
}
