use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use skyshoe_genealogy::Events;

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn events(samples: &[f64], coalescences: &[f64]) -> Events {
    Events::new(samples.to_vec(), coalescences.to_vec()).unwrap()
}

/// Valid events at whole times, so that ties of every kind are common and sums are exact.
pub fn tied_events() -> impl Strategy<Value = Events> {
    prop::collection::vec((0..12, 0..6), 1..25).prop_map(|tips| {
        let samples = tips.iter().map(|&(time, _)| f64::from(time)).chain([0.0]);
        let joins = tips.iter().map(|&(time, wait)| f64::from(time + wait));
        Events::new(samples.collect(), joins.collect()).unwrap()
    })
}

/// The pairs of lineages at a time that is not an event's, counted from the definition.
pub fn pairs_at(events: &Events, time: f64) -> f64 {
    let before = |times: &[f64]| times.iter().filter(|&&event| event < time).count() as f64;
    let lineages = before(events.samples()) - before(events.coalescences());
    lineages * (lineages - 1.0) / 2.0
}
