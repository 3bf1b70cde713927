//! Every sampler reproduces the posterior.

use skyshoe_priors::{Family, FieldPrior, Level, MODELS, Order};
use skyshoe_samplers::{
    Collapsed, Covariate, Elliptical, Extensions, FieldSampler, Likelihood, Response, Run,
    Sampling, Schedule, Target, sample,
};
use skyshoe_stats::Seed;

use crate::oracle::Weighted;

/// Over the thousand or so comparisons here, chance exceeds this once in 150 runs.
const LARGEST_Z: f64 = 4.5;

fn normal(mean: f64, sd: f64) -> Level {
    Level::new(mean, sd).unwrap()
}

fn prior(family: Family, order: Order, cells: usize, zeta: f64) -> FieldPrior {
    let midpoints = [0.0, 1.0, 1.6, 3.0, 4.0, 5.2, 6.0, 7.0, 8.5];
    FieldPrior::new(family, order, &midpoints[..cells], normal(0.3, 1.0), zeta).unwrap()
}

fn counts(events: &[f64], exposure: &[f64]) -> Likelihood {
    Likelihood::new(events.to_vec(), exposure.to_vec()).unwrap()
}

fn run(sampler: &dyn FieldSampler, target: Target<'_>, thin: usize) -> Run {
    let schedule = Schedule {
        draws: Some(4000),
        thin: Some(thin),
        ..Schedule::default()
    };
    sample(sampler, target, &schedule, Seed::new(1), &|_| ()).unwrap()
}

fn assert_exact(
    samplers: &[(&dyn FieldSampler, usize)],
    prior: &FieldPrior,
    likelihood: &Likelihood,
    extensions: &Extensions,
) {
    let oracle = Weighted::new(prior, likelihood, extensions);
    for &(sampler, thin) in samplers {
        let z = oracle.largest_z(&run(
            sampler,
            Target::new(prior, likelihood).with(extensions),
            thin,
        ));
        assert!(
            z < LARGEST_Z,
            "{} is {z:.1} standard errors off under {prior:?}",
            sampler.name()
        );
    }
}

#[test]
fn every_sampler_is_exact_on_mixed_cells() {
    let likelihood = counts(&[7.0, 0.0, 2.0, 0.0, 1.0], &[6.0, 0.0, 4.0, 1.5, 0.4]);
    let samplers: &[(&dyn FieldSampler, usize)] = &[
        (&Collapsed, 4),
        (&Elliptical, 30),
        #[cfg(feature = "nuts")]
        (&skyshoe_samplers::Nuts::default(), 1),
    ];
    for (family, order) in MODELS {
        assert_exact(
            samplers,
            &prior(family, order, 5, 0.1),
            &likelihood,
            &Extensions::default(),
        );
    }
    // Here the level's prior matters as much as the data.
    let narrow = FieldPrior::new(
        Family::Gmrf,
        Order::First,
        &[0.0, 1.0, 2.0, 3.0, 4.0],
        normal(0.7, 0.25),
        0.1,
    )
    .unwrap();
    assert_exact(samplers, &narrow, &likelihood, &Extensions::default());
}

#[test]
fn collapsed_is_exact_across_a_gap() {
    let likelihood = counts(
        &[3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        &[2.0, 1.0, 1.0, 1.0, 1.0, 0.7, 0.7, 0.7, 1.0],
    );
    for (family, order) in MODELS {
        assert_exact(
            &[(&Collapsed, 8)],
            &prior(family, order, 9, 0.5),
            &likelihood,
            &Extensions::default(),
        );
    }
}

/// Rough, well-measured cells make the global scale large, and log Ne in the gap then passes 1,000.
#[test]
fn collapsed_reaches_the_far_tail_of_a_gap() {
    const CELLS: usize = 24;
    let known = [0.0, 12.0, 0.0, 12.0_f64];
    let (mut events, mut exposure) = ([0.0; CELLS], [1.0; CELLS]);
    for (cell, log_ne) in known.iter().enumerate() {
        (events[cell], exposure[cell]) = (1e6, 1e6 * log_ne.exp());
    }
    let likelihood = counts(&events, &exposure);
    let midpoints: Vec<f64> = (0..CELLS).map(|cell| cell as f64).collect();
    for (family, order) in MODELS {
        let prior = FieldPrior::new(family, order, &midpoints, normal(0.0, 1.0), 20.0).unwrap();
        let run = run(&Collapsed, Target::new(&prior, &likelihood), 10);
        let z = Weighted::beyond(&known, &prior, 20.0, &likelihood).largest_z(&run);
        assert!(
            z < LARGEST_Z,
            "{family} {order:?}: {z:.1} standard errors off"
        );
        assert!(order == Order::First || run.summaries[CELLS - 1].upper95 > 1000.0);
    }
}

/// A chain that seldom enters the upper tail looks converged until it does.
#[test]
fn collapsed_mixes_in_the_tail_of_an_arch_over_a_gap() {
    let (mut events, mut exposure) = ([0.0; 100], [5.0; 100]);
    events[..4].copy_from_slice(&[2e4, 1e4, 2.0, 1.0]);
    exposure[..4].copy_from_slice(&[6e5, 1e5, 20.0, 6.0]);
    events[99] = 1.0;
    let (likelihood, midpoints) = (
        counts(&events, &exposure),
        Vec::from_iter((0..100).map(f64::from)),
    );
    for (family, least) in [(Family::Gmrf, 6000.0), (Family::Hsmrf, 1500.0)] {
        let prior =
            FieldPrior::new(family, Order::Second, &midpoints, normal(0.0, 10.0), 1e-3).unwrap();
        let run = run(&Collapsed, Target::new(&prior, &likelihood), 4);
        let top = run.summaries[50];
        assert!(top.ess_tail > least, "{family}: {top:?}");
    }
}

#[test]
fn collapsed_is_exact_where_a_jump_could_be_in_either_of_two_places() {
    let likelihood = counts(&[12.0, 1.0, 12.0, 12.0], &[12.0, 4.0, 200.0, 220.0]);
    for order in [Order::First, Order::Second] {
        let prior = FieldPrior::new(
            Family::Hsmrf,
            order,
            &[0.0, 1.0, 2.5, 3.0],
            normal(0.0, 0.3),
            0.1,
        )
        .unwrap();
        assert_exact(
            &[(&Collapsed, 8)],
            &prior,
            &likelihood,
            &Extensions::default(),
        );
    }
}

/// One cell's evidence for a dip just balances the cost of its two jumps.
#[test]
fn collapsed_passes_between_a_dip_and_none() {
    let (mut events, mut exposure) = ([1e4; 14], [1e4; 14]);
    events[10..13].copy_from_slice(&[0.0, 7.0, 0.0]);
    exposure[10..13].copy_from_slice(&[0.0, 0.1, 0.0]);
    let (likelihood, midpoints) = (
        counts(&events, &exposure),
        Vec::from_iter((0..14).map(f64::from)),
    );
    let prior = FieldPrior::new(
        Family::Hsmrf,
        Order::First,
        &midpoints,
        normal(0.0, 10.0),
        1e-3,
    )
    .unwrap();
    let run = run(&Collapsed, Target::new(&prior, &likelihood), 10);
    let dips = run
        .draws
        .parameter(11)
        .mapv(|log_ne| f64::from(log_ne < -1.0))
        .mean()
        .unwrap();
    assert!((0.05..0.95).contains(&dips), "{dips}");
    let z = Weighted::between(10, 1e-4, 1e-3, 7.0, 0.1).largest_z(&run);
    assert!(z < LARGEST_Z, "{z:.1} standard errors off");
}

/// Two cells pin log Ne at 0. The evidence for a dip between them just balances the cost of a rough field.
#[test]
fn collapsed_passes_between_a_flat_field_and_a_rough_one() {
    let (zeta, pinning, events, exposure) = (1e-3, 1e4, 7.0, 0.25);
    let likelihood = counts(&[pinning, events, pinning], &[pinning, exposure, pinning]);
    // The density of the log global scale, with the middle cell in standard units.
    let density = |log_scale: f64| {
        let variance = (2.0 * log_scale).exp() + pinning.recip();
        let middle = (-4000..4000).map(|step| f64::from(step) / 500.0).map(|z| {
            let log_ne = z * (variance / 2.0).sqrt();
            (-0.5 * z * z - events * log_ne - exposure * (-log_ne).exp()).exp()
        });
        middle.sum::<f64>() / variance.sqrt() / (log_scale - f64::ln(zeta)).cosh()
    };
    let points = || (-400..120).map(|step| (f64::from(step) + 0.5) / 20.0);
    let mass = |limit| {
        points()
            .filter(|&log| log < limit)
            .map(density)
            .sum::<f64>()
    };

    let level = normal(0.0, 100.0);
    let prior = FieldPrior::new(Family::Gmrf, Order::First, &[0.0, 1.0, 2.0], level, zeta).unwrap();
    let run = run(&Collapsed, Target::new(&prior, &likelihood), 2);
    assert!((0.1..0.9).contains(&(mass(-2.0) / mass(6.0))));
    for limit in [-8.0, -6.0, -2.0, 0.75, 1.5] {
        let below = (run.draws.parameter(3)).mapv(|scale| f64::from(scale.ln() < limit));
        let share = skyshoe_stats::Summary::of(below.view());
        let error = (share.mean - mass(limit) / mass(6.0)).abs();
        assert!(
            share.mcse_mean < 0.01 && error < LARGEST_Z * share.mcse_mean,
            "below {limit}, {error} off: {share:?}"
        );
    }
}

#[test]
fn collapsed_is_exact_with_covariates_and_preferential_sampling() {
    let likelihood = counts(&[3.0, 1.0, 0.0, 2.0], &[3.0, 2.5, 1.0, 1.0]);
    let covariate = |name: &str, values: &[f64], mean| Covariate {
        name: name.into(),
        values: values.to_vec(),
        prior: normal(mean, 0.6),
    };
    for (family, order) in MODELS {
        let power = Response::Power {
            reference: 0.2,
            exponent: normal(0.5, 0.8),
        };
        for response in [power, Response::Adaptive(prior(family, order, 3, 0.1))] {
            let sampling = Sampling {
                counts: counts(&[1.0, 4.0, 0.0], &[1.0, 1.0, 0.4]),
                response,
                covariates: vec![covariate("effort", &[1.0, 1.5, 0.5], 0.3)],
            };
            let extensions = Extensions {
                covariates: vec![covariate("rain", &[-1.0, 0.5, 1.0, -0.3], 0.0)],
                sampling: Some(sampling),
            };
            assert_exact(
                &[(&Collapsed, 6)],
                &prior(family, order, 4, 0.1),
                &likelihood,
                &extensions,
            );
        }
    }
}

/// The Skygrid's prior cannot be sampled, but on two cells its posterior is a double integral.
#[test]
fn the_skygrid_matches_quadrature() {
    let likelihood = counts(&[9.0, 3.0], &[4.0, 12.0]);
    let points = || (0..700).map(|step| -5.005 + 0.02 * f64::from(step));
    // Integrating out the precision leaves a Student t on the difference.
    let density = |young: f64, old: f64| {
        (-9.0 * young - 4.0 * (-young).exp() - 3.0 * old - 12.0 * (-old).exp()).exp()
            * (0.001 + 0.5 * (old - young).powi(2)).powf(-0.501)
    };
    let moment = |power| {
        points()
            .flat_map(|young| points().map(move |old| density(young, old) * old.powi(power)))
            .sum::<f64>()
    };
    let prior = prior(Family::Skygrid, Order::First, 2, 1.0);
    for (sampler, thin) in [(&Collapsed as &dyn FieldSampler, 4), (&Elliptical, 30)] {
        let summary = run(sampler, Target::new(&prior, &likelihood), thin).summaries[1];
        assert!(
            (summary.mean - moment(1) / moment(0)).abs() < LARGEST_Z * summary.mcse_mean,
            "{}",
            sampler.name()
        );
    }
}

/// Hundreds of cells, each a little skewed, make the sampler renew only part of its state at a time.
#[test]
fn cautious_transitions_are_exact() {
    // Neighbours differ so much that the prior hardly couples them: each rate is all but gamma distributed.
    let exposure: Vec<f64> = (0..400)
        .map(|cell| if cell % 2 == 0 { 1.0 } else { 1e30 })
        .collect();
    let likelihood = counts(&[7.0; 400], &exposure);
    let midpoints: Vec<f64> = (0..400).map(f64::from).collect();
    for family in [Family::Gmrf, Family::Hsmrf] {
        let prior =
            FieldPrior::new(family, Order::First, &midpoints, normal(0.0, 100.0), 30.0).unwrap();
        let schedule = Schedule {
            draws: Some(300),
            thin: Some(20),
            ..Schedule::default()
        };
        let run = sample(
            &Collapsed,
            Target::new(&prior, &likelihood),
            &schedule,
            Seed::new(1),
            &|_| (),
        )
        .unwrap();
        let scaled = ndarray::Array3::from_shape_fn((400, 4, 300), |index| {
            exposure[index.0] * (-run.draws.values()[index]).exp()
        });
        // The gamma distribution's third central moment is twice its shape. A Gaussian site would give 21.
        let skew = scaled
            .mapv(|rate| (rate - 7.0).powi(3))
            .mean_axis(ndarray::Axis(0))
            .unwrap();
        let summary = skyshoe_stats::Summary::of(skew.view());
        assert!(
            summary.mcse_mean < 0.8 && (summary.mean - 14.0).abs() < LARGEST_Z * summary.mcse_mean,
            "{family}: {summary:?}"
        );
    }
}
