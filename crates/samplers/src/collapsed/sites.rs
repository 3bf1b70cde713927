//! Gaussian stand-ins for each cell's likelihood.
//!
//! A *fitted* site matches the likelihood's slope and curvature at a point chosen in warm-up. It is
//! accurate where the data pin a cell down. Elsewhere the likelihood is skewed, or flat upwards, and
//! a *mixture* of Gaussians follows it better: one component is drawn for the cell in each transition.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::mixtures::{Component, MIXTURES};
use super::state_space::Site;
use super::tuning::Centre;
use crate::Likelihood;
use crate::simd::{LaneRandom, Lanes, LogProduct, exp, rough_exp, splat};

const MAX_COMPONENTS: usize = MIXTURES[0].len();

/// A cell that expects fewer events than this is in the flat tail, where only the mixture for none is accurate.
const FEW_EXPECTED: f64 = 0.1;

/// The sites that a transition uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Fitted sites in every cell.
    Fitted,
    /// Mixtures in the loosely determined cells, and fitted sites in the rest.
    Mixed,
}

/// A cell whose likelihood is a mixture in θ - log exposure, times exp(-surplus θ).
#[derive(Clone, Copy)]
struct MixedCell {
    cell: usize,
    log_exposure: f64,
    components: &'static [Component],
    surplus: f64,
}

pub(super) struct Sites<S: Simd> {
    simd: S,
    fitted: Vec<Site<S>>,
    mixed: Vec<Site<S>>,
    mixed_cells: Vec<MixedCell>,
}

impl<S: Simd> Sites<S> {
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            fitted: Vec::new(),
            mixed: Vec::new(),
            mixed_cells: Vec::new(),
        }
    }

    /// Builds the sites for these data about these centres.
    pub fn fit(&mut self, likelihood: &Likelihood, centres: &[Centre]) {
        self.fitted.clear();
        self.mixed_cells.clear();
        let cells = likelihood
            .events()
            .iter()
            .zip(likelihood.exposure())
            .zip(centres);
        for (cell, ((&events, &exposure), centre)) in cells.enumerate() {
            let expected = exposure * centre.rate;
            self.fitted.push(Site::new(
                self.simd,
                expected,
                expected - events + expected * centre.log_ne,
            ));
            let table = if expected < FEW_EXPECTED {
                0
            } else {
                events as usize
            };
            if centre.loose && exposure > 0.0 && table < MIXTURES.len() {
                let (log_exposure, surplus) = (exposure.ln(), events - table as f64);
                self.mixed_cells.push(MixedCell {
                    cell,
                    log_exposure,
                    components: MIXTURES[table],
                    surplus,
                });
            }
        }
        self.mixed.clone_from(&self.fitted);
    }

    pub fn has_mixtures(&self) -> bool {
        !self.mixed_cells.is_empty()
    }

    pub fn of(&self, kind: Kind) -> &[Site<S>] {
        match kind {
            Kind::Fitted => &self.fitted,
            Kind::Mixed => &self.mixed,
        }
    }

    /// The log of the approximate likelihood, with whole mixtures where `kind` has them.
    ///
    /// Given `random`, it also draws each mixture's component from its share at `log_ne`.
    #[simd]
    pub fn log_density(
        &mut self,
        simd: S,
        kind: Kind,
        log_ne: &[Lanes<S>],
        mut random: Option<&mut LaneRandom<S>>,
    ) -> Lanes<S> {
        let mut total = splat(simd, 0.0);
        for (site, &log_ne) in self.fitted.iter().zip(log_ne) {
            total += site.log_density(log_ne);
        }
        if kind == Kind::Fitted {
            return total;
        }
        let mut sums = LogProduct::new(simd);
        let mut running = [total; MAX_COMPONENTS];
        for mixed in &self.mixed_cells {
            let (log_ne, running) = (log_ne[mixed.cell], &mut running[..mixed.components.len()]);
            let peak = mixed.running_totals(log_ne, running);
            let sum = running[running.len() - 1];
            sums.multiply(sum);
            total += peak - log_ne * mixed.surplus - self.fitted[mixed.cell].log_density(log_ne);
            if let Some(random) = random.as_deref_mut() {
                self.mixed[mixed.cell] = mixed.choose(running, sum * random.uniform());
            }
        }
        total + sums.ln()
    }
}

impl MixedCell {
    /// Writes the running totals of the components' values over the largest, and returns its log.
    #[inline(always)]
    fn running_totals<S: Simd>(&self, log_ne: Lanes<S>, running: &mut [Lanes<S>]) -> Lanes<S> {
        let x = log_ne - self.log_exposure;
        let mut peak = splat(x.simd, f64::MIN);
        for (value, component) in running.iter_mut().zip(self.components) {
            let distance = x - component.mean;
            *value =
                (distance * distance).mul_add(-0.5 * component.precision, component.log_height);
            peak = peak.max(*value);
        }
        let mut sum = splat(x.simd, 0.0);
        for value in running {
            sum += rough_exp(*value - peak);
            *value = sum;
        }
        peak
    }

    /// The site of the first component whose running total reaches `point`.
    #[inline(always)]
    fn choose<S: Simd>(&self, running: &[Lanes<S>], point: Lanes<S>) -> Site<S> {
        let simd = point.simd;
        let (mut precision, mut mean) = (
            splat(simd, self.components[0].precision),
            splat(simd, self.components[0].mean),
        );
        for (before, component) in running.iter().zip(&self.components[1..]) {
            let passed = before.simd_lt(point);
            precision = passed.select(splat(simd, component.precision), precision);
            mean = passed.select(splat(simd, component.mean), mean);
        }
        Site {
            precision,
            shift: precision.mul_sub(mean + self.log_exposure, self.surplus),
        }
    }
}

/// The exact log-likelihood of each lane's trajectory.
#[simd]
pub(super) fn exact_log_density<S: Simd>(
    simd: S,
    likelihood: &Likelihood,
    log_ne: &[Lanes<S>],
) -> Lanes<S> {
    let mut total = splat(simd, 0.0);
    for ((&events, &exposure), &log_ne) in likelihood
        .events()
        .iter()
        .zip(likelihood.exposure())
        .zip(log_ne)
    {
        total -= log_ne.mul_add(events, exp(-log_ne) * exposure);
    }
    total
}
