use approx::assert_relative_eq;
use skyshoe_genealogy::{Constant, Events, simulate_events};
use skyshoe_inference::{Family, Fit, MODELS, Model, Order, Settings, Spacing};
use skyshoe_stats::Seed;

use crate::{assert_rescaled, events, fit, rescaled};

#[test]
fn the_unit_of_time_only_rescales_the_answer() {
    for (prior, order) in MODELS.into_iter().chain([(Family::Skygrid, Order::First)]) {
        let settings = Settings {
            prior,
            order,
            ..Settings::default()
        };
        let original = fit(settings.clone(), events()).unwrap();
        for unit in [1e-6, 1e6] {
            let other = fit(settings.clone(), rescaled(&events(), unit)).unwrap();
            assert_relative_eq!(
                other.zeta().unwrap_or(1.0),
                original.zeta().unwrap_or(1.0),
                max_relative = 1e-9
            );
            assert_relative_eq!(
                other.record().level_mean - unit.ln(),
                original.record().level_mean,
                epsilon = 1e-9
            );
            assert_rescaled(&original, &other, unit);
        }
    }
}

#[test]
fn every_kind_of_grid_finds_the_step() {
    let default = Settings::default;
    let grids = [
        Settings {
            cutoff: Some(3.0),
            ..default()
        },
        Settings {
            spacing: Some(Spacing::Log),
            ..default()
        },
        Settings {
            spacing: Some(Spacing::Log),
            cutoff: Some(3.0),
            order: Order::Second,
            ..default()
        },
        Settings {
            boundaries: Some(vec![0.5, 2.0, 2.5]),
            ..default()
        },
    ];
    for settings in grids {
        let fit = fit(settings, events()).unwrap();
        let at = |age| fit.trajectory()[fit.grid().cell_of(age)];
        assert!(
            fit.converged() && at(0.7).lower95 > at(3.5).upper95,
            "{:?}",
            fit.grid()
        );
    }
}

#[test]
fn default_cells_widen_only_where_coalescences_crowd_the_present() {
    let (size, rng) = (Constant::new(1.0).unwrap(), &mut Seed::new(1).rng());
    let crowded = simulate_events(&[0.0; 2000], &size, rng).unwrap();
    let widens = |settings: Settings, events: &Events| {
        let brief = Settings {
            warmup: Some(0),
            draws: Some(4),
            ..settings
        };
        let fit = Model::new(brief)
            .unwrap()
            .fit(&events.clone().into())
            .unwrap();
        let (widths, said) = (fit.grid().widths(), !fit.notices().is_empty());
        assert_eq!(said, widths[99] > 2.0 * widths[1]);
        said
    };
    let default = Settings::default;
    assert!(!widens(
        Settings {
            order: Order::Second,
            ..default()
        },
        &crowded
    ));
    assert!(widens(default(), &crowded) && !widens(default(), &events()));
    assert!(!widens(
        Settings {
            cells: Some(100),
            ..default()
        },
        &crowded
    ));
    assert!(!widens(
        Settings {
            spacing: Some(Spacing::Equal),
            ..default()
        },
        &crowded
    ));
}

#[test]
fn one_cell_under_a_flat_prior_has_an_inverse_gamma_posterior() {
    let fit = fit(
        Settings {
            prior: Family::Gmrf,
            cells: Some(1),
            level_sd: 1e4,
            ..Settings::default()
        },
        events(),
    )
    .unwrap();
    // The mean of the log of a gamma variate of shape 199 is digamma(199).
    let expected = fit.counts().exposure[0].ln() - 5.290_790_157;
    let summary = fit.trajectory()[0];
    assert!((summary.mean - expected).abs() < 4.0 * summary.mcse_mean);
}

#[test]
fn a_coalescence_without_exposure_is_moved_with_a_notice() {
    let fit = fit(
        Settings::default(),
        Events::new(vec![0.0, 0.0, 5.0], vec![1.0, 5.0]).unwrap(),
    )
    .unwrap();
    assert_eq!(fit.counts().coalescences[3], 2.0);
    assert!(fit.notices()[0].starts_with("1 coalescence"));
}

#[test]
fn contradictory_settings_are_refused_before_any_data() {
    let default = Settings::default;
    let cases = [
        (
            Settings {
                boundaries: Some(vec![1.0]),
                cells: Some(3),
                ..default()
            },
            "not both",
        ),
        (
            Settings {
                prior: Family::Skygrid,
                order: Order::Second,
                ..default()
            },
            "order 1",
        ),
        (
            Settings {
                prior: Family::Skygrid,
                zeta: Some(0.1),
                ..default()
            },
            "no zeta",
        ),
        (
            Settings {
                prior: Family::Skygrid,
                cells: Some(1),
                ..default()
            },
            "one cell",
        ),
        (
            Settings {
                zeta: Some(-1.0),
                ..default()
            },
            "zeta is -1",
        ),
        (
            Settings {
                cells: Some(0),
                ..default()
            },
            "number of cells",
        ),
        (
            Settings {
                chains: 0,
                ..default()
            },
            "chains is 0",
        ),
    ];
    for (settings, cause) in cases {
        let error = Model::new(settings).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn parts_of_different_fits_do_not_make_a_fit() {
    let with = |cells| {
        fit(
            Settings {
                cells: Some(cells),
                draws: Some(10),
                ..Settings::default()
            },
            events(),
        )
        .unwrap()
    };
    let (few, many) = (with(3), with(4));
    let join = |draws: &Fit| {
        Fit::from_parts(
            many.record().clone(),
            draws.draws().clone(),
            many.genealogies().clone(),
        )
    };
    assert!(join(&many).is_ok() && join(&few).is_err());
}
