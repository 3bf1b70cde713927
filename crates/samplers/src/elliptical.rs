//! The sampler of Faulkner et al. (2020).

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::{Exp1, Gamma, StandardNormal};
use skyshoe_priors::{FieldPrior, GlobalScale};
use skyshoe_stats::Random;

use crate::{Chains, Effort, Error, FieldSampler, Likelihood, Start};

/// The slice always holds the current point, so a bracket this narrow has lost it to rounding.
const NARROWEST_BRACKET: f64 = 1e-12;

/// Elliptical slice sampling of the increments, within Gibbs updates of the scales.
///
/// It needs no tuning, but mixes slowly wherever the data are much more precise than the prior.
#[derive(Debug, Clone, Copy, Default)]
pub struct Elliptical;

impl FieldSampler for Elliptical {
    fn name(&self) -> &str {
        "elliptical"
    }

    fn effort(&self, _prior: &FieldPrior) -> Effort {
        Effort {
            warmup: 20_000,
            thin: 32,
            cap: 2_048_000,
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        let mut rng = start.seeds[0].rng();
        let (cells, steps) = (start.prior.cells(), start.prior.steps().len());
        let total_events: f64 = start.likelihood.events().iter().sum();
        let mut chain = Chain {
            prior: start.prior.clone(),
            likelihood: start.likelihood.clone(),
            log_ne: vec![start.dispersed_level(&mut rng); cells],
            increments: vec![0.0; steps],
            global_variance: (2.0 * start.dispersed_log_scale(&mut rng)).exp(),
            local_variances: vec![1.0; steps],
            anchor: start
                .likelihood
                .events()
                .iter()
                .map(|events| events / total_events)
                .collect(),
            direction: vec![0.0; steps],
            offsets: [vec![0.0; cells], vec![0.0; cells]],
            rng,
        };
        // The Gibbs updates would drive the scales of a flat trajectory to zero.
        chain.update_increments();
        Ok(Box::new(chain))
    }
}

struct Chain {
    prior: FieldPrior,
    likelihood: Likelihood,
    log_ne: Vec<f64>,
    increments: Vec<f64>,
    global_variance: f64,
    local_variances: Vec<f64>,
    /// Weights of the average log Ne that the slice holds fixed. The data determine it closely, so
    /// letting it swing with the increments would shrink every bracket.
    anchor: Vec<f64>,
    direction: Vec<f64>,
    /// The trajectories of the increments and of the direction, less their anchored averages.
    offsets: [Vec<f64>; 2],
    rng: Random,
}

impl Chain {
    fn log_level_prior(&self, level: f64) -> f64 {
        -0.5 * self.prior.level().precision() * (level - self.prior.level().mean()).powi(2)
    }

    /// Everything in the posterior that depends on the trajectory, except the increments' prior.
    fn log_target(&self) -> f64 {
        self.likelihood.log_density(&self.log_ne) + self.log_level_prior(self.log_ne[0])
    }

    fn update_increments(&mut self) {
        for ((value, step), local) in self
            .direction
            .iter_mut()
            .zip(self.prior.steps())
            .zip(&self.local_variances)
        {
            *value = step.weight
                * (self.global_variance * local).sqrt()
                * self.rng.sample::<f64, _>(StandardNormal);
        }
        let average = |values: &[f64]| {
            values
                .iter()
                .zip(&self.anchor)
                .map(|(value, weight)| value * weight)
                .sum::<f64>()
        };
        for (offsets, increments) in self
            .offsets
            .iter_mut()
            .zip([&self.increments, &self.direction])
        {
            self.prior
                .integrate(0.0, increments.iter().copied(), offsets);
            let centre = average(offsets);
            offsets.iter_mut().for_each(|offset| *offset -= centre);
        }
        let centre = average(&self.log_ne);

        let slice = self.log_target() - self.rng.sample::<f64, _>(Exp1);
        let mut angle = self.rng.random_range(0.0..TAU);
        let (mut lowest, mut highest) = (angle - TAU, angle);
        loop {
            let (sin, cos) = angle.sin_cos();
            for ((log_ne, current), direction) in self
                .log_ne
                .iter_mut()
                .zip(&self.offsets[0])
                .zip(&self.offsets[1])
            {
                *log_ne = centre + cos * current + sin * direction;
            }
            if self.log_target() > slice || highest - lowest < NARROWEST_BRACKET {
                for (increment, direction) in self.increments.iter_mut().zip(&self.direction) {
                    *increment = cos * *increment + sin * direction;
                }
                return;
            }
            *(if angle < 0.0 {
                &mut lowest
            } else {
                &mut highest
            }) = angle;
            angle = self.rng.random_range(lowest..highest);
        }
    }

    /// Shifts the whole trajectory. The likelihood makes exp(-shift) a gamma variate, and the
    /// level's prior decides on acceptance.
    fn update_level(&mut self) -> Result<(), Error> {
        let events = self.likelihood.events();
        let linear: f64 = events
            .iter()
            .zip(&self.log_ne)
            .map(|(events, log_ne)| events * log_ne)
            .sum();
        let expected = -self.likelihood.log_density(&self.log_ne) - linear;
        let shift = (expected / self.gamma(events.iter().sum())?).ln();
        // A narrow prior would refuse every such shift, so half of them are drawn from the prior instead.
        let (level, before) = (self.prior.level(), self.log_ne[0]);
        let (shift, log_ratio) = if level.precision() > 0.0 && self.rng.random() {
            let shift = level.mean()
                + self.rng.sample::<f64, _>(StandardNormal) / level.precision().sqrt()
                - before;
            (
                shift,
                -shift * self.likelihood.events().iter().sum::<f64>()
                    - expected * (-shift).exp_m1(),
            )
        } else {
            (
                shift,
                self.log_level_prior(before + shift) - self.log_level_prior(before),
            )
        };
        if -self.rng.sample::<f64, _>(Exp1) < log_ratio {
            self.log_ne.iter_mut().for_each(|log_ne| *log_ne += shift);
        }
        Ok(())
    }

    /// Gibbs updates. A half-Cauchy variate's square is inverse gamma given an inverse gamma
    /// auxiliary (Makalic and Schmidt 2016), which is drawn afresh each time.
    fn update_scales(&mut self) -> Result<(), Error> {
        let mut half_squares = 0.0;
        for ((local, increment), step) in self
            .local_variances
            .iter_mut()
            .zip(&self.increments)
            .zip(self.prior.steps())
        {
            let half_square = 0.5 * (increment / step.weight).powi(2);
            if self.prior.has_local_scales() {
                let inverse_auxiliary = self.rng.sample::<f64, _>(Exp1) / (1.0 + local.recip());
                *local = (inverse_auxiliary + half_square / self.global_variance)
                    / self.rng.sample::<f64, _>(Exp1);
            }
            half_squares += half_square / *local;
        }
        let (shape, rate) = match self.prior.global_scale() {
            GlobalScale::HalfCauchy { zeta } => (
                0.5,
                self.rng.sample::<f64, _>(Exp1) / (zeta.powi(-2) + self.global_variance.recip()),
            ),
            GlobalScale::GammaPrecision { shape, rate } => (shape, rate),
        };
        self.global_variance =
            (rate + half_squares) / self.gamma(shape + 0.5 * self.increments.len() as f64)?;
        Ok(())
    }

    fn gamma(&mut self, shape: f64) -> Result<f64, Error> {
        let gamma = Gamma::new(shape, 1.0).map_err(|error| Error::Failed(error.to_string()))?;
        Ok(self.rng.sample(gamma))
    }
}

impl Chains for Chain {
    fn sweep(&mut self) -> Result<(), Error> {
        self.update_level()?;
        self.update_increments();
        self.update_scales()
    }

    fn read(&self, _chain: usize, log_ne: &mut [f64]) -> f64 {
        log_ne.copy_from_slice(&self.log_ne);
        self.global_variance.sqrt()
    }

    fn set_likelihood(&mut self, likelihood: &Likelihood) -> Result<(), Error> {
        Error::same_cells(self.prior.cells(), likelihood.cells())?;
        self.likelihood.clone_from(likelihood);
        Ok(())
    }
}
