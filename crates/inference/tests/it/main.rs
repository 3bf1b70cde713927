//! Fits to fixed trees, through the public interface.

mod fitting;
mod loci;
mod terms;

use skyshoe_genealogy::{Events, LogLinear, simulate_events};
use skyshoe_inference::{Fit, Model, Result, Settings};
use skyshoe_stats::Seed;

/// 200 tips over four units of time, from a population that was ten times smaller before age 2.
fn events() -> Events {
    let samples: Vec<f64> = (0..200)
        .map(|tip| 4.0 * (f64::from(tip) / 199.0).powi(2))
        .collect();
    let demography = LogLinear::new(&[(0.0, 5.0), (1.9, 5.0), (2.1, 0.5)]).unwrap();
    simulate_events(&samples, &demography, &mut Seed::new(1).rng()).unwrap()
}

fn rescaled(events: &Events, unit: f64) -> Events {
    let scale = |times: &[f64]| times.iter().map(|time| time * unit).collect();
    Events::new(scale(events.samples()), scale(events.coalescences())).unwrap()
}

fn fit(settings: Settings, events: Events) -> Result<Fit> {
    let cells = settings
        .cells
        .or(settings.boundaries.is_none().then_some(20));
    Model::new(Settings {
        cells,
        seed: Some(1),
        ..settings
    })?
    .fit(&events.into())
}

/// Checks that two fits' trajectories differ by a factor, within Monte Carlo error.
fn assert_rescaled(fit: &Fit, other: &Fit, factor: f64) {
    assert!(fit.converged() && other.converged());
    for (one, other) in fit.trajectory().iter().zip(other.trajectory()) {
        let error = one.mcse_median.hypot(other.mcse_median);
        assert!(
            (other.median - one.median - factor.ln()).abs() < 4.5 * error,
            "{one:?} against {other:?}"
        );
    }
}
