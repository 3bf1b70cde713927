use approx::assert_relative_eq;
use skyshoe_checks::{Posterior, Scan};
use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_stats::{Random, Seed};

use crate::conjugate::{draw, fit, simulate};

fn scan(grid: &Grid, draws: &[(Vec<f64>, &Events)]) -> Scan {
    Posterior::new(grid, draws).unwrap().scan()
}

/// Only the first cell has exposure, so one window of each width is tested. It holds 1 coalescence
/// where the draws expect 7 or 11: the deviance is 2 (8 - log 9), D is 9 and V is 4 × 900 / 899.
#[test]
fn the_p_value_matches_a_worked_case() {
    let grid = Grid::equal(100, 100.0).unwrap();
    let events = Events::new(vec![0.0; 2], vec![0.5]).unwrap();
    let both = [7.0, 11.0].map(|expected| (vec![f64::ln(0.5 / expected); 100], &events));
    let draws: Vec<_> = both.into_iter().cycle().take(900).collect();
    let scan = scan(&grid, &draws);
    assert_eq!((scan.tests, scan.findings.len()), (5, 1));
    assert_relative_eq!(scan.p_value, 4.417433090e-04, max_relative = 1e-6);
}

/// A horseshoe answers a lone coalescence with a rare deep dip, which makes V twice the expected count.
#[test]
fn one_coalescence_where_few_are_expected_is_no_alarm() {
    let grid = Grid::equal(100, 100.0).unwrap();
    let events = Events::new(vec![0.0; 2], vec![0.5]).unwrap();
    let mut draws = vec![(vec![f64::ln(0.5 / 0.001); 100], &events); 1000];
    draws[..20].fill((vec![f64::ln(0.5 / 2.0); 100], &events));
    assert!(scan(&grid, &draws).p_value > 0.1);
}

#[test]
fn data_from_the_prior_seldom_raise_an_alarm() {
    let grid = Grid::equal(100, 10.0).unwrap();
    let no_data = CellCounts {
        coalescences: vec![0.0; 100],
        exposure: vec![0.0; 100],
    };
    let p_value = |rng: &mut Random| {
        let events = simulate(2000, &grid, &draw(&no_data, 20.0, rng), rng);
        scan(&grid, &fit(&events, &grid, 20.0, rng)).p_value
    };
    let seeds = (0..200).map(|index| Seed::new(1).index(index));
    let alarms = seeds.filter(|seed| p_value(&mut seed.rng()) <= Scan::LEVEL);
    assert!(alarms.count() <= 10);
}

#[test]
fn a_missed_bottleneck_is_located_on_coarse_fine_and_open_grids() {
    let mut log_ne = [0.0; 25];
    log_ne[10] = -2.5;
    let rng = &mut Seed::new(2).rng();
    let events = simulate(5000, &Grid::equal(25, 10.0).unwrap(), &log_ne, rng);
    let grids = [
        Grid::equal(1, 10.0),
        Grid::equal(100, 10.0),
        Grid::equal(2001, 10.0),
        Grid::equal(3, 2.0),
        Grid::open_ended(2, 1.0),
        Grid::open_ended(20, 30.0),
    ];
    for grid in grids.map(Result::unwrap) {
        let scan = scan(&grid, &vec![(vec![0.0; grid.cells()], &events); 50]);
        assert!(scan.p_value < 1e-6 && scan.tests < 1500, "{scan:?}");
        let (excess, _) = scan.failures()[0].excess().find(|w| w.1).unwrap();
        assert!(excess.start < 4.4 && excess.end > 4.0, "{scan:?}");
    }
}

#[test]
fn the_time_unit_does_not_matter() {
    let rng = &mut Seed::new(3).rng();
    let grid = Grid::equal(30, 3.0).unwrap();
    let events = simulate(300, &grid, &[0.0; 30], rng);
    let draws = fit(&events, &grid, 50.0, rng);
    let worst = |unit: f64| {
        let rescale = |ages: &[f64]| ages.iter().map(|age| age * unit).collect();
        let events =
            Events::new(rescale(events.samples()), rescale(events.coalescences())).unwrap();
        let shift = |log_ne: &[f64]| log_ne.iter().map(|value| value + unit.ln()).collect();
        let draws: Vec<_> = draws.iter().map(|d| (shift(&d.0), &events)).collect();
        let worst = scan(&Grid::equal(30, 3.0 * unit).unwrap(), &draws)
            .findings
            .remove(0);
        (worst.p_value, worst.windows[0].end / unit)
    };
    for unit in [1e-6, 1e6] {
        assert_relative_eq!(worst(unit).0, worst(1.0).0, max_relative = 1e-6);
        assert_relative_eq!(worst(unit).1, worst(1.0).1, max_relative = 1e-9);
    }
}

/// Each tree suits its own draw, and would be absurd under the other.
#[test]
fn each_draw_is_paired_with_its_own_tree() {
    let rng = &mut Seed::new(4).rng();
    let grid = Grid::equal(1, 10.0).unwrap();
    let [small, large] = [-2.0, 0.0].map(|log_ne| simulate(500, &grid, &[log_ne], rng));
    assert!(!scan(&grid, &[(vec![-2.0], &small), (vec![0.0], &large)]).failed());
    assert!(scan(&grid, &[(vec![-2.0], &large), (vec![0.0], &small)]).failed());
}

#[test]
fn a_genealogy_with_no_exposure_gives_nothing_to_test() {
    let events = Events::new(vec![0.0; 3], vec![0.0; 2]).unwrap();
    let grid = Grid::open_ended(2, 1.0).unwrap();
    let scan = scan(&grid, &vec![(vec![-800.0, 800.0], &events); 2]);
    assert_eq!((scan.tests, scan.p_value), (0, 1.0));
}
