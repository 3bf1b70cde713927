//! The runner, and what samplers promise beyond their distribution.

use std::assert_matches;

use proptest::{prelude::*, test_runner::RngSeed};
use skyshoe_priors::{Family, FieldPrior, Level, MODELS, Order};
use skyshoe_samplers::{
    Chains, Collapsed, Covariate, Effort, Elliptical, Error, Extensions, FieldSampler, Likelihood,
    Run, Schedule, Start, Target, sample,
};
use skyshoe_stats::Seed;

fn prior(family: Family, order: Order, cells: usize) -> FieldPrior {
    let midpoints: Vec<f64> = (0..cells).map(|cell| cell as f64).collect();
    FieldPrior::new(
        family,
        order,
        &midpoints,
        Level::new(0.0, 10.0).unwrap(),
        0.05,
    )
    .unwrap()
}

fn likelihood() -> Likelihood {
    Likelihood::new(
        vec![9.0, 0.0, 0.0, 2.0, 20.0],
        vec![8.0, 1.0, 1.0, 3.0, 2.0],
    )
    .unwrap()
}

fn run(sampler: &dyn FieldSampler, schedule: Schedule) -> Result<Run, Error> {
    sample(
        sampler,
        Target::new(&prior(Family::Hsmrf, Order::First, 5), &likelihood()),
        &schedule,
        Seed::new(3),
        &|_| (),
    )
}

/// The collapsed sampler, moving only once in so many sweeps; never, if that is zero.
struct Sluggish(usize);

struct SluggishChains(Box<dyn Chains>, usize, usize);

impl FieldSampler for Sluggish {
    fn name(&self) -> &str {
        "sluggish"
    }

    fn effort(&self, _: &FieldPrior) -> Effort {
        Effort {
            cap: if self.0 == 0 { 4000 } else { 1_000_000 },
            ..Effort::default()
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        Ok(Box::new(SluggishChains(
            Target::new(start.prior, start.likelihood).start(&Collapsed, start.seeds, 0)?,
            self.0,
            0,
        )))
    }
}

impl Chains for SluggishChains {
    fn sweep(&mut self) -> Result<(), Error> {
        self.2 += 1;
        if self.2.is_multiple_of(self.1) {
            self.0.sweep()
        } else {
            Ok(())
        }
    }

    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64 {
        self.0.read(chain, log_ne)
    }
}

#[test]
fn a_slow_run_is_extended_and_thinned_until_it_converges() {
    let run = run(&Sluggish(10), Schedule::default()).unwrap();
    assert!(run.converged() && run.thin > 4);
    assert!(run.draws.per_chain() < 2000);
}

#[test]
fn a_frozen_run_stops_at_the_cap_and_says_so() {
    let run = run(&Sluggish(0), Schedule::default()).unwrap();
    assert!(!run.converged() && run.summaries[0].frozen);
    assert_eq!(run.draws.per_chain() * run.thin, 4000);
}

#[test]
fn fixed_draws_are_never_extended() {
    let run = run(
        &Collapsed,
        Schedule {
            chains: 6,
            draws: Some(20),
            ..Schedule::default()
        },
    )
    .unwrap();
    assert_eq!(
        (run.draws.chains(), run.draws.per_chain(), run.converged()),
        (6, 20, false)
    );
}

#[test]
fn draws_do_not_depend_on_the_threads() {
    for sampler in [&Collapsed as &dyn FieldSampler, &Elliptical] {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| {
                run(
                    sampler,
                    Schedule {
                        chains: 9,
                        warmup: Some(100),
                        draws: Some(50),
                        thin: Some(2),
                    },
                )
            })
            .unwrap()
            .draws
        };
        assert_eq!(on(1), on(3));
    }
}

#[test]
fn restored_chains_go_on_as_the_saved_ones_do() {
    // A dip that gives a Gaussian prior two modes, for which chains have a move until their counts are set.
    let dip = Likelihood::new(
        vec![1e4, 1e4, 7.0, 1e4, 1e4],
        vec![1e4, 1e4, 0.05, 1e4, 1e4],
    )
    .unwrap();
    let cases = [(likelihood(), false), (dip.clone(), false), (dip, true)];
    for ((family, order), (likelihood, is_set)) in MODELS
        .into_iter()
        .flat_map(|model| cases.iter().map(move |case| (model, case)))
    {
        let prior = prior(family, order, 5);
        let start = |seed| {
            Target::new(&prior, likelihood)
                .start(&Collapsed, &[Seed::new(seed)], 100)
                .unwrap()
        };
        let advance = |chains: &mut dyn Chains| {
            let mut log_ne = [0.0; 5];
            (0..150).for_each(|_| chains.sweep().unwrap());
            (chains.read(0, &mut log_ne), log_ne)
        };
        let (mut original, mut resumed) = (start(1), start(2));
        assert!(original.save().is_none());
        advance(&mut *original);
        if *is_set {
            original.set_likelihood(likelihood).unwrap();
        }
        let text = serde_json::to_string(&original.save().unwrap()).unwrap();
        resumed
            .restore(&serde_json::from_str(&text).unwrap())
            .unwrap();
        assert_eq!(advance(&mut *original), advance(&mut *resumed));
    }
}

#[test]
fn impossible_requests_are_refused() {
    assert_matches!(
        Likelihood::new(vec![1.0], vec![0.0]),
        Err(Error::Cell { cell: 1, .. })
    );
    assert_eq!(Likelihood::new(vec![0.0], vec![1.0]), Err(Error::NoEvents));
    assert_matches!(
        run(
            &Collapsed,
            Schedule {
                chains: 0,
                ..Schedule::default()
            }
        ),
        Err(Error::Schedule { .. })
    );
    assert_matches!(
        run(
            &Collapsed,
            Schedule {
                chains: 200,
                draws: Some(9_000_000),
                ..Schedule::default()
            }
        ),
        Err(Error::TooLarge { .. })
    );

    let rain = Covariate {
        name: "rain".into(),
        values: vec![1.0; 5],
        prior: Level::new(0.0, 1.0).unwrap(),
    };
    let extensions = Extensions {
        covariates: vec![rain],
        sampling: None,
    };
    let (prior, likelihood) = (prior(Family::Gmrf, Order::First, 5), likelihood());
    let started =
        Target::new(&prior, &likelihood)
            .with(&extensions)
            .start(&Elliptical, &[Seed::new(1)], 0);
    assert_matches!(started.err(), Some(Error::NoExtensions(_)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_counts_give_finite_draws_that_move(
        cells in prop::collection::vec((prop_oneof![0..2_u32, 0..3000_u32], -12.0..12.0_f64), 1..12),
        model in 0..4_usize,
    ) {
        let (mut events, exposure): (Vec<f64>, Vec<f64>) = cells.iter().map(|&(events, log)| (f64::from(events), log.exp())).unzip();
        events[0] += 1.0;
        let (prior, likelihood) = (prior(MODELS[model].0, MODELS[model].1, cells.len()), Likelihood::new(events, exposure).unwrap());
        let schedule = Schedule { draws: Some(200), ..Schedule::default() };
        let run = sample(&Collapsed, Target::new(&prior, &likelihood), &schedule, Seed::new(1), &|_| ()).unwrap();
        prop_assert!(run.draws.values().iter().all(|value| value.is_finite()));
        prop_assert!(run.summaries.iter().all(|summary| !summary.frozen));
    }
}
