use std::fmt;
use std::sync::Arc;

use super::pieces::{Piece, Pieces, follow_pieces};
use super::{Demography, check_size};
use crate::{Error, Result};

const FIRST_PANELS: usize = 1024;
const MAX_PANELS: usize = 1 << 18;
/// Halvings of a first panel after which a jump counts as located.
const MAX_DEPTH: u32 = 36;
const TOLERANCE: f64 = 1e-11;

/// Five-point Gauss-Lobatto nodes on [0, 1], with their weights. The rule is exact to degree 7, and
/// includes both ends, so that no jump can hide between a panel's edge and its outermost node.
const LOBATTO: [(f64, f64); 5] = [
    (0.0, 1.0 / 20.0),
    (0.172_673_164_646_011_43, 49.0 / 180.0),
    (0.5, 16.0 / 45.0),
    (0.827_326_835_353_988_5, 49.0 / 180.0),
    (1.0, 1.0 / 20.0),
];

/// Any function of age, integrated numerically to about ten significant digits.
#[derive(Debug, Clone)]
pub struct Smooth(Pieces<Panel>);

impl Smooth {
    /// Follows `size` from 0 to `horizon`, and keeps its last value from there on.
    ///
    /// The curve may have jumps, but a feature narrower than `horizon / 5000` can be missed. It is
    /// refused if it is not positive and finite wherever it is evaluated.
    pub fn new(horizon: f64, size: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Result<Self> {
        if !(horizon.is_finite() && horizon > 0.0) {
            return Err(Error::Demography(format!(
                "the horizon must be a positive, finite time, not {horizon}"
            )));
        }
        let last_size = size(horizon);
        let size: SizeFn = Arc::new(size);
        let edge = |panel: usize| horizon * (panel as f64 / FIRST_PANELS as f64);
        let mut pending: Vec<_> = (0..FIRST_PANELS)
            .rev()
            .map(|panel| (edge(panel), edge(panel + 1), 0))
            .collect();
        let mut pieces = Vec::new();
        while let Some((start, end, depth)) = pending.pop() {
            let panel = Panel {
                size: Arc::clone(&size),
                end,
            };
            let middle = start.midpoint(end);
            let halves = panel.checked(start, middle)? + panel.checked(middle, end)?;
            let error = (panel.checked(start, end)? - halves).abs();
            if error <= TOLERANCE * halves || depth == MAX_DEPTH {
                pieces.push(Piece { end, curve: panel });
            } else {
                pending.extend([(middle, end, depth + 1), (start, middle, depth + 1)]);
            }
            if pieces.len() > MAX_PANELS {
                return Err(Error::Demography(format!(
                    "the curve changes too often to integrate beyond time {end}; give it as points, or shorten the horizon"
                )));
            }
        }
        let end = f64::INFINITY;
        let size = Arc::new(move |_| last_size);
        pieces.push(Piece {
            end,
            curve: Panel { size, end },
        });
        Ok(Self(Pieces(pieces)))
    }
}

impl Demography for Smooth {
    follow_pieces!();
}

type SizeFn = Arc<dyn Fn(f64) -> f64 + Send + Sync>;

/// A stretch up to `end` that is short enough for one application of the rule.
#[derive(Clone)]
struct Panel {
    size: SizeFn,
    end: f64,
}

impl Panel {
    /// The intensity, or the first time at which the size is invalid.
    fn checked(&self, from: f64, to: f64) -> Result<f64> {
        for (node, _) in LOBATTO {
            let time = from + node * (to - from);
            check_size(time, self.size(time))?;
        }
        Ok(self.intensity(from, to))
    }
}

impl Demography for Panel {
    fn size(&self, time: f64) -> f64 {
        (self.size)(time)
    }

    fn intensity(&self, from: f64, to: f64) -> f64 {
        let terms = LOBATTO.map(|(node, weight)| weight / self.size(from + node * (to - from)));
        (to - from) * terms.iter().sum::<f64>()
    }

    /// Newton's method, which falls back on bisection when it leaves the bracket.
    fn advance(&self, from: f64, amount: f64) -> f64 {
        let (mut low, mut high) = (from, self.end);
        let mut time = from + amount * self.size(from);
        for _ in 0..f64::MANTISSA_DIGITS {
            if !(low..=high).contains(&time) {
                time = low.midpoint(high);
            }
            let excess = self.intensity(from, time) - amount;
            let next = time - excess * self.size(time);
            if next == time || excess.abs() <= TOLERANCE * amount {
                return next;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = time;
            time = next;
        }
        time.clamp(low, high)
    }
}

impl fmt::Debug for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panel").finish_non_exhaustive()
    }
}
