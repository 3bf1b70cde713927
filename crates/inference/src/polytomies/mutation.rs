//! What the presence or absence of mutations says about branch lengths.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::tree::BinaryTree;

/// The standard deviation of the prior on the log of the mutation rate.
pub(super) const PRIOR_SD: f64 = 2.0;

/// What the input tells of the mutations on one branch of a resolved tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// Nothing: a tip's branch shows whether or not it has any.
    Unknown,
    /// It has some, or it would be hidden.
    Mutated,
    /// It has none: it is hidden, or leads to a tip and was given length zero.
    Silent,
}

/// The probability of the evidence on some branches, as `mutated × exp(-silent)`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Weight {
    /// The probability that each mutated branch has a mutation.
    pub mutated: f64,
    /// The mutations expected on the silent branches.
    pub silent: f64,
}

impl Weight {
    /// Weighs the branches above a few nodes. Many would underflow.
    #[inline]
    pub fn of(nodes: &[usize], tree: &BinaryTree, evidence: &[Evidence], rate: f64) -> Self {
        let (mut mutated, mut silent) = (1.0, 0.0);
        for &node in nodes {
            let expected = rate * tree.branch_length(node);
            match evidence[node] {
                Evidence::Unknown => {}
                Evidence::Mutated => mutated *= -(-expected).exp_m1(),
                Evidence::Silent => silent += expected,
            }
        }
        Self { mutated, silent }
    }
}

/// The sampler of a mutation rate that is not given. Its prior is log-normal.
#[derive(Debug, Clone)]
pub(super) struct RateSampler {
    prior_median: f64,
    step: f64,
    /// The nodes whose branches say anything, with like kinds together.
    informative: Vec<usize>,
}

impl RateSampler {
    pub fn new(evidence: &[Evidence], prior_median: f64) -> Self {
        let [mutated, silent] = [Evidence::Mutated, Evidence::Silent].map(|kind| -> Vec<usize> {
            let nodes = 0..evidence.len();
            nodes.filter(|&node| evidence[node] == kind).collect()
        });
        // As for a proportion, the precision of the log rate is set by the rarer outcome.
        let (some, none) = (mutated.len() as f64, silent.len() as f64);
        let precision = 1.5 * some * none / (some + none) + PRIOR_SD.powi(-2);
        Self {
            prior_median,
            step: 2.4 / precision.sqrt(),
            informative: [mutated, silent].concat(),
        }
    }

    /// One Metropolis step on the log of the rate.
    pub fn update(
        &self,
        rate: f64,
        tree: &BinaryTree,
        evidence: &[Evidence],
        rng: &mut impl Rng,
    ) -> f64 {
        let log_posterior = |rate: f64| {
            let weigh = |nodes| Weight::of(nodes, tree, evidence, rate);
            let weights = self.informative.chunks(16).map(weigh);
            let likelihood: f64 = weights.map(|one| one.mutated.ln() - one.silent).sum();
            likelihood - 0.5 * ((rate / self.prior_median).ln() / PRIOR_SD).powi(2)
        };
        let proposed = rate * (self.step * rng.sample::<f64, _>(StandardNormal)).exp();
        if rng.random::<f64>().ln() < log_posterior(proposed) - log_posterior(rate) {
            proposed
        } else {
            rate
        }
    }
}
