//! How long chains run.

use crate::Error;

/// What the user asks of a run. Anything left as `None` is chosen automatically.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Schedule {
    /// The number of chains.
    pub chains: usize,
    /// Sweeps that tune the sampler and are discarded.
    pub warmup: Option<usize>,
    /// Sweeps per kept draw.
    pub thin: Option<usize>,
    /// Draws kept per chain. With `None`, the run goes on until it converges or reaches its cap.
    pub draws: Option<usize>,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            chains: 4,
            warmup: None,
            thin: None,
            draws: None,
        }
    }
}

impl Schedule {
    /// Checks that every number is within its limits.
    pub fn check(&self) -> Result<(), Error> {
        let limits = [
            ("chains", Some(self.chains), 1, 256),
            ("warmup", self.warmup, 0, 1_000_000_000),
            ("thin", self.thin, 1, 10_000_000),
            ("draws", self.draws, 1, 10_000_000),
        ];
        for (name, value, lowest, highest) in limits {
            if let Some(value) = value.filter(|value| !(lowest..=highest).contains(value)) {
                return Err(Error::Schedule {
                    name,
                    value,
                    lowest,
                    highest,
                });
            }
        }
        Ok(())
    }

    /// The sweeps of warm-up.
    pub fn warmup(&self, effort: Effort) -> usize {
        self.warmup.unwrap_or(effort.warmup)
    }
}

/// A sampler's own advice on how long to run, in sweeps per chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Effort {
    /// Sweeps of warm-up.
    pub warmup: usize,
    /// Sweeps per kept draw to begin with.
    pub thin: usize,
    /// A run that has not converged after this many sweeps stops.
    pub cap: usize,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            warmup: 1000,
            thin: 1,
            cap: 128_000,
        }
    }
}
