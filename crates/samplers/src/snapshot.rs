//! A sampler's state, in a form that a checkpoint can hold.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Error;

/// The state of some [`Chains`](crate::Chains), which only their own sampler understands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(serde_json::Value);

impl Snapshot {
    /// Wraps any state that JSON can hold.
    pub fn new(state: &impl Serialize) -> Option<Self> {
        serde_json::to_value(state).ok().map(Self)
    }

    /// The state that was wrapped.
    pub fn open<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(&self.0).map_err(|error| Error::Snapshot(error.to_string()))
    }
}
