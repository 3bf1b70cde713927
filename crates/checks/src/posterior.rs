//! The input to every check.

use skyshoe_genealogy::{Events, Grid};

use crate::Error;

/// Log Ne in each cell, and the genealogy of each locus.
pub(crate) type Draw<'a> = (&'a [f64], &'a [Events]);

/// Posterior draws of log Ne on a grid, each paired with its genealogy.
#[derive(Debug, Clone)]
pub struct Posterior<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) draws: Vec<Draw<'a>>,
    /// Each locus's size as a multiple of Ne.
    pub(crate) ploidy: &'a [f64],
}

impl<'a> Posterior<'a> {
    /// Takes the draws. With a fixed tree they all refer to the same events; where the tree was
    /// sampled, each refers to the tree that was drawn with it.
    ///
    /// # Errors
    /// If there are fewer than two draws, or one lacks a finite value for each cell.
    pub fn new(grid: &'a Grid, draws: &'a [(Vec<f64>, &'a Events)]) -> Result<Self, Error> {
        let alone = |(log_ne, events): &'a (Vec<f64>, &'a Events)| {
            (&log_ne[..], std::slice::from_ref(*events))
        };
        Self::checked(grid, draws.iter().map(alone).collect(), &[1.0])
    }

    /// As [`new`](Self::new), for unlinked loci whose sizes are these multiples of Ne.
    ///
    /// A check is then of the mean over loci, the scan of their total counts, and the criteria
    /// have a term for every coalescence of every locus.
    ///
    /// # Errors
    /// Also if a draw lacks a genealogy for each factor, or a factor is not positive.
    pub fn of_loci(
        grid: &'a Grid,
        draws: &'a [(Vec<f64>, &'a [Events])],
        ploidy: &'a [f64],
    ) -> Result<Self, Error> {
        let is_possible = |factor: &f64| factor.is_finite() && *factor > 0.0;
        let fits = draws.iter().all(|(_, loci)| loci.len() == ploidy.len());
        if ploidy.is_empty() || !fits || !ploidy.iter().all(is_possible) {
            return Err(Error::Loci);
        }
        let draws = draws.iter().map(|(log_ne, loci)| (&log_ne[..], *loci));
        Self::checked(grid, draws.collect(), ploidy)
    }

    fn checked(grid: &'a Grid, draws: Vec<Draw<'a>>, ploidy: &'a [f64]) -> Result<Self, Error> {
        if draws.len() < 2 {
            return Err(Error::TooFewDraws(draws.len()));
        }
        let cells = grid.cells();
        for (draw, (log_ne, _)) in (1..).zip(&draws) {
            if log_ne.len() != cells || !log_ne.iter().all(|value| value.is_finite()) {
                return Err(Error::Draw { draw, cells });
            }
        }
        Ok(Self {
            grid,
            draws,
            ploidy,
        })
    }

    /// The runs of neighbouring draws that share their genealogies, so that those are read only once.
    pub(crate) fn by_genealogy(&self) -> impl Iterator<Item = &[Draw<'a>]> {
        self.draws
            .chunk_by(|(_, a), (_, b)| std::ptr::eq(*a, *b) || a == b)
    }

    /// The age of the oldest root in any draw.
    pub fn oldest_root(&self) -> f64 {
        let genealogies = self.by_genealogy().flat_map(|run| run[0].1);
        genealogies.map(Events::root_height).fold(0.0, f64::max)
    }
}
