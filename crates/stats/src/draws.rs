//! Named draws from several chains.

use std::collections::HashSet;

use ndarray::{Array3, ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

use crate::{Error, Summary};

/// Posterior draws, indexed by parameter, chain and draw. Each parameter is contiguous.
#[derive(Debug, Clone, PartialEq)]
pub struct Draws {
    names: Vec<String>,
    values: Array3<f64>,
}

impl Draws {
    /// Names the first axis of `values`, which may be in any memory layout.
    ///
    /// # Errors
    /// If the names are not one per parameter and distinct, or there are no draws.
    pub fn new(names: Vec<String>, values: Array3<f64>) -> Result<Self, Error> {
        let (parameters, chains, per_chain) = values.dim();
        if names.len() != parameters {
            let names = names.len();
            return Err(Error::NameCount { names, parameters });
        }
        if chains == 0 || per_chain == 0 {
            return Err(Error::NoDraws);
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(name.as_str())) {
            return Err(Error::DuplicateName(name.clone()));
        }
        let values = if values.is_standard_layout() {
            values
        } else {
            values.as_standard_layout().into_owned()
        };
        Ok(Self { names, values })
    }

    /// The parameters' names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.values.dim().1
    }

    /// The number of draws in each chain.
    pub fn per_chain(&self) -> usize {
        self.values.dim().2
    }

    /// The number of draws over all chains.
    pub fn total(&self) -> usize {
        self.chains() * self.per_chain()
    }

    /// One parameter's draws, a row per chain.
    ///
    /// # Panics
    /// If there is no such parameter.
    pub fn parameter(&self, index: usize) -> ArrayView2<'_, f64> {
        self.values.index_axis(Axis(0), index)
    }

    /// The index of the parameter with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|other| other == name)
    }

    /// All the draws, by parameter, chain and draw.
    pub fn values(&self) -> ArrayView3<'_, f64> {
        self.values.view()
    }

    /// A summary of each parameter, computed on the current rayon pool.
    pub fn summaries(&self) -> Vec<Summary> {
        (0..self.names.len())
            .into_par_iter()
            .map(|index| Summary::of(self.parameter(index)))
            .collect()
    }
}
