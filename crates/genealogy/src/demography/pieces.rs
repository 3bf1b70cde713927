use super::Demography;

/// A curve that follows `curve` up to `end`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Piece<D> {
    pub end: f64,
    pub curve: D,
}

/// Curves joined end to end, youngest first. The last must end at infinity.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Pieces<D>(pub Vec<Piece<D>>);

impl<D> Pieces<D> {
    /// The pieces that end after `time`.
    #[inline]
    pub fn after(&self, time: f64) -> &[Piece<D>] {
        &self.0[self.0.partition_point(|piece| piece.end <= time)..]
    }
}

// Both integrals walk from `from` instead of subtracting cumulative sums, in which one tiny size
// would swamp every older piece.
impl<D: Demography> Demography for Pieces<D> {
    fn size(&self, time: f64) -> f64 {
        let piece = self.0.partition_point(|piece| piece.end < time);
        self.0[piece].curve.size(time)
    }

    fn intensity(&self, mut from: f64, to: f64) -> f64 {
        let mut total = 0.0;
        for piece in self.after(from) {
            total += piece.curve.intensity(from, piece.end.min(to));
            if to <= piece.end {
                break;
            }
            from = piece.end;
        }
        total
    }

    fn advance(&self, mut from: f64, mut amount: f64) -> f64 {
        for piece in self.after(from) {
            let available = piece.curve.intensity(from, piece.end);
            if amount <= available {
                return piece.curve.advance(from, amount).min(piece.end);
            }
            amount -= available;
            from = piece.end;
        }
        f64::INFINITY
    }
}

/// The required methods of [`Demography`], for a wrapper around [`Pieces`].
macro_rules! follow_pieces {
    () => {
        fn size(&self, time: f64) -> f64 {
            self.0.size(time)
        }

        fn intensity(&self, from: f64, to: f64) -> f64 {
            self.0.intensity(from, to)
        }

        fn advance(&self, from: f64, amount: f64) -> f64 {
            self.0.advance(from, amount)
        }
    };
}
pub(super) use follow_pieces;
