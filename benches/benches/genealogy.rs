//! Simulating and counting coalescent times, which predictive checks do for every draw.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use skyshoe::genealogy::{CellCounts, Grid, Piecewise};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::Seed;

fn by_tips(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("genealogy");
    for tips in [500, 50_000] {
        let scenario = Scenario::named("boom-bust")
            .unwrap()
            .with_tips(tips)
            .unwrap();
        let events = scenario.simulate(Seed::new(1)).unwrap();
        let grid = Grid::equal(100, events.root_height()).unwrap();
        let steps = Piecewise::new(&grid, &scenario.log_truth(&grid)).unwrap();
        let mut rng = Seed::new(2).rng();
        let id = |name| BenchmarkId::new(name, tips);

        group.throughput(Throughput::Elements(tips as u64));
        group.bench_function(id("simulate on a grid"), |b| {
            b.iter(|| events.replicate(&steps, &mut rng))
        });
        group.bench_function(id("simulate a closure"), |b| {
            b.iter(|| events.replicate(scenario.demography(), &mut rng))
        });
        group.bench_function(id("join a tree"), |b| {
            b.iter(|| events.random_tree(&mut rng))
        });
        group.bench_function(id("count"), |b| b.iter(|| CellCounts::new(&events, &grid)));
    }
    group.finish();
}

criterion_group!(benches, by_tips);
criterion_main!(benches);
