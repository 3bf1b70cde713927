use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use rand::RngExt;
use rand_distr::StandardNormal;
use skyshoe_genealogy::{CellCounts, Constant, simulate_tree};
use skyshoe_priors::{Family, Level, MODELS, Order};
use skyshoe_samplers::{Covariate, Likelihood};
use skyshoe_sequence::{Alignment, Pruner, SiteModel, SiteRates, Substitution};
use skyshoe_stats::{log_mean_exp, mean};

use super::*;
use crate::phylogeny::DatedAlignment;
use crate::tree::testing::simulate;
use crate::{Data, Locus, Model, Preferential, Settings, TermPriors};

const ZETA: f64 = 0.3;
const EVENTS: [f64; 3] = [6.0, 9.0, 4.0];
const EXPOSURE: [f64; 3] = [8.0, 2.0, 3.0];

fn normal(value: f64, sd: f64) -> f64 {
    (-0.5 * (value / sd).powi(2)).exp() / (sd * TAU.sqrt())
}

fn steps(from: f64, to: f64, step: f64) -> impl Iterator<Item = f64> {
    (0..((to - from) / step) as u32).map(move |index| from + f64::from(index) * step)
}

/// The likelihood averaged over a normal level, with the cells at these offsets from it.
fn over_level(offsets: [f64; 3], sd: f64) -> f64 {
    let at = |level: f64| {
        let cell =
            |h: usize| EVENTS[h] * (level + offsets[h]) + EXPOSURE[h] * (-level - offsets[h]).exp();
        normal(level, sd) * (-cell(0) - cell(1) - cell(2)).exp()
    };
    steps(-3.0, 4.0, 0.15).map(at).sum::<f64>() * 0.15
}

/// Integrates over both increments, on a log scale because their density has a pole at zero.
fn quadrature(family: Family, order: Order) -> f64 {
    // Nodes and weights for a standard half-Cauchy.
    let scales: Vec<_> = steps(-12.0, 12.0, 0.4)
        .map(|u| (u.exp(), 0.4 / (PI * u.cosh())))
        .collect();
    let locals = if family == Family::Hsmrf {
        &scales[..]
    } else {
        &[(1.0, 1.0)]
    };
    let sizes = steps(-14.0, 2.0, 0.15).map(f64::exp);
    let increments: Vec<f64> = sizes.flat_map(|size| [-size, size]).collect();
    // The mass at each increment's node, under each global scale.
    let masses = |weight: f64| -> Vec<Vec<f64>> {
        let mass = |delta: f64, global: f64| {
            let density = |&(local, share): &(f64, f64)| {
                share * normal(delta, weight * ZETA * global * local)
            };
            locals.iter().map(density).sum::<f64>() * delta.abs() * 0.15
        };
        let row = |&delta: &f64| scales.iter().map(|scale| mass(delta, scale.0)).collect();
        increments.iter().map(row).collect()
    };
    let (first_weight, carry) = match order {
        Order::First => (1.0, 0.0),
        Order::Second => (FRAC_1_SQRT_2, 1.0),
    };
    let (first, second) = (masses(first_weight), masses(1.0));
    let mut total = 0.0;
    for (&a, first) in increments.iter().zip(&first) {
        for (&b, second) in increments.iter().zip(&second) {
            let mass: f64 = (0..scales.len())
                .map(|g| scales[g].1 * first[g] * second[g])
                .sum();
            total += mass * over_level([0.0, a, a + carry * a + b], 10.0);
        }
    }
    total.ln()
}

fn estimate(
    family: Family,
    order: Order,
    zeta: f64,
    extensions: &Extensions,
) -> MarginalLikelihood {
    let level = Level::new(0.0, 10.0).unwrap();
    let prior = FieldPrior::new(family, order, &[0.0, 1.0, 2.0], level, zeta).unwrap();
    let likelihood = Likelihood::new(EVENTS.into(), EXPOSURE.into()).unwrap();
    stepping_stones(&prior, extensions, &likelihood, Seed::new(1)).unwrap()
}

#[track_caller]
fn assert_agrees(estimate: MarginalLikelihood, exact: f64) {
    assert!(estimate.converged && estimate.se < 0.1, "{estimate:?}");
    assert!(
        (estimate.log - exact).abs() < 3.5 * estimate.se,
        "{estimate:?}, not {exact}"
    );
}

#[test]
fn every_model_matches_quadrature_on_three_cells() {
    for (family, order) in MODELS {
        let estimate = estimate(family, order, ZETA, &Extensions::default());
        assert_agrees(estimate, quadrature(family, order));
    }
}

/// With so small a zeta the field is flat, which leaves the level and the effect to integrate over.
#[test]
fn a_covariate_is_integrated_over() {
    let covariate = Covariate {
        name: "effect".into(),
        values: vec![0.0, 1.0, 0.5],
        prior: Level::new(0.0, 2.0).unwrap(),
    };
    let extensions = Extensions {
        covariates: vec![covariate],
        sampling: None,
    };
    let at = |effect| normal(effect, 2.0) * over_level([0.0, effect, 0.5 * effect], 10.0) * 0.1;
    let exact = steps(-6.0, 4.0, 0.1).map(at).sum::<f64>().ln();
    assert_agrees(
        estimate(Family::Gmrf, Order::First, 1e-8, &extensions),
        exact,
    );
}

fn three_tips(settings: Settings) -> Result<MarginalLikelihood> {
    let events = Events::new(vec![0.0; 3], vec![0.5, 1.0])?;
    let settings = Settings {
        cells: settings.cells.or(Some(1)),
        seed: Some(1),
        ..settings
    };
    Model::new(settings)?
        .fit(&events.into())?
        .marginal_likelihood(Seed::new(2))
}

/// The exposure is 2, and the first coalescence has 3 pairs to choose from.
#[test]
fn a_fit_gives_the_density_of_the_times() {
    let at =
        |level: f64| normal(level, 10.0) * 3.0 * (-2.0 * level - 2.0 * (-level).exp()).exp() * 0.1;
    let exact = steps(-5.0, 15.0, 0.1).map(at).sum::<f64>().ln();
    assert_agrees(three_tips(Settings::default()).unwrap(), exact);
}

#[test]
fn an_improper_prior_is_refused() {
    let refusal = three_tips(Settings {
        prior: Family::Skygrid,
        cells: Some(2),
        ..Settings::default()
    });
    assert!(refusal.unwrap_err().to_string().contains("improper"));
}

/// Draws from the prior, weighted by likelihood, average to the marginal likelihood too.
#[test]
fn sampling_times_and_loci_are_integrated_over() {
    let tree = |seed| {
        let samples = [0.0, 0.2, 0.3, 0.7, 1.2, 1.3, 2.0];
        simulate_tree(
            &samples,
            &Constant::new(1.0).unwrap(),
            &mut Seed::new(seed).rng(),
        )
        .unwrap()
    };
    let quarter = Locus {
        ploidy: 0.25,
        ..tree(2).into()
    };
    let cases = [
        (Data::Loci(vec![tree(1).into(), quarter]), None),
        (tree(1).into(), Some(Preferential::Plain)),
        (tree(1).into(), Some(Preferential::Adaptive)),
    ];
    for (data, preferential) in cases {
        let term_priors = TermPriors {
            exponent_sd: 1.0,
            sampling_rate: Some(2.0),
            sampling_rate_sd: 0.7,
            sampling_zeta: Some(1e-9),
            ..TermPriors::default()
        };
        let settings = Settings {
            preferential,
            term_priors,
            ..narrow(Family::Gmrf, 0.5)
        };
        let fit = Model::new(settings).unwrap().fit(&data).unwrap();
        let (prior, rng) = (fit.prior_terms().unwrap().0, &mut Seed::new(3).rng());
        let log_likelihood = |_| {
            let log_ne = prior.sample(rng).unwrap().log_ne;
            let mut total = 0.0;
            for (events, ploidy) in fit.loci().iter().zip(fit.ploidy()) {
                let own: Vec<f64> = log_ne.iter().map(|log| log + ploidy.ln()).collect();
                let waits = events.intervals().filter(|wait| wait.ends_in_coalescence);
                total += CellCounts::new(events, fit.grid()).log_likelihood(&own)
                    + waits.map(|wait| wait.pairs().ln()).sum::<f64>();
            }
            let mut noise = || rng.sample::<f64, _>(StandardNormal);
            let (level, exponent) = (2.0_f64.ln() + 0.7 * noise(), noise());
            let exponent = if preferential == Some(Preferential::Plain) {
                exponent
            } else {
                1.0
            };
            if let Some(times) = &fit.record().sampling_times {
                for (cell, count) in times.counts.iter().enumerate() {
                    let log_rate = level + exponent * (log_ne[cell] - 0.5);
                    total += count * log_rate - times.durations[cell] * log_rate.exp();
                }
            }
            total.max(f64::NEG_INFINITY)
        };
        let exact = log_mean_exp(&(0..200_000).map(log_likelihood).collect::<Vec<_>>());
        assert_agrees(fit.marginal_likelihood(Seed::new(4)).unwrap(), exact);
    }
}

/// A prior that does not depend on the data, and that simulation can cover.
fn narrow(prior: Family, level_mean: f64) -> Settings {
    Settings {
        prior,
        cells: Some(4),
        cutoff: Some(1.5),
        zeta: Some(0.1),
        level_mean: Some(level_mean),
        level_sd: 0.6,
        seed: Some(1),
        ..Settings::default()
    }
}

/// Trees simulated from each prior give its marginal likelihood directly.
#[test]
fn sampled_trees_are_integrated_over() {
    let sequences = [
        "AAAACCGTTAGG",
        "AAAACCGTCAGG",
        "AGAACTGTTAGC",
        "AGAACTGTTCGC",
    ];
    let names = ["a", "b", "c", "d"].map(String::from);
    let alignment = Alignment::from_text(names.iter().zip(sequences)).unwrap();
    let data = DatedAlignment::contemporaneous(alignment.clone())
        .unwrap()
        .into();
    let sites = SiteModel::new(Substitution::jc(), SiteRates::uniform(), 0.2).unwrap();
    let fit = |(prior, level_mean), clock_rate| {
        let settings = Settings {
            substitution: "jc".parse().unwrap(),
            clock_rate: Some(clock_rate),
            draws: Some(200),
            warmup: Some(100),
            ..narrow(prior, level_mean)
        };
        Model::new(settings).unwrap().fit(&data).unwrap()
    };
    let models = [
        (Family::Gmrf, -2.0),
        (Family::Hsmrf, -0.5),
        (Family::Gmrf, 1.0),
    ];
    let fits = models.map(|model| fit(model, 0.2));

    let rng = &mut Seed::new(2).rng();
    let exact = fits.each_ref().map(|fit| {
        let (prior, mut pruner) = (
            fit.prior_terms().unwrap().0,
            Pruner::new(&alignment, sites.clone()),
        );
        let log_likelihood = |_| {
            let sizes = prior.sample(rng).unwrap().log_ne;
            let sizes: Vec<f64> = sizes.iter().map(|log| log.clamp(-20.0, 20.0)).collect();
            pruner.evaluate(&simulate(&[0.0; 4], fit.grid(), &sizes, rng), &sites)
        };
        log_mean_exp(&(0..100_000).map(log_likelihood).collect::<Vec<_>>())
    });
    let seeded: Vec<_> = (0..)
        .zip(&fits)
        .map(|(seed, fit)| (fit, Seed::new(seed)))
        .collect();
    for (estimate, own) in weigh_models(&seeded).unwrap().into_iter().zip(exact) {
        assert_agrees(estimate.marginal, own - mean(&exact));
        let probability = (own - log_mean_exp(&exact)).exp() / 3.0;
        assert!((estimate.probability - probability).abs() < 3.5 * estimate.probability_se);
    }

    let faster = fit(models[0], 0.3);
    let refusal = weigh_models(&[seeded[0], (&faster, Seed::new(9))]).unwrap_err();
    assert!(refusal.to_string().contains("different models of mutation"));
}

#[test]
fn two_pairs_of_runs_that_share_no_trees_are_not_bridged() {
    let bridged = |distance: f64| {
        let log = |(model, draw): (usize, usize)| -distance * f64::from(model / 2 != draw / 100);
        bridge::ratios(&ndarray::Array2::from_shape_fn((4, 200), log)).is_some()
    };
    assert!(bridged(1.0) && !bridged(30.0));
}
