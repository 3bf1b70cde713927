//! The kernels of a fit to a fixed tree.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use skyshoe::genealogy::{CellCounts, Events, Grid};
use skyshoe::inference::{Data, Model, Settings};
use skyshoe::priors::{FieldPrior, Level, MODELS, calibrate_zeta};
use skyshoe::samplers::{Collapsed, Elliptical, FieldSampler, Likelihood, Target};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::{Seed, Summary};

fn events() -> Events {
    Scenario::named("bottleneck")
        .unwrap()
        .simulate(Seed::new(1))
        .unwrap()
}

fn sweeps(criterion: &mut Criterion) {
    let events = events();
    for sampler in [&Collapsed as &dyn FieldSampler, &Elliptical] {
        let mut group = criterion.benchmark_group(format!("{} sweep", sampler.name()));
        for cells in [100, 1000] {
            let grid = Grid::equal(cells, events.root_height()).unwrap();
            let counts = CellCounts::new(&events, &grid);
            let likelihood = Likelihood::new(counts.coalescences, counts.exposure).unwrap();
            let level = Level::new(likelihood.pooled_estimate(), 10.0).unwrap();
            let seeds: Vec<Seed> = (0..sampler.width() as u64).map(Seed::new).collect();
            for (family, order) in MODELS {
                let zeta = calibrate_zeta(&events.skyline(), cells, order);
                let prior = FieldPrior::new(family, order, &grid.midpoints(), level, zeta).unwrap();
                let mut chains = Target::new(&prior, &likelihood)
                    .start(sampler, &seeds, 1000)
                    .unwrap();
                (0..1000).for_each(|_| chains.sweep().unwrap());
                group.bench_function(BenchmarkId::new(family.name(order), cells), |bencher| {
                    bencher.iter(|| chains.sweep())
                });
            }
        }
    }
}

fn around_the_sampler(criterion: &mut Criterion) {
    let events = events();
    let grid = Grid::equal(100, events.root_height()).unwrap();
    criterion.bench_function("count 500 tips", |bencher| {
        bencher.iter(|| CellCounts::new(black_box(&events), &grid))
    });

    let (model, data) = (
        Model::new(Settings {
            seed: Some(1),
            ..Settings::default()
        })
        .unwrap(),
        Data::from(events),
    );
    let fit = model.fit(&data).unwrap();
    criterion.bench_function("summarise a parameter", |bencher| {
        bencher.iter(|| Summary::of(fit.draws().parameter(0)))
    });
    criterion.bench_function("default fit", |bencher| bencher.iter(|| model.fit(&data)));
}

criterion_group!(benches, sweeps, around_the_sampler);
criterion_main!(benches);
