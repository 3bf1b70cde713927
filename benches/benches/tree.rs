//! One Metropolis-Hastings move on a tree, under the coalescent alone.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rand::RngExt;
use skyshoe::genealogy::Grid;
use skyshoe::inference::tree::{BinaryTree, Coalescent, Event, Proposal};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::{Random, Seed};

const REACH: f64 = 0.1;

type Move = fn(&BinaryTree, &mut Random) -> Option<Proposal>;

fn slide(tree: &BinaryTree, rng: &mut Random) -> Option<Proposal> {
    let node = rng.random_range(tree.tip_count()..tree.node_count());
    tree.propose_slide(node, REACH, rng)
}

fn regraft(tree: &BinaryTree, rng: &mut Random) -> Option<Proposal> {
    let [subtree, target] = [(); 2].map(|()| rng.random_range(0..tree.node_count()));
    tree.propose_regraft(subtree, target, REACH, rng)
}

fn judge(proposal: Proposal, tree: &mut BinaryTree, density: &mut Coalescent, rng: &mut Random) {
    let undo = tree.apply(proposal.regraft);
    let (from, to) = (undo.age, proposal.regraft.age);
    let ratio = density.log_ratio(Event::Coalescence, from, to).exp() * proposal.hastings;
    if rng.random::<f64>() < ratio {
        density.shift(Event::Coalescence, from, to);
    } else {
        tree.apply(undo);
    }
}

fn by_tips(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tree");
    for tips in [500, 50_000] {
        let scenario = Scenario::named("constant").unwrap();
        let scenario = scenario.with_tips(tips).unwrap();
        let start = scenario.simulate_tree(Seed::new(1)).unwrap();
        let grid = Grid::equal(100, start.root_height()).unwrap();
        let mut tree = BinaryTree::from_tree(&start).unwrap();
        let mut density = Coalescent::new(&tree, &grid, &scenario.log_truth(&grid));
        let rng = &mut Seed::new(2).rng();

        for (name, propose) in [("slide", slide as Move), ("regraft", regraft)] {
            group.bench_function(BenchmarkId::new(name, tips), |b| {
                b.iter(|| propose(&tree, rng).map(|one| judge(one, &mut tree, &mut density, rng)))
            });
        }
        group.bench_function(BenchmarkId::new("count by cell", tips), |b| {
            b.iter(|| density.counts())
        });
    }
    group.finish();
}

criterion_group!(benches, by_tips);
criterion_main!(benches);
