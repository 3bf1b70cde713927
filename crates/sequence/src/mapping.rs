//! Drawing the substitutions on a branch, given the states at its two ends (Nielsen 2002).

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::SiteModel;
use crate::random::draw;
use crate::substitution::{Matrix, matrix};

/// All that the substitutions drawn on one branch say about its length.
///
/// Let them keep their relative places on the branch. Its length t and the clock rate r then have
/// the likelihood (r t)^`count` exp(-`pressure` r t), however long the sequences are.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Substitutions {
    /// How many there are, over all sites.
    pub count: u32,
    /// The rate at which the sequence changes when the clock rate is 1, averaged along the branch.
    pub pressure: f64,
}

/// For one rate category, the sites that start a branch in each state (row) and end it in each (column).
pub(crate) type Ends = Matrix;

/// The substitution process as a chain of jumps.
pub(crate) struct Jumps<'a> {
    model: &'a SiteModel,
    /// The rate of leaving each state.
    leaving: [f64; 4],
    /// The rate of each change.
    changes: Matrix,
}

impl<'a> Jumps<'a> {
    pub fn new(model: &'a SiteModel) -> Self {
        let generator = model.substitution().generator();
        Self {
            model,
            leaving: std::array::from_fn(|state| -generator[state][state]),
            changes: matrix(|from, to| generator[from][to].max(0.0)),
        }
    }

    /// Draws the history of every site that can change. It takes time in proportion to the
    /// substitutions expected.
    pub fn branch(&self, ends: &[Ends], time: f64, rng: &mut impl Rng) -> Substitutions {
        let mut total = Substitutions::default();
        for (ends, &rate) in ends.iter().zip(self.model.rates().rates()) {
            let distance = rate * self.model.clock_rate() * time;
            let mut own = Substitutions::default();
            for (from, row) in ends.iter().enumerate() {
                for (to, &sites) in row.iter().enumerate().filter(|(_, sites)| **sites > 0.0) {
                    match from == to {
                        true => self.unchanged(from, sites, distance, &mut own, rng),
                        false => self.changed([from, to], sites, distance, &mut own, rng),
                    }
                }
            }
            total.count += own.count;
            total.pressure += rate * own.pressure;
        }
        total
    }

    /// Simulates each site until it ends as it began. Laid end to end, the sites share one wait for
    /// a first jump, so those that never jump cost nothing.
    fn unchanged(
        &self,
        state: usize,
        mut sites: f64,
        distance: f64,
        total: &mut Substitutions,
        rng: &mut impl Rng,
    ) {
        while sites > 0.0 {
            let wait = rng.sample::<f64, _>(Exp1) / (self.leaving[state] * distance);
            let still = wait.floor().min(sites);
            total.pressure += still * self.leaving[state];
            sites -= still;
            if sites > 0.0 && self.attempt([state; 2], wait - still, distance, total, rng) {
                sites -= 1.0;
            }
        }
    }

    /// Simulates each site, given that it jumps at all, until it ends as it must.
    fn changed(
        &self,
        ends: [usize; 2],
        mut sites: f64,
        distance: f64,
        total: &mut Substitutions,
        rng: &mut impl Rng,
    ) {
        let hazard = self.leaving[ends[0]] * distance;
        let reached = (-hazard).exp_m1();
        while sites > 0.0 {
            let first = -(reached * rng.random::<f64>()).ln_1p() / hazard;
            sites -= f64::from(self.attempt(ends, first, distance, total, rng));
        }
    }

    /// Simulates a site whose first jump is at this share of the branch, and counts it if it ends rightly.
    fn attempt(
        &self,
        [mut state, end]: [usize; 2],
        first: f64,
        distance: f64,
        total: &mut Substitutions,
        rng: &mut impl Rng,
    ) -> bool {
        let (mut count, mut pressure, mut left) = (0, first * self.leaving[state], 1.0 - first);
        loop {
            state = draw(&self.changes[state], rng);
            count += 1;
            let wait = rng.sample::<f64, _>(Exp1) / (self.leaving[state] * distance);
            pressure += wait.min(left) * self.leaving[state];
            left -= wait;
            if left <= 0.0 || left.is_nan() {
                break;
            }
        }
        if state == end {
            total.count += count;
            total.pressure += pressure;
        }
        state == end
    }
}
