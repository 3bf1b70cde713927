//! Posterior predictive checks.

use rayon::prelude::*;
use skyshoe_genealogy::Piecewise;
use skyshoe_stats::Seed;

use crate::{Case, Discrepancy, Error, Posterior, Window};

/// One discrepancy's values on the observed and the replicated genealogy, for each draw.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    name: String,
    window: Window,
    observed: Vec<f64>,
    replicated: Vec<f64>,
}

impl Posterior<'_> {
    /// Simulates one genealogy for each draw, with the observed sampling times, and measures both.
    ///
    /// Runs on the current rayon pool. Each draw has its own random stream, so the result depends
    /// neither on the threads nor on which other discrepancies are asked for.
    ///
    /// # Errors
    /// If a discrepancy returns NaN.
    pub fn check(
        &self,
        discrepancies: &[&dyn Discrepancy],
        seed: Seed,
    ) -> Result<Vec<Check>, Error> {
        let values: Vec<Vec<(f64, f64)>> = (self.draws.par_iter().enumerate())
            .map(|(draw, &(log_ne, loci))| {
                let rng = &mut seed.index(draw as u64).rng();
                let mut means = vec![(0.0, 0.0); discrepancies.len()];
                for (events, ploidy) in loci.iter().zip(self.ploidy) {
                    let shift = ploidy.ln();
                    let log_ne: Vec<f64> = log_ne.iter().map(|log| log + shift).collect();
                    let replicate = events.replicate(&Piecewise::new(self.grid, &log_ne)?, rng);
                    let cases = [events, &replicate].map(|one| Case::new(one, self.grid, &log_ne));
                    for (mean, discrepancy) in means.iter_mut().zip(discrepancies) {
                        mean.0 += discrepancy.measure(&cases[0]) / loci.len() as f64;
                        mean.1 += discrepancy.measure(&cases[1]) / loci.len() as f64;
                    }
                }
                Ok(means)
            })
            .collect::<Result<_, Error>>()?;
        let pairs = |column: usize| values.iter().map(move |row| row[column]);
        (discrepancies.iter().enumerate())
            .map(|(column, discrepancy)| {
                Check::new(discrepancy.name(), discrepancy.window(), pairs(column))
            })
            .collect()
    }
}

impl Check {
    /// Collects the observed and the replicated value for each draw, from data of any kind.
    ///
    /// # Errors
    /// If there are fewer than two pairs, or a value is NaN.
    pub fn new(
        name: &str,
        window: Window,
        pairs: impl IntoIterator<Item = (f64, f64)>,
    ) -> Result<Self, Error> {
        let (observed, replicated) = pairs.into_iter().unzip();
        let check = Self {
            name: name.into(),
            window,
            observed,
            replicated,
        };
        if check.observed.len() < 2 {
            return Err(Error::TooFewDraws(check.observed.len()));
        }
        let undefined = check.pairs().position(|(a, b)| a.is_nan() || b.is_nan());
        match undefined {
            Some(index) => Err(Error::NotANumber {
                name: check.name,
                draw: index + 1,
            }),
            None => Ok(check),
        }
    }

    /// The discrepancy's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The period that the discrepancy looks at, or `None` if that is all of time.
    pub fn window(&self) -> Option<Window> {
        Some(self.window).filter(|&window| window != Window::ALL)
    }

    /// The value on the observed data, for each draw.
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// The value on the replicated data, for each draw.
    pub fn replicated(&self) -> &[f64] {
        &self.replicated
    }

    /// The share of draws in which the replicated value is at least the observed one.
    ///
    /// Near 0.5 is adequate. Near either 0 or 1, the model does not reproduce the data.
    pub fn p_value(&self) -> f64 {
        self.share(|(observed, replicated)| replicated >= observed)
    }

    /// The p-value with ties counted as half, which is fairer to a discrete discrepancy.
    pub fn mid_p(&self) -> f64 {
        self.p_value() - self.share(|(observed, replicated)| replicated == observed) / 2.0
    }

    fn share(&self, counts: impl Fn(&(f64, f64)) -> bool) -> f64 {
        self.pairs().filter(counts).count() as f64 / self.observed.len() as f64
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        std::iter::zip(&self.observed, &self.replicated).map(|(&a, &b)| (a, b))
    }
}
