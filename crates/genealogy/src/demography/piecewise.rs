use super::pieces::{Piece, Pieces, follow_pieces};
use super::{Constant, Demography, Epoch};
use crate::{Error, Grid, Result};

/// Heavy-tailed priors draw log sizes whose exponentials overflow. Within this bound, sizes, their
/// reciprocals and the times simulated under them are all finite.
const LOG_SIZE_LIMIT: f64 = 650.0;

/// One size in each cell of a grid, as in a posterior draw. The last continues for ever.
#[derive(Debug, Clone, PartialEq)]
pub struct Piecewise(Pieces<Constant>);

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
        let mut pieces = Vec::with_capacity(log_ne.len());
        for (cell, value) in log_ne.iter().enumerate() {
            let size = value.clamp(-LOG_SIZE_LIMIT, LOG_SIZE_LIMIT).exp();
            pieces.push(Piece {
                end: grid.reach(cell),
                curve: Constant::at(grid.start(cell), size)?,
            });
        }
        Ok(Self(Pieces(pieces)))
    }
}

impl Demography for Piecewise {
    follow_pieces!();

    #[inline]
    fn epoch(&self, from: f64) -> Option<Epoch> {
        self.0.after(from).first().map(|piece| Epoch {
            end: piece.end,
            size: piece.curve.size(from),
        })
    }
}
