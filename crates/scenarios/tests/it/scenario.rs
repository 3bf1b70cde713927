use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skyshoe_genealogy::{Constant, Exponential, Grid};
use skyshoe_scenarios::{Sampling, Scenario};
use skyshoe_stats::Seed;

#[test]
fn built_in_curves_have_their_published_values() {
    for (name, time, size) in [
        ("constant", 3.0, 0.55),
        ("piecewise-constant", 3.99, 1.0),
        ("piecewise-constant", 4.01, 0.1),
        ("linear-constant", 4.0, 0.1_f64.sqrt()),
        ("linear", 4.0, 0.1_f64.sqrt()),
        ("linear", 9.0, 0.1),
        ("bottleneck", 5.0, 0.1),
        ("bottleneck", 6.1, 1.0),
        ("boom-bust", 5.5, 0.4 + 0.75 * (-0.625_f64).exp()),
        ("broken-exponential", 7.5, 0.12_f64.sqrt()),
    ] {
        let found = Scenario::named(name).unwrap().demography().size(time);
        assert_relative_eq!(found, size, max_relative = 1e-12);
    }
}

#[test]
fn the_rejoinders_cells_put_a_boundary_at_the_step() {
    let scenario = Scenario::named("piecewise-constant").unwrap();
    let grid = Grid::open_ended(100, scenario.cutoff().unwrap()).unwrap();
    assert_relative_eq!(grid.start(50), 4.0, max_relative = 1e-14);
    assert_relative_eq!(&scenario.log_truth(&grid)[49..51], &[0.0, 0.1_f64.ln()][..]);
}

#[test]
fn a_tree_has_the_times_of_the_same_seed() {
    for name in Scenario::names() {
        let scenario = Scenario::named(name).unwrap().with_tips(60).unwrap();
        let events = scenario.simulate(Seed::new(1)).unwrap();
        assert_eq!(
            scenario
                .simulate_tree(Seed::new(1))
                .unwrap()
                .events()
                .unwrap(),
            events
        );
        assert_ne!(scenario.simulate(Seed::new(2)).unwrap(), events);
    }
}

#[test]
fn sampling_follows_the_power_of_the_size() {
    // With Ne = exp(-t), the times have the density exp(-power × t) on (0, 3).
    for power in [0.0, 2.0, -1.0] {
        let sampling = Sampling::proportional(20_005, 5, 3.0, power).unwrap();
        let scenario = Scenario::new("s", Exponential::new(1.0, 1.0).unwrap(), sampling).unwrap();
        let events = scenario.simulate(Seed::new(3)).unwrap();
        let (at_zero, later) = events.samples().split_at(5);
        assert!(at_zero == [0.0; 5] && later[0] > 0.0);

        let mass = |time: f64| {
            if power == 0.0 {
                time
            } else {
                (-power * time).exp_m1()
            }
        };
        let gap = |(rank, &time)| (mass(time) / mass(3.0) - f64::from(rank) / 20_000.0).abs();
        let distance = (1..).zip(later).map(gap).fold(0.0, f64::max) * 20_000_f64.sqrt();
        assert!(distance < 1.95, "power {power}: {distance}"); // Kolmogorov's 99.9% point
    }
}

#[test]
fn given_times_are_kept() {
    let with = |sampling| Scenario::new("s", Constant::new(1.0).unwrap(), sampling).unwrap();
    let given = with(Sampling::at_times(vec![2.0, 0.0, 1.0]).unwrap());
    assert_eq!(
        given.simulate(Seed::new(1)).unwrap().samples(),
        [0.0, 1.0, 2.0]
    );
    assert!(given.with_tips(4).is_err());
    let at_once = with(Sampling::at_once(2).unwrap()).with_tips(3).unwrap();
    assert_eq!(at_once.simulate(Seed::new(1)).unwrap().samples(), [0.0; 3]);
    for times in [
        vec![0.0],
        vec![1.0, 2.0],
        vec![0.0, -1.0],
        vec![0.0, f64::NAN],
    ] {
        assert!(Sampling::at_times(times).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn resizing_keeps_the_share_at_time_zero(tips in 2..300_usize, seed: u64) {
        let scenario = Scenario::named("bottleneck").unwrap().with_tips(tips).unwrap();
        let events = scenario.simulate(Seed::new(seed)).unwrap();
        let at_zero = events.samples().iter().filter(|&&time| time == 0.0).count();
        prop_assert_eq!((events.tips(), at_zero), (tips, ((tips + 5) / 10).max(1)));
        prop_assert!(events.samples()[tips - 1] < 8.0);
    }
}
