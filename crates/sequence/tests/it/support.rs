use skyshoe_genealogy::Tree;
use skyshoe_sequence::{Alignment, Discretization, Phylogeny, SiteModel, SiteRates, Substitution};

pub const UNEVEN: [f64; 4] = [0.35, 0.15, 0.2, 0.3];
pub const EXCHANGE_RATES: [f64; 6] = [0.7, 4.0, 1.3, 0.2, 9.0, 1.0];

/// The fields of each row under the header.
pub fn rows(table: &str) -> Vec<Vec<&str>> {
    table
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect()
}

/// The tree and alignment written by `xtask/oracles/sequence_likelihood.R`.
pub fn fixture() -> (Tree, Alignment) {
    let nodes = rows(include_str!("../fixtures/nodes.tsv"));
    let tree = Tree::new(
        nodes.iter().map(|row| row[0].parse().ok()).collect(),
        nodes.iter().map(|row| row[1].parse().unwrap()).collect(),
        nodes.iter().map(|row| row[2].into()).collect(),
    );
    let tips = nodes.iter().filter(|row| !row[3].is_empty());
    (
        tree.unwrap(),
        Alignment::from_text(tips.map(|row| (row[2], row[3]))).unwrap(),
    )
}

/// GTR with gamma rates and invariant sites.
pub fn rich_model(clock_rate: f64) -> SiteModel {
    let rates = SiteRates::gamma(0.6, 3, Discretization::Median)
        .unwrap()
        .with_invariant(0.2);
    SiteModel::new(
        Substitution::gtr(EXCHANGE_RATES, UNEVEN).unwrap(),
        rates.unwrap(),
        clock_rate,
    )
    .unwrap()
}

/// A binary tree whose tips come first.
pub struct Binary<'a>(pub &'a Tree);

impl Phylogeny for Binary<'_> {
    fn root(&self) -> usize {
        self.0.root()
    }

    fn parent(&self, node: usize) -> Option<usize> {
        self.0.parent(node)
    }

    fn children(&self, node: usize) -> [usize; 2] {
        self.0.children(node).try_into().unwrap()
    }

    fn age(&self, node: usize) -> f64 {
        self.0.age(node)
    }
}
