//! The input to every check.

use skyshoe_genealogy::{Events, Grid};

use crate::Error;

/// Posterior draws of log Ne on a grid, each paired with its genealogy.
#[derive(Debug, Clone, Copy)]
pub struct Posterior<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) draws: &'a [(Vec<f64>, &'a Events)],
}

impl<'a> Posterior<'a> {
    /// Takes the draws. With a fixed tree they all refer to the same events; where the tree was
    /// sampled, each refers to the tree that was drawn with it.
    ///
    /// # Errors
    /// If there are fewer than two draws, or one lacks a finite value for each cell.
    pub fn new(grid: &'a Grid, draws: &'a [(Vec<f64>, &'a Events)]) -> Result<Self, Error> {
        if draws.len() < 2 {
            return Err(Error::TooFewDraws(draws.len()));
        }
        let cells = grid.cells();
        for (draw, (log_ne, _)) in (1..).zip(draws) {
            if log_ne.len() != cells || !log_ne.iter().all(|value| value.is_finite()) {
                return Err(Error::Draw { draw, cells });
            }
        }
        Ok(Self { grid, draws })
    }

    /// The runs of neighbouring draws that share a genealogy, so that it is read only once.
    pub(crate) fn by_genealogy(&self) -> impl Iterator<Item = &'a [(Vec<f64>, &'a Events)]> {
        self.draws
            .chunk_by(|(_, a), (_, b)| std::ptr::eq(*a, *b) || a == b)
    }
}
