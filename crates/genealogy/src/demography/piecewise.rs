use super::{Demography, Epoch};
use crate::{Error, Grid, Result};

/// Heavy-tailed priors draw log sizes whose exponentials overflow. Within this bound, sizes, their
/// reciprocals and the times simulated under them are all finite.
const LOG_SIZE_LIMIT: f64 = 650.0;

/// One size in each cell of a grid, as in a posterior draw. The last continues for ever.
#[derive(Debug, Clone, PartialEq)]
pub struct Piecewise {
    epochs: Vec<Epoch>,
}

impl Piecewise {
    /// Takes log Ne for each cell. Values beyond ±650 count as that limit.
    pub fn new(grid: &Grid, log_ne: &[f64]) -> Result<Self> {
        if log_ne.len() != grid.cells() {
            return Err(Error::Demography(format!(
                "{} sizes were given for {} cells",
                log_ne.len(),
                grid.cells()
            )));
        }
        if let Some(cell) = log_ne.iter().position(|value| value.is_nan()) {
            return Err(Error::Size {
                time: grid.start(cell),
                size: f64::NAN,
            });
        }
        let epochs = log_ne.iter().enumerate().map(|(cell, value)| Epoch {
            end: grid.reach(cell),
            size: value.clamp(-LOG_SIZE_LIMIT, LOG_SIZE_LIMIT).exp(),
        });
        Ok(Self {
            epochs: epochs.collect(),
        })
    }

    /// The epochs that end after `time`.
    #[inline]
    fn after(&self, time: f64) -> &[Epoch] {
        &self.epochs[self.epochs.partition_point(|epoch| epoch.end <= time)..]
    }
}

// Both integrals walk from `from` instead of subtracting cumulative sums, in which one tiny size
// would swamp every older cell.
impl Demography for Piecewise {
    fn size(&self, time: f64) -> f64 {
        self.epochs[self.epochs.partition_point(|epoch| epoch.end < time)].size
    }

    fn intensity(&self, mut from: f64, to: f64) -> f64 {
        let mut total = 0.0;
        for epoch in self.after(from) {
            total += (epoch.end.min(to) - from) / epoch.size;
            if to <= epoch.end {
                break;
            }
            from = epoch.end;
        }
        total
    }

    fn advance(&self, mut from: f64, mut amount: f64) -> f64 {
        for epoch in self.after(from) {
            let available = (epoch.end - from) / epoch.size;
            if amount <= available {
                return from + amount * epoch.size;
            }
            amount -= available;
            from = epoch.end;
        }
        f64::INFINITY
    }

    #[inline]
    fn epoch(&self, from: f64) -> Option<Epoch> {
        self.after(from).first().copied()
    }
}
