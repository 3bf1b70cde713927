//! Checks, the scan and the information criteria, for 1,000 draws on 500 tips.

use criterion::{Criterion, criterion_group, criterion_main};
use skyshoe::checks::{Posterior, Window, standard_discrepancies};
use skyshoe::inference::{Model, Settings};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::Seed;

fn checks(criterion: &mut Criterion) {
    let seed = Seed::new(1);
    let scenario = Scenario::named("piecewise-constant").unwrap();
    let settings = Settings {
        seed: Some(1),
        ..Settings::default()
    };
    let data = scenario.simulate(seed).unwrap().into();
    let fit = Model::new(settings).unwrap().fit(&data).unwrap();
    let draws = fit.paired_draws(1000);
    let posterior = Posterior::new(fit.grid(), &draws).unwrap();
    let discrepancies = standard_discrepancies(&[Window::new(4.0, 4.24).unwrap()]);
    let discrepancies: Vec<_> = discrepancies.iter().map(Box::as_ref).collect();

    criterion.bench_function("checks", |b| {
        b.iter(|| posterior.check(&discrepancies, seed))
    });
    criterion.bench_function("scan", |b| b.iter(|| posterior.scan()));
    criterion.bench_function("waic", |b| b.iter(|| posterior.waic()));
    criterion.bench_function("loo", |b| b.iter(|| posterior.loo()));
}

criterion_group!(benches, checks);
criterion_main!(benches);
