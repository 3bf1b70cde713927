//! Adaptive preferential sampling: two fields that take turns.

use fearless_simd::prelude::*;
use skyshoe_priors::FieldPrior;
use skyshoe_stats::Seed;

use super::chains::LaneChains;
use super::link::Link;
use super::state_space::Message;
use crate::{Chains, Covariate, Error, Likelihood, Sampling, Snapshot, Start};

/// Log Ne, and the log Ne per sample. The samples' counts depend on the difference between them.
pub(super) struct Adaptive<S: Simd, M: Message<S>> {
    size: LaneChains<S, M>,
    size_per_sample: LaneChains<S, M>,
}

impl<S: Simd, M: Message<S>> Adaptive<S, M> {
    pub fn new(
        simd: S,
        start: Start<'_>,
        link: Link,
        sampling: &Sampling,
        prior: &FieldPrior,
    ) -> Self {
        // What raises the intensity of sampling lowers the size per sample.
        let negated = |covariate: &Covariate| Covariate {
            values: covariate.values.iter().map(|value| -value).collect(),
            ..covariate.clone()
        };
        let second_link = Link {
            covariates: sampling.covariates.iter().map(negated).collect(),
            ..Link::default()
        };
        let seeds: Vec<Seed> = start
            .seeds
            .iter()
            .map(|seed| seed.child("sampling"))
            .collect();
        let second = Start {
            prior,
            likelihood: &sampling.counts,
            seeds: &seeds,
            ..start
        };
        Self {
            size: LaneChains::new(simd, start, link, Some(&sampling.counts)),
            size_per_sample: LaneChains::new(simd, second, second_link, None),
        }
    }
}

impl<S: Simd, M: Message<S>> Chains for Adaptive<S, M> {
    fn sweep(&mut self) -> Result<(), Error> {
        let (size, per_sample) = (&mut self.size, &mut self.size_per_sample);
        for (given, &log_ne) in per_sample.terms[0]
            .given
            .iter_mut()
            .zip(&size.state.predictors[0])
        {
            *given = -log_ne;
        }
        per_sample.refresh();
        per_sample.sweep()?;
        let others = per_sample.state.predictors[0]
            .iter()
            .zip(&size.state.predictors[0]);
        for (given, (&predictor, &log_ne)) in size.terms[1].given.iter_mut().zip(others) {
            *given = predictor + log_ne;
        }
        size.refresh();
        size.sweep()
    }

    fn read(&self, chain: usize, log_ne: &mut [f64]) -> f64 {
        self.size.read(chain, log_ne)
    }

    fn read_extensions(&self, chain: usize) -> Vec<f64> {
        let (size, per_sample) = (&self.size.state, &self.size_per_sample.state);
        let values = size.hyper[1..]
            .iter()
            .chain([&per_sample.scales.global])
            .chain(&per_sample.hyper[1..])
            .chain(&size.log_likelihoods[1..]);
        let log_rates = size.predictors[1].iter().map(|predictor| -predictor[chain]);
        values.map(|lanes| lanes[chain]).chain(log_rates).collect()
    }

    fn set_likelihood(&mut self, likelihood: &Likelihood) -> Result<(), Error> {
        self.size.set_likelihood(likelihood)
    }

    fn save(&self) -> Option<Snapshot> {
        Snapshot::new(&[self.size.save()?, self.size_per_sample.save()?])
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let [size, per_sample] = snapshot.open::<[Snapshot; 2]>()?;
        self.size.restore(&size)?;
        self.size_per_sample.restore(&per_sample)
    }
}
