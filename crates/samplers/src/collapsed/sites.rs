//! Gaussian stand-ins for each cell's likelihood.
//!
//! A *fitted* site is the Gaussian that best matched the likelihood over the draws of warm-up. It is
//! accurate where the data pin a cell down. Elsewhere the likelihood is skewed, or flat upwards, and
//! a *mixture* of Gaussians follows it better: one component is drawn for the cell in each transition.
//!
//! Both have Gaussian tails, but an empty cell's likelihood tends to 1, and across a long gap log Ne
//! can reach the thousands. Only a *flat* site, which is never below that likelihood, lets a chain go
//! there and come back as often as it should.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::centres::Centre;
use super::mixtures::{MAX_COMPONENTS, Mixture};
use super::state_space::Site;
use crate::Likelihood;
use crate::simd::{LaneRandom, Lanes, LogProduct, splat};

/// The sites that a transition uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Fitted sites in every cell.
    Fitted,
    /// Flat sites in the empty cells, [bridges](bridge) in the contested ones, and mixtures in all others
    /// that have few events, whatever warm-up saw of them.
    Flat,
    /// Mixtures in the loosely determined cells, with one for each block of empty ones.
    Pooled,
}

/// The number of kinds.
pub(super) const KINDS: usize = 3;

/// A cell is contested if its neighbours' size costs it this much log-likelihood: enough to tempt the
/// prior to let it differ, and not so much as to settle that.
const CONTESTED: Range<f64> = 3.0..40.0;

/// Those neighbours hold this many times its events.
const OUTNUMBERING: f64 = 5.0;

pub(super) struct Sites<S: Simd> {
    /// Fitted sites; flat in the cells that a mixture stands for, or that have no site.
    fixed: Vec<Site<S>>,
    /// Each mixture, with the cell that it is evaluated in.
    mixtures: Vec<(usize, Mixture)>,
    /// The fixed sites, and the components last drawn.
    pub current: Vec<Site<S>>,
    /// The cells that have a [`bridge`].
    pub contested: Vec<usize>,
}

impl<S: Simd> Sites<S> {
    pub fn new(simd: S, kind: Kind, likelihood: &Likelihood, centres: &[Centre]) -> Self {
        let (events, exposure) = (likelihood.events(), likelihood.exposure());
        let centres: Vec<Centre> = (0..events.len())
            .map(|cell| centres[cell].for_counts(events[cell], exposure[cell]))
            .collect();
        let loose = |cell: usize| match kind {
            Kind::Fitted => false,
            Kind::Flat => exposure[cell] > 0.0,
            Kind::Pooled => exposure[cell] > 0.0 && centres[cell].loose,
        };
        // Tempered counts are fractions, and a small one is as good as none.
        let empty = |&cell: &usize| loose(cell) && events[cell] < 0.5;
        let mut fixed = vec![Site::new(simd, 0.0, 0.0); events.len()];
        let (mut mixtures, mut contested) = (Vec::new(), Vec::new());
        let background = (kind == Kind::Flat).then(|| likelihood.estimator(OUTNUMBERING));
        let mut cell = 0;
        while cell < events.len() {
            if let Some(background) = &background {
                let bridge = bridge(simd, events[cell], exposure[cell], || background(cell));
                contested.extend(bridge.map(|_| cell));
                let flat = empty(&cell).then(|| Site::new(simd, 0.0, 0.0));
                if let Some(site) = flat.or(bridge) {
                    fixed[cell] = site;
                    cell += 1;
                    continue;
                }
            }
            let run = (cell..events.len()).take_while(empty).count().max(1);
            for block in blocks(cell..cell + run) {
                let total = |values: &[f64]| values[block.clone()].iter().sum();
                match loose(cell)
                    .then(|| Mixture::new(total(events), total(exposure)))
                    .flatten()
                {
                    Some(mixture) => mixtures.push((block.start.midpoint(block.end), mixture)),
                    None => block.for_each(|cell| {
                        fixed[cell] = centres[cell].site(simd, events[cell], exposure[cell])
                    }),
                }
            }
            cell += run;
        }
        Self {
            current: fixed.clone(),
            fixed,
            mixtures,
            contested,
        }
    }

    /// The log of the approximate likelihood, with whole mixtures.
    ///
    /// Given `random`, it also draws each mixture's component from its share at `log_ne`.
    #[simd]
    pub fn log_density(
        &mut self,
        simd: S,
        log_ne: &[Lanes<S>],
        mut random: Option<&mut LaneRandom<S>>,
    ) -> Lanes<S> {
        let mut total = splat(simd, 0.0);
        for (site, &log_ne) in self.fixed.iter().zip(log_ne) {
            total += site.log_density(log_ne);
        }
        let mut sums = LogProduct::new(simd);
        let mut running = [total; MAX_COMPONENTS];
        for (cell, mixture) in &self.mixtures {
            let (log_scale, running) = mixture.evaluate(log_ne[*cell], &mut running);
            let sum = running[running.len() - 1];
            sums.multiply(sum);
            total += log_scale;
            if let Some(random) = random.as_deref_mut() {
                self.current[*cell] = mixture.choose(running, sum * random.uniform());
            }
        }
        total + sums.ln()
    }
}

/// For a contested cell, the site that is exact both at its own best size and at its neighbours'.
///
/// The posterior may have a mode at each. A site fitted at one is far out at the other, and hides it.
fn bridge<S: Simd>(
    simd: S,
    events: f64,
    exposure: f64,
    background: impl Fn() -> f64,
) -> Option<Site<S>> {
    // Fewer events have a long tail, which only a mixture can follow.
    if events < 3.0 {
        return None;
    }
    let peak = (exposure / events).ln();
    let distance = background() - peak;
    let loss = events * (distance + (-distance).exp_m1());
    let precision = 2.0 * loss / (distance * distance);
    CONTESTED
        .contains(&loss)
        .then(|| Site::new(simd, precision, precision * peak))
}

/// Divides a run of empty cells into blocks that double in length towards its middle.
///
/// Each block gets one mixture. A component for every cell would pin the field in place, since their
/// precisions add up although the likelihood is flat; a few anchors keep it from collapsing as well.
fn blocks(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut left = run.clone();
    std::iter::from_fn(move || {
        let (young, old) = (left.start - run.start, run.end - left.end);
        let length = left.len().min(1 + young.min(old));
        let block = if young <= old {
            left.start += length;
            left.start - length..left.start
        } else {
            left.end -= length;
            left.end..left.end + length
        };
        (length > 0).then_some(block)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_cover_a_run_and_grow_inwards() {
        let mut blocks: Vec<_> = blocks(3..20).collect();
        blocks.sort_by_key(|block| block.start);
        assert_eq!(blocks, [3..4, 4..6, 6..10, 10..13, 13..17, 17..19, 19..20]);
    }
}
