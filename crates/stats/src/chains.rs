//! One parameter's draws, split and sorted once for all the diagnostics.

use ndarray::ArrayView2;

use crate::autocovariance::{Indicators, Series};
use crate::moments::is_constant;
use crate::ranks::{Placed, ascending_order, fold, normal_scores, quantile};

/// Finite draws, with each chain cut in two so that drift shows as disagreement.
pub(crate) struct SplitChains {
    /// Every draw, ascending.
    pub sorted: Vec<f64>,
    /// Whether some chain holds one value throughout.
    pub frozen: bool,
    /// The half chains end to end, without the middle draw of a chain of odd length.
    halves: Vec<f64>,
    half_length: usize,
    /// The draws in `halves`, ascending.
    ascending: Vec<Placed>,
}

impl SplitChains {
    /// Takes a row per chain. `None` if there are no draws or one is not finite.
    pub fn new(draws: ArrayView2<f64>) -> Option<Self> {
        let draws = draws.as_standard_layout();
        let all = draws.as_slice()?;
        if all.is_empty() || !all.iter().all(|value| value.is_finite()) {
            return None;
        }
        let length = draws.ncols();
        let half_length = length / 2;
        let mut values = Vec::with_capacity(all.len());
        for chain in all.chunks(length) {
            values.extend_from_slice(&chain[..half_length]);
            values.extend_from_slice(&chain[length - half_length..]);
        }
        let kept = values.len();
        if length % 2 == 1 {
            values.extend(draws.column(half_length));
        }
        let order = ascending_order(&values).into_iter();
        let mut ascending: Vec<Placed> = order.map(|place| (values[place], place)).collect();
        let sorted = ascending.iter().map(|&(value, _)| value).collect();
        ascending.retain(|&(_, place)| place < kept);
        values.truncate(kept);
        Some(Self {
            sorted,
            frozen: all.chunks(length).any(is_constant),
            halves: values,
            half_length,
            ascending,
        })
    }

    /// The draws as they are.
    pub fn raw(&self) -> Option<Series> {
        self.varies()
            .then(|| Series::new(self.halves.clone(), self.half_length))
    }

    /// The normal scores of the draws' ranks.
    pub fn bulk(&self) -> Option<Series> {
        self.scores(&self.ascending)
    }

    /// The normal scores of the draws' distances from the median.
    pub fn folded(&self) -> Option<Series> {
        self.scores(&fold(&self.ascending, quantile(&self.sorted, 0.5)))
    }

    /// Whether each draw is at most the `p` quantile.
    pub fn indicators(&self, p: f64) -> Option<Indicators> {
        let limit = quantile(&self.sorted, p);
        self.varies()
            .then(|| Indicators::at_most(&self.halves, self.half_length, limit))
    }

    fn scores(&self, ascending: &[Placed]) -> Option<Series> {
        (self.varies() && differ(ascending))
            .then(|| Series::new(normal_scores(ascending), self.half_length))
    }

    /// Whether there is any variation within half chains to measure.
    fn varies(&self) -> bool {
        self.half_length >= 2 && differ(&self.ascending)
    }
}

fn differ(ascending: &[Placed]) -> bool {
    ascending[0].0 < ascending[ascending.len() - 1].0
}
