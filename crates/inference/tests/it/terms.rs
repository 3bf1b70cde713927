use approx::assert_relative_eq;
use skyshoe_genealogy::{Constant, Events, simulate_events};
use skyshoe_inference::{Covariate, Explains, Fit, Preferential, SamplerKind, Settings};
use skyshoe_stats::{Seed, Summary};

use crate::{assert_rescaled, events, fit, rescaled};

fn summary(fit: &Fit, column: &str) -> Summary {
    fit.summaries()[fit.draws().position(column).unwrap()]
}

/// A covariate that steps, as the population does, by `size`.
fn step(size: f64, explains: Explains) -> Vec<Covariate> {
    vec![Covariate::new("step", explains, vec![(0.0, size), (1.9, size), (2.1, 0.0)]).unwrap()]
}

fn preferential(form: Preferential) -> Settings {
    Settings {
        preferential: Some(form),
        ..Settings::default()
    }
}

#[test]
fn a_covariate_that_steps_with_the_population_takes_the_credit_in_any_unit() {
    for size in [1.0, 1e9] {
        let fit = fit(
            Settings {
                covariates: step(size, Explains::Size),
                ..Settings::default()
            },
            events(),
        )
        .unwrap();
        let effect = summary(&fit, "effect_step");
        assert!(fit.converged() && effect.lower50 > 0.0);
        assert!((effect.lower95..effect.upper95).contains(&(10.0_f64.ln() / size)));
        assert!(fit.notices()[0].contains("`step` does not reach"));
    }
}

#[test]
fn a_gap_in_a_covariate_is_bridged_and_never_zero() {
    let covariate =
        Covariate::new("cases", Explains::Size, vec![(1.0, 100.0), (4.0, 400.0)]).unwrap();
    let means = covariate.cell_means(&skyshoe_genealogy::Grid::open_ended(4, 6.0).unwrap());
    assert_relative_eq!(means[..], [125.0, 300.0, 400.0, 400.0][..]);
}

#[test]
fn preferential_sampling_only_rescales_with_the_unit_of_time() {
    for form in [Preferential::Plain, Preferential::Adaptive] {
        let original = fit(preferential(form), events()).unwrap();
        assert_rescaled(
            &original,
            &fit(preferential(form), rescaled(&events(), 1e6)).unwrap(),
            1e6,
        );
    }
}

#[test]
fn the_sampling_rates_give_the_recorded_likelihood() {
    for form in [Preferential::Plain, Preferential::Adaptive] {
        let settings = Settings {
            covariates: step(1.0, Explains::Sampling),
            draws: Some(5),
            ..preferential(form)
        };
        let fit = fit(settings, events()).unwrap();
        let model = fit.sampling().unwrap();
        assert_eq!(model.counts().iter().sum::<f64>(), 198.0);
        assert_relative_eq!(model.durations().iter().sum::<f64>(), 4.0, epsilon = 1e-12);
        let cells = model
            .counts()
            .iter()
            .zip(model.durations())
            .zip(model.log_rates(7));
        let expected: f64 = cells
            .map(|((count, duration), log_rate)| count * log_rate - duration * log_rate.exp())
            .sum();
        let recorded = fit
            .draws()
            .parameter(fit.draws().position("sampling_log_likelihood").unwrap())[[1, 2]];
        assert_relative_eq!(recorded, expected, max_relative = 1e-9);
    }
}

#[test]
fn terms_that_cannot_mean_anything_are_refused() {
    let sampled_at = |age: fn(u32) -> f64| {
        simulate_events(
            &(0..60).map(age).collect::<Vec<_>>(),
            &Constant::new(1.0).unwrap(),
            &mut Seed::new(1).rng(),
        )
        .unwrap()
    };
    let default = Settings::default;
    let future =
        vec![Covariate::new("late", Explains::Size, vec![(-2.0, 1.0), (-1.0, 2.0)]).unwrap()];
    let cases: [(Settings, Events, &str); 6] = [
        (
            preferential(Preferential::Plain),
            sampled_at(|_| 0.0),
            "three different times",
        ),
        (
            preferential(Preferential::Plain),
            sampled_at(|tip| f64::from(tip % 6)),
            "use fewer cells",
        ),
        (
            Settings {
                sampler: SamplerKind::Elliptical,
                ..preferential(Preferential::Plain)
            },
            events(),
            "use the collapsed",
        ),
        (
            Settings {
                covariates: step(1.0, Explains::Sampling),
                ..default()
            },
            events(),
            "turn on preferential",
        ),
        (
            Settings {
                covariates: [step(1.0, Explains::Size), step(2.0, Explains::Size)].concat(),
                ..default()
            },
            events(),
            "rename one",
        ),
        (
            Settings {
                covariates: future,
                ..default()
            },
            events(),
            "same value in every cell",
        ),
    ];
    for (settings, events, cause) in cases {
        let error = fit(settings, events).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Covariate::new("twice", Explains::Size, vec![(0.0, 1.0), (0.0, 2.0)]).is_err());
}
