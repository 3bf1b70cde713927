use super::pieces::{Piece, Pieces, follow_pieces};
use super::{Demography, Exponential, check_size};
use crate::{Error, Result};

/// Straight lines in log Ne between given points, and constant outside them.
#[derive(Debug, Clone, PartialEq)]
pub struct LogLinear(Pieces<Exponential>);

impl LogLinear {
    /// Takes `(age, size)` points, youngest first. Two points at one age make a step.
    pub fn new(points: &[(f64, f64)]) -> Result<Self> {
        let Some(&(_, first_size)) = points.first() else {
            return Err(Error::Demography("a curve needs at least one point".into()));
        };
        let (mut start, mut size) = (0.0, first_size);
        let mut pieces = Vec::with_capacity(points.len() + 1);
        for &(end, end_size) in points {
            if !(end.is_finite() && end >= start) {
                return Err(Error::Demography(format!(
                    "times must be finite ages that grow from 0, but {end} follows {start}"
                )));
            }
            check_size(end, end_size)?;
            if end > start {
                let rate = (size.ln() - end_size.ln()) / (end - start);
                let curve = Exponential::through(start, size, rate)?;
                pieces.push(Piece { end, curve });
            }
            (start, size) = (end, end_size);
        }
        pieces.push(Piece {
            end: f64::INFINITY,
            curve: Exponential::through(start, size, 0.0)?,
        });
        Ok(Self(Pieces(pieces)))
    }
}

impl Demography for LogLinear {
    follow_pieces!();
}
