use skyshoe_sequence::Alignment;

use super::AlignmentError;

/// An alignment, with what is known of each sequence's sampling time.
#[derive(Debug, Clone, PartialEq)]
pub struct DatedAlignment {
    alignment: Alignment,
    ages: Vec<[f64; 2]>,
}

impl DatedAlignment {
    /// The most sequences that a fit accepts.
    pub const MAX_TIPS: usize = 10_000;

    /// Takes the youngest and the oldest possible age of each sequence.
    ///
    /// The two are equal for an exact date. Otherwise the age is sampled, under a uniform prior.
    /// Ages are shifted so that the youngest possible is 0.
    pub fn new(alignment: Alignment, ages: Vec<[f64; 2]>) -> Result<Self, AlignmentError> {
        if !(3..=Self::MAX_TIPS).contains(&alignment.tips()) {
            return Err(AlignmentError::Tips(alignment.tips()));
        }
        let valid = |&[youngest, oldest]: &[f64; 2]| {
            0.0 <= youngest && youngest <= oldest && oldest.is_finite()
        };
        if ages.len() != alignment.tips() || !ages.iter().all(valid) {
            return Err(AlignmentError::Ages);
        }
        let origin = ages
            .iter()
            .map(|range| range[0])
            .fold(f64::INFINITY, f64::min);
        Ok(Self {
            alignment,
            ages: ages
                .into_iter()
                .map(|range| range.map(|age| age - origin))
                .collect(),
        })
    }

    /// Sequences that were all sampled at one time.
    pub fn contemporaneous(alignment: Alignment) -> Result<Self, AlignmentError> {
        let ages = vec![[0.0; 2]; alignment.tips()];
        Self::new(alignment, ages)
    }

    /// The sequences.
    pub fn alignment(&self) -> &Alignment {
        &self.alignment
    }

    /// The youngest and the oldest possible age of each sequence.
    pub fn ages(&self) -> &[[f64; 2]] {
        &self.ages
    }

    /// The ages that are known exactly, youngest first.
    pub(super) fn exact_ages(&self) -> Vec<f64> {
        let exact = self.ages.iter().filter(|range| range[0] == range[1]);
        let mut ages: Vec<f64> = exact.map(|range| range[0]).collect();
        ages.sort_unstable_by(f64::total_cmp);
        ages
    }

    /// Whether any sequence is certainly older than another, as estimating a clock rate needs.
    pub fn is_serial(&self) -> bool {
        let bound = |side: usize| self.ages.iter().map(move |range| range[side]);
        bound(0).fold(0.0, f64::max) > bound(1).fold(f64::INFINITY, f64::min)
    }
}
