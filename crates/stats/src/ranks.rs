//! Order statistics and normal scores, all from one sort.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use statrs::distribution::{ContinuousCDF, Normal};

/// The `p` quantile of ascending values, interpolated linearly as R and NumPy do by default.
///
/// NaN if there are no values or `p` is outside 0 to 1.
pub fn quantile(sorted: &[f64], p: f64) -> f64 {
    if sorted.is_empty() || !(0.0..=1.0).contains(&p) {
        return f64::NAN;
    }
    let position = p * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    if below == above {
        return below;
    }
    (1.0 - position.fract()) * below + position.fract() * above
}

/// The positions of `values` from the smallest to the largest.
pub(crate) fn ascending_order(values: &[f64]) -> Vec<usize> {
    // Plain integers sort about twice as fast as pairs, so each position takes the place of its
    // value's lowest bits. The few values that agree in all the other bits are then put right.
    let low_bits = values.len().next_power_of_two() as u64 - 1;
    let mut keys: Vec<u64> = (0..)
        .zip(values)
        .map(|(position, &value)| ordered_bits(value) & !low_bits | position)
        .collect();
    keys.sort_unstable();
    for run in keys.chunk_by_mut(|a, b| a ^ b <= low_bits) {
        if run.len() > 1 {
            run.sort_unstable_by_key(|key| ordered_bits(values[(key & low_bits) as usize]));
        }
    }
    keys.iter().map(|key| (key & low_bits) as usize).collect()
}

/// An integer that sorts as the number does.
fn ordered_bits(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
}

/// A value and where it came from.
pub(crate) type Placed = (f64, usize);

/// The distances of ascending values from `centre`, ascending: a merge of the two sides.
pub(crate) fn fold(ascending: &[Placed], centre: f64) -> Vec<Placed> {
    // The farthest value is always at one end of what remains.
    let mut folded = ascending.to_vec();
    let (mut low, mut high) = (0, ascending.len());
    for slot in folded.iter_mut().rev() {
        let take_low = centre - ascending[low].0 > ascending[high - 1].0 - centre;
        let (value, place) = ascending[select_unpredictable(take_low, low, high - 1)];
        *slot = ((value - centre).abs(), place);
        low += usize::from(take_low);
        high -= usize::from(!take_low);
    }
    folded
}

/// The normal score of each value's rank, at the value's place. Ties share their mean rank.
pub(crate) fn normal_scores(ascending: &[Placed]) -> Vec<f64> {
    thread_local! {
        /// Scores of the ranks 1, 1.5, 2, ..., kept because every parameter of a run needs them.
        static TABLE: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
    }
    let len = ascending.len();
    TABLE.with_borrow_mut(|table| {
        if table.len() != 2 * len {
            let normal = Normal::standard();
            let share = |half_rank| (half_rank as f64 / 2.0 + 0.625) / (len as f64 + 0.25);
            *table = (0..2 * len).map(|i| normal.inverse_cdf(share(i))).collect();
        }
        let mut scores = vec![0.0; len];
        let mut below = 0;
        for tied in ascending.chunk_by(|a, b| a.0 == b.0) {
            let score = table[2 * below + tied.len() - 1];
            for &(_, place) in tied {
                scores[place] = score;
            }
            below += tied.len();
        }
        scores
    })
}
