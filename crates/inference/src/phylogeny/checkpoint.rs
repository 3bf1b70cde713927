//! Saving a fit of sequences, to take it up again after an interruption.

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::Events;
use skyshoe_samplers::Kept;
use skyshoe_sequence::{Ancestry, History};

use super::chain::{PhylogenyChain, State};
use crate::sampled::{Joint, SavedField};
use crate::tree::BinaryTree;
use crate::{Error, Result};

/// A fit part of the way through. With the same settings and data, it goes on to exactly the draws
/// of a fit that was never interrupted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The pilot's tree from which the grid and the prior were chosen.
    pub(super) typical: Events,
    pub(super) chains: Vec<SavedChain>,
    pub(super) kept: Kept<BinaryTree>,
}

/// Where a fit leaves its checkpoints.
pub trait Checkpoints {
    /// Whether to save now. It is asked every few hundred sweeps, once warm-up is over.
    fn is_due(&self) -> bool;

    /// Stores a checkpoint in place of the last. An error stops the fit.
    fn save(&mut self, checkpoint: Checkpoint) -> Result<(), String>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct SavedChain {
    state: State,
    history: Option<History>,
    /// Computing it again could change its last digit.
    log_likelihood: Option<f64>,
    pub field: SavedField,
}

impl SavedChain {
    /// `None` if the field's sampler cannot be saved.
    pub fn of(joint: &Joint<'_, PhylogenyChain>) -> Option<Self> {
        let PhylogenyChain {
            state, likelihood, ..
        } = &joint.tree;
        Some(Self {
            field: joint.save_field()?,
            state: state.clone(),
            history: likelihood.ancestry.as_ref().map(Ancestry::history).cloned(),
            log_likelihood: likelihood.known,
        })
    }

    /// Puts a newly started chain where this one was.
    pub fn restore(&self, mut chain: PhylogenyChain) -> Result<PhylogenyChain> {
        let fits = self.state.tree.tip_count() == chain.state.tree.tip_count()
            && self.state.coordinates.len() == chain.state.coordinates.len()
            && self.history.is_some() == chain.likelihood.ancestry.is_some();
        let point = chain
            .problem
            .space
            .point(&self.state.coordinates)
            .filter(|_| fits);
        chain.point = point.ok_or_else(mismatch)?;
        chain.state = self.state.clone();
        chain.likelihood.pruner.reset(chain.point.model.clone());
        chain.likelihood.known = self.log_likelihood;
        if let (Some(ancestry), Some(history)) = (&mut chain.likelihood.ancestry, &self.history) {
            ancestry.restore(history.clone(), chain.point.model.clone());
        }
        Ok(chain)
    }
}

pub(super) fn mismatch() -> Error {
    Error::Checkpoint("the checkpoint belongs to other settings or other data".into())
}
