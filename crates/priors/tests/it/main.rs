//! The priors against their definitions.

use approx::assert_relative_eq;
use proptest::{prelude::*, test_runner::RngSeed};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use skyshoe_priors::{Error, Family, FieldPrior, GlobalScale, Level, Order, calibrate_zeta};

fn prior(family: Family, order: Order, midpoints: &[f64]) -> Result<FieldPrior, Error> {
    FieldPrior::new(family, order, midpoints, Level::new(1.0, 2.0)?, 0.1)
}

#[test]
fn an_equal_grid_gives_plain_differences() {
    let midpoints = [0.15, 0.45, 0.75, 1.05];
    let expected = [
        (Order::First, [(0.0, 1.0); 3]),
        (
            Order::Second,
            [(0.0, 0.5_f64.sqrt()), (1.0, 1.0), (1.0, 1.0)],
        ),
    ];
    for (order, steps) in expected {
        for (step, (carry, weight)) in prior(Family::Gmrf, order, &midpoints)
            .unwrap()
            .steps()
            .iter()
            .zip(steps)
        {
            assert_relative_eq!(step.carry, carry, epsilon = 1e-12);
            assert_relative_eq!(step.weight, weight, epsilon = 1e-12);
        }
    }
}

#[test]
fn order_two_continues_a_straight_line_on_an_uneven_grid() {
    let mut log_ne = [0.0; 4];
    prior(Family::Gmrf, Order::Second, &[0.0, 1.0, 4.0, 4.5])
        .unwrap()
        .integrate(3.0, [2.0, 0.0, 0.0], &mut log_ne);
    assert_relative_eq!(log_ne[..], [3.0, 5.0, 11.0, 12.0][..], epsilon = 1e-12);
}

#[test]
fn order_one_gains_variance_in_proportion_to_time() {
    let prior = prior(Family::Gmrf, Order::First, &[0.0, 1.0, 4.0]).unwrap();
    assert_relative_eq!(prior.steps()[0].weight.powi(2), 0.5);
    assert_relative_eq!(prior.steps()[1].weight.powi(2), 1.5, epsilon = 1e-12);
}

#[test]
fn draws_have_the_stated_level_and_scale() {
    let prior = prior(Family::Gmrf, Order::First, &[0.0, 1.0]).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let fields: Vec<_> = (0..20_000)
        .map(|_| prior.sample(&mut rng).unwrap())
        .collect();
    let share = |event: &dyn Fn(&[f64], f64) -> bool| {
        fields
            .iter()
            .filter(|field| event(&field.log_ne, field.global_scale))
            .count() as f64
            / 20_000.0
    };
    // Each share has a standard error of at most 0.0036.
    assert_relative_eq!(share(&|_, scale| scale < 0.1), 0.5, epsilon = 0.014);
    assert_relative_eq!(share(&|log_ne, _| log_ne[0] < 3.0), 0.8413, epsilon = 0.014);
    assert_relative_eq!(
        share(&|log_ne, scale| log_ne[1] - log_ne[0] < scale),
        0.8413,
        epsilon = 0.014
    );
}

#[test]
fn zeta_matches_a_case_worked_on_paper() {
    // The logs -1, 0, 1 have variance 1; the cells' variances are 1, 2, 3 at order 1 and 1, 2, 6 at order 2.
    let skyline = [(-1.0_f64).exp(), 1.0, 0.0, 1e-17, 1.0_f64.exp()];
    let tangent = 12.706_204_736_174_7;
    for (order, product) in [(Order::First, 6.0_f64), (Order::Second, 12.0)] {
        let expected = 1.0 / (product.powf(1.0 / 6.0) * tangent);
        assert_relative_eq!(
            calibrate_zeta(&skyline, 3, order),
            expected,
            max_relative = 1e-12
        );
    }
}

#[test]
fn zeta_is_usable_when_the_skyline_shows_no_spread() {
    for skyline in [&[][..], &[2.0], &[3.0, 0.0, 0.0], &[1.0, 1.0]] {
        assert!((0.01..0.02).contains(&calibrate_zeta(skyline, 100, Order::First)));
    }
}

#[test]
fn impossible_priors_are_refused() {
    assert_eq!(
        prior(Family::Skygrid, Order::Second, &[0.5]),
        Err(Error::SkygridOrder)
    );
    assert_eq!(
        prior(Family::Gmrf, Order::First, &[1.0, 1.0]),
        Err(Error::Midpoints)
    );
    assert!(Level::new(0.0, f64::NAN).is_err());
    let skygrid = prior(Family::Skygrid, Order::First, &[0.5]).unwrap();
    assert_eq!(
        skygrid.sample(&mut Xoshiro256PlusPlus::seed_from_u64(1)),
        Err(Error::Improper)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn zeta_ignores_the_time_unit(skyline in prop::collection::vec(1e-3..1e3, 2..40), unit in -20.0..20.0_f64) {
        let rescaled: Vec<f64> = skyline.iter().map(|estimate| estimate * unit.exp()).collect();
        let zeta = |skyline| calibrate_zeta(skyline, 50, Order::Second);
        assert_relative_eq!(zeta(&skyline), zeta(&rescaled), max_relative = 1e-9);
    }

    #[test]
    fn the_slope_is_the_derivative_of_the_log_density(at in -5.0..3.0) {
        for scale in [GlobalScale::HalfCauchy { zeta: 0.02 }, GlobalScale::GammaPrecision { shape: 0.3, rate: 0.001 }] {
            let difference = (scale.log_density(at + 1e-6) - scale.log_density(at - 1e-6)) / 2e-6;
            assert_relative_eq!(scale.slope(at), difference, epsilon = 1e-6);
        }
    }
}
