use std::sync::Arc;

use rand::RngExt;
use skyshoe_genealogy::{Demography, Smooth};
use skyshoe_stats::Random;

use crate::Result;
use crate::error::ensure;
use crate::scenario::Curve;

/// When tips are sampled. Every scheme has a tip at time 0, so simulated ages match the curve's.
#[derive(Debug, Clone, PartialEq)]
pub struct Sampling(Scheme);

#[derive(Debug, Clone, PartialEq)]
enum Scheme {
    Given(Vec<f64>),
    Random(Window),
}

/// `at_zero` tips at time 0, and the rest on (0, end) with density proportional to Ne^power.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Window {
    pub tips: usize,
    pub at_zero: usize,
    pub end: f64,
    pub power: f64,
}

impl Sampling {
    /// The most tips that a scheme may have.
    pub const MAX_TIPS: usize = 10_000_000;

    /// All tips at time 0.
    pub fn at_once(tips: usize) -> Result<Self> {
        Self::uniform(tips, tips, 0.0)
    }

    /// `at_zero` of the `tips` at time 0, and the rest uniform on (0, `end`).
    pub fn uniform(tips: usize, at_zero: usize, end: f64) -> Result<Self> {
        Self::proportional(tips, at_zero, end, 0.0)
    }

    /// `at_zero` of the `tips` at time 0, and the rest on (0, `end`) in proportion to Ne^`power`.
    ///
    /// An `end` of 0 puts every tip at time 0.
    pub fn proportional(tips: usize, at_zero: usize, end: f64, power: f64) -> Result<Self> {
        check_tips(tips)?;
        ensure!(
            (1..=tips).contains(&at_zero),
            "the tips at time 0 must number from 1 to {tips}, not {at_zero}"
        );
        ensure!(
            end.is_finite() && end >= 0.0,
            "sampling must end at a finite age of 0 or more, not {end}"
        );
        ensure!(
            power.is_finite(),
            "the sampling power must be finite, not {power}"
        );
        Ok(Self(Scheme::Random(Window {
            tips,
            at_zero,
            end,
            power,
        })))
    }

    /// One tip at each of the ages `times`, the youngest of which must be 0.
    pub fn at_times(mut times: Vec<f64>) -> Result<Self> {
        check_tips(times.len())?;
        times.sort_by(f64::total_cmp);
        let (youngest, oldest) = (times[0], times[times.len() - 1]);
        ensure!(
            youngest == 0.0 && oldest.is_finite(),
            "sampling times are finite ages before the youngest sample, which is at 0, but these run from {youngest} to {oldest}"
        );
        Ok(Self(Scheme::Given(times)))
    }

    /// The number of tips.
    pub fn tips(&self) -> usize {
        match &self.0 {
            Scheme::Given(times) => times.len(),
            Scheme::Random(window) => window.tips,
        }
    }

    /// The same scheme with another number of tips, and the same share of them at time 0.
    pub fn with_tips(&self, tips: usize) -> Result<Self> {
        let Scheme::Random(window) = self.0 else {
            ensure!(
                tips == self.tips(),
                "{} sampling times are given, so there cannot be {tips} tips",
                self.tips()
            );
            return Ok(self.clone());
        };
        let at_zero = (window.at_zero as f64 / window.tips as f64 * tips as f64).round() as usize;
        Self::proportional(tips, at_zero.max(1), window.end, window.power)
    }

    pub(crate) fn window(&self) -> Option<Window> {
        match self.0 {
            Scheme::Given(_) => None,
            Scheme::Random(window) => Some(window),
        }
    }

    /// The curve whose intensity is the distribution function of the times, unless they are uniform.
    pub(crate) fn weights(&self, curve: &Curve) -> Result<Option<Smooth>> {
        match self.0 {
            Scheme::Random(Window { end, power, .. }) if power != 0.0 && end > 0.0 => {
                let (curve, present) = (Arc::clone(curve), curve.size(0.0));
                let weights =
                    Smooth::new(end, move |time| (present / curve.size(time)).powf(power));
                ensure!(
                    weights.is_ok(),
                    "Ne to the power {power} varies too much to sample from; use a smaller power"
                );
                Ok(weights.ok())
            }
            _ => Ok(None),
        }
    }

    /// Draws the times, given this scheme's [`weights`](Self::weights).
    pub(crate) fn draw(&self, weights: Option<&Smooth>, rng: &mut Random) -> Vec<f64> {
        let window = match &self.0 {
            Scheme::Given(times) => return times.clone(),
            Scheme::Random(window) => window,
        };
        let mut shares = vec![0.0; window.at_zero];
        shares.resize_with(window.tips, || rng.random());
        let Some(weights) = weights else {
            return shares.iter().map(|share| share * window.end).collect();
        };
        // In order, so that one walk along the curve inverts them all.
        shares.sort_by(f64::total_cmp);
        let total = weights.intensity(0.0, window.end);
        let (mut time, mut passed) = (0.0, 0.0);
        let invert = |share: f64| {
            time = weights
                .advance(time, (share - passed) * total)
                .min(window.end);
            passed = share;
            time
        };
        shares.into_iter().map(invert).collect()
    }
}

fn check_tips(tips: usize) -> Result<()> {
    ensure!(
        (2..=Sampling::MAX_TIPS).contains(&tips),
        "the number of tips must be from 2 to {}, not {tips}",
        Sampling::MAX_TIPS
    );
    Ok(())
}
