//! Sequences that evolve along a scenario's trees.

use serde::Deserialize;
use skyshoe_genealogy::Tree;
use skyshoe_inference::phylogeny::DatedAlignment;
use skyshoe_sequence::{Discretization, SiteModel, SiteRates, Substitution, simulate_alignment};
use skyshoe_stats::Seed;

use crate::error::ensure;
use crate::{Error, Result};

/// The most cells in one simulated alignment.
const MAX_CELLS: usize = 1 << 30;

/// How sequences evolve: by HKY with a strict clock, and perhaps four gamma categories of rates.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequencing {
    /// The length of each sequence.
    pub sites: usize,
    /// Substitutions per site per unit of time.
    pub clock_rate: f64,
    /// The ratio of transition to transversion rates; 4 by default.
    pub kappa: Option<f64>,
    /// The shape of the gamma distribution of rates; by default all sites have one rate.
    pub gamma_shape: Option<f64>,
    /// The frequencies of A, C, G and T; equal by default.
    pub frequencies: Option<[f64; 4]>,
}

impl Sequencing {
    /// The model, if it is possible and an alignment of this many tips is within the limits.
    pub(crate) fn model(&self, tips: usize) -> Result<SiteModel> {
        let most = DatedAlignment::MAX_TIPS;
        ensure!(
            (3..=most).contains(&tips),
            "sequences need from 3 to {most} tips, not {tips}"
        );
        let most = MAX_CELLS / tips;
        ensure!(
            (1..=most).contains(&self.sites),
            "with {tips} tips, sites must be from 1 to {most}, not {}",
            self.sites
        );
        let gamma = |shape| SiteRates::gamma(shape, 4, Discretization::Mean);
        let rates = self
            .gamma_shape
            .map_or(Ok(SiteRates::uniform()), gamma)
            .map_err(invalid)?;
        let process = Substitution::hky(
            self.kappa.unwrap_or(4.0),
            self.frequencies.unwrap_or([0.25; 4]),
        );
        SiteModel::new(process.map_err(invalid)?, rates, self.clock_rate).map_err(invalid)
    }

    /// Evolves sequences along a tree. Each has the exact age of its tip.
    pub fn simulate(&self, tree: &Tree, seed: Seed) -> Result<DatedAlignment> {
        let model = self.model(tree.tip_count())?;
        let alignment =
            simulate_alignment(tree, &model, self.sites, &mut seed.child("sequences").rng());
        let ages = tree.tips().map(|tip| [tree.age(tip); 2]).collect();
        DatedAlignment::new(alignment.map_err(invalid)?, ages).map_err(invalid)
    }
}

fn invalid(error: impl ToString) -> Error {
    Error::Invalid(error.to_string())
}
