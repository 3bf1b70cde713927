//! The plain and the tuned likelihood of an alignment.

use criterion::{Criterion, criterion_group, criterion_main};
use skyshoe::genealogy::{Constant, simulate_tree};
use skyshoe::inference::tree::BinaryTree;
use skyshoe::sequence::{
    Ancestry, Discretization, Pruner, SiteModel, SiteRates, Substitution, log_likelihood,
    simulate_alignment,
};
use skyshoe::stats::Seed;

fn likelihoods(criterion: &mut Criterion) {
    for (name, tips, sites, clock_rate) in [("gene", 60, 400, 0.3), ("genomes", 300, 10_000, 0.01)]
    {
        let rng = &mut Seed::new(1).rng();
        let rates = SiteRates::gamma(0.5, 4, Discretization::Mean).unwrap();
        let model = SiteModel::new(
            Substitution::hky(8.0, [0.25; 4]).unwrap(),
            rates,
            clock_rate,
        )
        .unwrap();
        let tree = simulate_tree(&vec![0.0; tips], &Constant::new(1.0).unwrap(), rng).unwrap();
        let alignment = simulate_alignment(&tree, &model, sites, rng).unwrap();
        let binary = BinaryTree::from_tree(&tree).unwrap();
        let mut pruner = Pruner::new(&alignment, model.clone());
        let mut ancestry = Ancestry::new(&alignment, &binary, model.clone(), rng);
        let joint = binary.parent(0).unwrap();

        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        group.bench_function("plain", |b| {
            b.iter(|| log_likelihood(&alignment, &tree, &model))
        });
        group.bench_function("pruner, whole tree", |b| {
            b.iter(|| pruner.evaluate(&binary, &model))
        });
        group.bench_function("pruner, one node", |b| {
            b.iter(|| pruner.propose(&binary, joint))
        });
        group.bench_function("ancestry, whole tree", |b| {
            b.iter(|| ancestry.evaluate(&binary, &model))
        });
        group.bench_function("ancestry, one node", |b| {
            b.iter(|| ancestry.attachment(&binary, 0))
        });
    }
}

criterion_group!(benches, likelihoods);
criterion_main!(benches);
