//! WAIC and PSIS-LOO, with one term for the wait before each coalescence.

use ndarray::Array2;
use rayon::prelude::*;
use skyshoe_genealogy::{CellCounts, Events, Interval};
use skyshoe_stats::{Criterion, LooTerm, Term, pareto_k_limit};

use crate::pieces::{for_each_piece, log_pairs, pair_rate};
use crate::{Error, Posterior};

/// Leave-one-out cross-validation by Pareto smoothed importance sampling.
#[derive(Debug, Clone, PartialEq)]
pub struct Loo {
    /// The estimate.
    pub criterion: Criterion,
    /// The diagnostic for each coalescence, youngest first.
    pub pareto_k: Vec<f64>,
    /// The largest Pareto k at which a term is reliable, given the number of draws.
    pub pareto_k_limit: f64,
}

impl Loo {
    /// How many terms have a Pareto k above the limit.
    pub fn unreliable(&self) -> usize {
        let high = |&&k: &&f64| k > self.pareto_k_limit;
        self.pareto_k.iter().filter(high).count()
    }
}

impl Posterior<'_> {
    /// The widely applicable information criterion. Fails as [`Self::pointwise`] does.
    pub fn waic(&self) -> Result<Criterion, Error> {
        Ok(Criterion::from_iter(self.pointwise(Term::waic)?))
    }

    /// Leave-one-out cross-validation. Fails as [`Self::pointwise`] does.
    pub fn loo(&self) -> Result<Loo, Error> {
        let terms = self.pointwise(LooTerm::new)?;
        Ok(Loo {
            criterion: terms.iter().map(|loo| loo.term).collect(),
            pareto_k: terms.iter().map(|loo| loo.pareto_k).collect(),
            pareto_k_limit: pareto_k_limit(self.draws.len()),
        })
    }

    /// For each coalescence, `summarise` of the log density of its wait under every draw.
    ///
    /// Runs on the current rayon pool. Memory is of the order of tips plus cells times draws.
    ///
    /// # Errors
    /// If the draws have different genealogies, or the genealogy has no exposure.
    pub fn pointwise<T: Send>(
        &self,
        summarise: impl Fn(&[f64]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        if self.by_genealogy().nth(1).is_some() {
            return Err(Error::SampledTimes);
        }
        let shape = (self.grid.cells(), self.draws.len());
        let log_ne = Array2::from_shape_fn(shape, |(cell, draw)| self.draws[draw].0[cell]);
        let pair_rates = log_ne.mapv(pair_rate);
        let mut terms = Vec::new();
        for (events, &ploidy) in self.draws[0].1.iter().zip(self.ploidy) {
            terms.extend(self.locus_terms(events, ploidy, [&log_ne, &pair_rates], &summarise)?);
        }
        Ok(terms)
    }

    fn locus_terms<T: Send>(
        &self,
        events: &Events,
        ploidy: f64,
        [log_ne, pair_rates]: [&Array2<f64>; 2],
        summarise: &(impl Fn(&[f64]) -> T + Sync),
    ) -> Result<Vec<T>, Error> {
        let mut pieces: Vec<(usize, Interval)> = Vec::new();
        for_each_piece(events, self.grid, f64::INFINITY, |cell, piece| {
            pieces.push((cell, piece));
        });
        let waits = pieces.split_inclusive(|(_, piece)| piece.ends_in_coalescence);

        // As in the fit, a coalescence in a cell with no exposure counts in a neighbour.
        let mut counts = CellCounts::new(events, self.grid);
        counts.move_unexposed()?;
        let cells = (counts.coalescences.iter().enumerate())
            .flat_map(|(cell, &count)| std::iter::repeat_n(cell, count as usize));

        let waits: Vec<_> = waits.zip(cells).collect();
        let term = |&(wait, cell): &(&[(usize, Interval)], usize)| {
            let mut densities =
                log_pairs(&wait[wait.len() - 1].1) - ploidy.ln() - &log_ne.row(cell);
            for (cell, piece) in wait {
                densities.scaled_add(-piece.exposure() / ploidy, &pair_rates.row(*cell));
            }
            summarise(&densities.into_raw_vec_and_offset().0)
        };
        Ok(waits.par_iter().map(term).collect())
    }
}
