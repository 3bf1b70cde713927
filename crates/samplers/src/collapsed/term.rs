//! One set of counts, observed through a linear function of the field.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::centres::{Centre, CentreSums};
use super::sites::{KINDS, Kind, Sites};
use super::state_space::Site;
use super::warmup::Average;
use crate::Likelihood;
use crate::simd::{Lanes, exp, splat};

/// Counts whose rate in each cell is exp(-predictor), where predictor = slope × field + offset.
pub(super) struct Term<S: Simd> {
    likelihood: Likelihood,
    pub slope: Lanes<S>,
    pub offsets: Vec<Lanes<S>>,
    /// The part of the offsets that another field supplies.
    pub given: Vec<Lanes<S>>,
    centres: Vec<Centre>,
    sums: Vec<CentreSums<S>>,
    /// Of each kind, built when first needed.
    sites: [Option<Sites<S>>; KINDS],
}

impl<S: Simd> Term<S> {
    pub fn new(simd: S, likelihood: &Likelihood) -> Self {
        let zeros = vec![splat(simd, 0.0); likelihood.cells()];
        Self {
            likelihood: likelihood.clone(),
            slope: splat(simd, 1.0),
            offsets: zeros.clone(),
            given: zeros,
            centres: likelihood
                .rough_estimate()
                .into_iter()
                .map(Centre::guess)
                .collect(),
            sums: vec![CentreSums::new(simd); likelihood.cells()],
            sites: Default::default(),
        }
    }

    pub fn set_likelihood(&mut self, likelihood: &Likelihood) {
        self.likelihood.clone_from(likelihood);
        self.sites = Default::default();
    }

    pub fn events(&self) -> &[f64] {
        self.likelihood.events()
    }

    pub fn centres(&self) -> &[Centre] {
        &self.centres
    }

    pub fn set_centres(&mut self, centres: Vec<Centre>) {
        self.centres = centres;
        self.sites = Default::default();
    }

    /// The sites, as functions of the predictor.
    pub fn sites(&mut self, simd: S, kind: Kind) -> &mut Sites<S> {
        self.sites[kind as usize]
            .get_or_insert_with(|| Sites::new(simd, kind, &self.likelihood, &self.centres))
    }

    /// Multiplies `field_sites` by this term's sites, and returns the log of the factor left over.
    #[simd]
    pub fn add_sites(&mut self, simd: S, kind: Kind, field_sites: &mut [Site<S>]) -> Lanes<S> {
        self.sites(simd, kind);
        let sites = self.sites[kind as usize]
            .iter()
            .flat_map(|sites| &sites.current);
        let (slope, mut constant) = (self.slope, splat(simd, 0.0));
        for ((site, &offset), total) in sites.zip(&self.offsets).zip(field_sites) {
            total.precision = site.precision.mul_add(slope * slope, total.precision);
            total.shift = (-site.precision)
                .mul_add(offset, site.shift)
                .mul_add(slope, total.shift);
            constant += site.log_density(offset);
        }
        constant
    }

    /// Writes the predictors of a field, and returns their exact log-likelihood.
    #[simd]
    pub fn predict(&self, simd: S, field: &[Lanes<S>], predictors: &mut [Lanes<S>]) -> Lanes<S> {
        let mut total = splat(simd, 0.0);
        let counts = self
            .likelihood
            .events()
            .iter()
            .zip(self.likelihood.exposure());
        for (((&events, &exposure), (value, &offset)), predictor) in
            counts.zip(field.iter().zip(&self.offsets)).zip(predictors)
        {
            *predictor = value.mul_add(self.slope, offset);
            total -= predictor.mul_add(events, exp(-*predictor) * exposure);
        }
        total
    }

    /// Adds a draw to the current window of warm-up.
    #[simd]
    pub fn observe(&mut self, _: S, predictors: &[Lanes<S>]) {
        let (events, exposure) = (self.likelihood.events(), self.likelihood.exposure());
        for (cell, (sums, &predictor)) in self.sums.iter_mut().zip(predictors).enumerate() {
            sums.add(events[cell], exposure[cell], predictor);
        }
    }

    /// Refits the sites to the window that has just ended.
    pub fn close_window(&mut self, simd: S, average: Average) {
        let centres = self.sums.iter().zip(&self.centres);
        self.set_centres(
            centres
                .map(|(sums, &old)| sums.centre(average).unwrap_or(old))
                .collect(),
        );
        self.sums.fill(CentreSums::new(simd));
    }
}
