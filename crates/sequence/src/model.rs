use crate::error::require_positive;
use crate::{Result, SiteRates, Substitution};

/// How a site evolves along a dated tree: a substitution process, its rates, and a strict clock.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteModel {
    substitution: Substitution,
    rates: SiteRates,
    clock_rate: f64,
}

impl SiteModel {
    /// Joins the parts. The clock rate is in substitutions per site per unit of the tree's time.
    pub fn new(substitution: Substitution, rates: SiteRates, clock_rate: f64) -> Result<Self> {
        require_positive("the clock rate", clock_rate)?;
        Ok(Self {
            substitution,
            rates,
            clock_rate,
        })
    }

    /// The substitution process.
    pub fn substitution(&self) -> &Substitution {
        &self.substitution
    }

    /// The variation in rate among sites.
    pub fn rates(&self) -> &SiteRates {
        &self.rates
    }

    /// Substitutions per site per unit of time.
    pub fn clock_rate(&self) -> f64 {
        self.clock_rate
    }

    /// The expected substitutions per site in each rate category, over a span of time.
    pub(crate) fn distances(&self, time: f64) -> impl Iterator<Item = f64> {
        self.rates
            .rates()
            .iter()
            .map(move |rate| rate * self.clock_rate * time)
    }
}
