//! The prior on the whole trajectory.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{Error, Family, GlobalScale, Level, Order, error::within};

/// The shape and the rate of the Skygrid's prior on the precision.
const SKYGRID_GAMMA: f64 = 0.001;

/// How log Ne gets from one cell to the next.
///
/// The change is `carry` times the previous change, plus a normal increment whose standard
/// deviation is `weight` times the global scale times the step's local scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// Zero at order 1; at order 2, the ratio of this step's length to the previous one's.
    pub carry: f64,
    /// The increment's standard deviation when both scales are 1.
    pub weight: f64,
}

/// One trajectory, with the scale that it was drawn under.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// Log Ne in each cell, youngest first.
    pub log_ne: Vec<f64>,
    /// The global scale γ.
    pub global_scale: f64,
}

/// A Markov random field prior on log Ne over the cells of a grid.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldPrior {
    family: Family,
    order: Order,
    level: Level,
    global_scale: GlobalScale,
    steps: Vec<Step>,
}

impl FieldPrior {
    /// The prior over cells with these midpoints. The Skygrid uses neither `zeta` nor the spread of `level`.
    ///
    /// On an uneven grid the increments scale as those of a Wiener process (order 1) or of an
    /// integrated one (order 2), with the mean distance between midpoints as the unit of time.
    pub fn new(
        family: Family,
        order: Order,
        midpoints: &[f64],
        level: Level,
        zeta: f64,
    ) -> Result<Self, Error> {
        let (level, global_scale) = match (family, order) {
            (Family::Skygrid, Order::Second) => return Err(Error::SkygridOrder),
            (Family::Skygrid, Order::First) => (
                level.flattened(),
                GlobalScale::GammaPrecision {
                    shape: SKYGRID_GAMMA,
                    rate: SKYGRID_GAMMA,
                },
            ),
            _ => (
                level,
                GlobalScale::HalfCauchy {
                    zeta: within("zeta", zeta, 1e-15, 1e3)?,
                },
            ),
        };
        Ok(Self {
            family,
            order,
            level,
            global_scale,
            steps: steps(order, midpoints)?,
        })
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.steps.len() + 1
    }

    /// The order of the differences that are shrunk.
    pub fn order(&self) -> Order {
        self.order
    }

    /// Whether each step has a standard half-Cauchy local scale. Otherwise they are all 1.
    pub fn has_local_scales(&self) -> bool {
        self.family == Family::Hsmrf
    }

    /// The prior on log Ne in the youngest cell.
    pub fn level(&self) -> Level {
        self.level
    }

    /// The prior on the global scale.
    pub fn global_scale(&self) -> GlobalScale {
        self.global_scale
    }

    /// The steps between cells, youngest first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Fills `log_ne` with the trajectory that starts at `level` and takes these increments.
    pub fn integrate(
        &self,
        level: f64,
        increments: impl IntoIterator<Item = f64>,
        log_ne: &mut [f64],
    ) {
        let (mut current, mut change) = (level, 0.0);
        log_ne[0] = level;
        for ((step, increment), cell) in self.steps.iter().zip(increments).zip(&mut log_ne[1..]) {
            change = step.carry * change + increment;
            current += change;
            *cell = current;
        }
    }

    /// Draws a trajectory. Horseshoe draws can be too large to exponentiate.
    pub fn sample(&self, rng: &mut impl Rng) -> Result<Field, Error> {
        let GlobalScale::HalfCauchy { zeta } = self.global_scale else {
            return Err(Error::Improper);
        };
        let global_scale = zeta * half_cauchy(rng);
        let level = self.level.mean()
            + rng.sample::<f64, _>(StandardNormal) / self.level.precision().sqrt();
        let increments = self.steps.iter().map(|step| {
            let local_scale = if self.has_local_scales() {
                half_cauchy(rng)
            } else {
                1.0
            };
            step.weight * global_scale * local_scale * rng.sample::<f64, _>(StandardNormal)
        });
        let mut log_ne = vec![0.0; self.cells()];
        self.integrate(level, increments, &mut log_ne);
        Ok(Field {
            log_ne,
            global_scale,
        })
    }
}

fn half_cauchy(rng: &mut impl Rng) -> f64 {
    (std::f64::consts::FRAC_PI_2 * rng.random::<f64>()).tan()
}

fn steps(order: Order, midpoints: &[f64]) -> Result<Vec<Step>, Error> {
    let increasing = midpoints.is_sorted_by(|young, old| young < old);
    if midpoints.is_empty() || !increasing || !midpoints.iter().all(|time| time.is_finite()) {
        return Err(Error::Midpoints);
    }
    let count = midpoints.len() - 1;
    let unit = (midpoints[count] - midpoints[0]) / count as f64;
    let mut previous = 0.0;
    let steps = midpoints.array_windows().map(|[from, to]| {
        let length = (to - from) / unit;
        let before = std::mem::replace(&mut previous, length);
        match order {
            Order::First => Step {
                carry: 0.0,
                weight: length.sqrt(),
            },
            // The slope is a Wiener process that starts flat, read halfway along each step.
            Order::Second => Step {
                carry: if before > 0.0 { length / before } else { 0.0 },
                weight: length * (0.5 * (before + length)).sqrt(),
            },
        }
    });
    Ok(steps.collect())
}
