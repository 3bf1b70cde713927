use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The sampling and coalescent times of a genealogy: all that the coalescent likelihood reads.
///
/// On an exact tie, samples enter before lineages coalesce.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Events {
    samples: Vec<f64>,
    coalescences: Vec<f64>,
}

#[derive(Deserialize)]
struct Unchecked {
    samples: Vec<f64>,
    coalescences: Vec<f64>,
}

impl TryFrom<Unchecked> for Events {
    type Error = Error;

    fn try_from(times: Unchecked) -> Result<Self> {
        Self::new(times.samples, times.coalescences)
    }
}

/// A stretch of time between two events, over which the number of lineages is constant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The younger end.
    pub start: f64,
    /// The older end.
    pub end: f64,
    /// The lineages that exist during it.
    pub lineages: usize,
    /// Whether a coalescence ends it, rather than a sample.
    pub ends_in_coalescence: bool,
}

impl Interval {
    /// The pairs of lineages that could coalesce: k(k-1)/2.
    #[inline]
    pub fn pairs(&self) -> f64 {
        pairs(self.lineages)
    }

    /// Pairs times duration.
    #[inline]
    pub fn exposure(&self) -> f64 {
        self.pairs() * (self.end - self.start)
    }
}

#[inline]
pub(crate) fn pairs(lineages: usize) -> f64 {
    let lineages = lineages as f64;
    0.5 * lineages * (lineages - 1.0).max(0.0)
}

impl Events {
    /// Sorts the times, and checks that some genealogy has them.
    ///
    /// The times are not shifted, so a genealogy may start later than others on the same time axis.
    pub fn new(samples: Vec<f64>, coalescences: Vec<f64>) -> Result<Self> {
        let samples = sorted_samples(samples)?;
        let coalescences = sorted_ages(coalescences, "coalescence")?;
        if coalescences.len() != samples.len() - 1 {
            return Err(Error::EventTotals {
                samples: samples.len(),
                coalescences: coalescences.len(),
            });
        }
        // The i-th coalescence has two lineages exactly when i + 1 samples have entered.
        let mut needs = coalescences.iter().zip(&samples[1..]);
        match needs.find(|(time, sample)| time < sample) {
            Some((&time, _)) => Err(Error::NoLineages { time }),
            None => Ok(Self::from_valid(samples, coalescences)),
        }
    }

    pub(crate) fn from_valid(samples: Vec<f64>, coalescences: Vec<f64>) -> Self {
        Self {
            samples,
            coalescences,
        }
    }

    /// The sampling times, youngest first.
    pub fn samples(&self) -> &[f64] {
        &self.samples
    }

    /// The coalescent times, youngest first.
    pub fn coalescences(&self) -> &[f64] {
        &self.coalescences
    }

    /// The number of samples.
    pub fn tips(&self) -> usize {
        self.samples.len()
    }

    /// The time of the oldest coalescence.
    pub fn root_height(&self) -> f64 {
        self.coalescences[self.coalescences.len() - 1]
    }

    /// The total branch length of any tree with these times.
    pub fn total_length(&self) -> f64 {
        // Each coalescence ends one lineage, and the root ends the first sample's too.
        let ended = self.coalescences.iter().zip(&self.samples[1..]);
        ended.map(|(end, start)| end - start).sum::<f64>() + (self.root_height() - self.samples[0])
    }

    /// The same genealogy with `offset` added to every time.
    pub fn shifted(&self, offset: f64) -> Result<Self> {
        let shift = |times: &[f64]| times.iter().map(|time| time + offset).collect();
        Self::new(shift(&self.samples), shift(&self.coalescences))
    }

    /// The intervals from the youngest sample to the root.
    ///
    /// Every coalescence ends exactly one, which is empty on a tie. Tied samples enter together.
    #[inline]
    pub fn intervals(&self) -> impl Iterator<Item = Interval> + Clone + '_ {
        let (mut entered, mut joined) = (0, 0);
        let mut start = self.samples[0];
        std::iter::from_fn(move || {
            let &coalescence = self.coalescences.get(joined)?;
            while self.samples.get(entered).is_some_and(|&time| time <= start) {
                entered += 1;
            }
            let sample = self.samples.get(entered).copied().unwrap_or(f64::INFINITY);
            let ends_in_coalescence = coalescence < sample;
            let interval = Interval {
                start,
                end: coalescence.min(sample),
                lineages: entered - joined,
                ends_in_coalescence,
            };
            start = interval.end;
            joined += usize::from(ends_in_coalescence);
            Some(interval)
        })
    }

    /// The classic skyline: the exposure before each coalescence since the previous one.
    ///
    /// Each is an estimate of Ne. Tied coalescences give zeros, which are kept.
    pub fn skyline(&self) -> Vec<f64> {
        let mut estimates = Vec::with_capacity(self.coalescences.len());
        let mut exposure = 0.0;
        for interval in self.intervals() {
            exposure += interval.exposure();
            if interval.ends_in_coalescence {
                estimates.push(std::mem::take(&mut exposure));
            }
        }
        estimates
    }
}

pub(crate) fn sorted_samples(samples: Vec<f64>) -> Result<Vec<f64>> {
    if samples.len() < 2 {
        return Err(Error::TooFewSamples(samples.len()));
    }
    sorted_ages(samples, "sample")
}

fn sorted_ages(mut times: Vec<f64>, event: &'static str) -> Result<Vec<f64>> {
    for time in &mut times {
        if !(time.is_finite() && *time >= 0.0) {
            return Err(Error::Time { event, time: *time });
        }
        *time = time.abs(); // -0.0 would print with its sign
    }
    times.sort_unstable_by(f64::total_cmp);
    Ok(times)
}
