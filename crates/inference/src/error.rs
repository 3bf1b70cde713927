/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be set up or fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fit has no marginal likelihood, for this reason.
    #[error("there is no marginal likelihood, as {0}")]
    NoMarginal(&'static str),
    /// The settings contradict one another, or ask for something that is not available.
    #[error("{0}")]
    Settings(String),
    /// The parts of a stored fit do not belong together.
    #[error("the stored fit is inconsistent: {0}")]
    Inconsistent(String),
    /// The tree, the events or the grid are impossible.
    #[error(transparent)]
    Genealogy(#[from] skyshoe_genealogy::Error),
    /// A checkpoint could not be saved or resumed.
    #[error("{0}")]
    Checkpoint(String),
    /// An alignment cannot be fitted as asked.
    #[error(transparent)]
    Alignment(#[from] crate::phylogeny::AlignmentError),
    /// The prior is impossible.
    #[error(transparent)]
    Prior(#[from] skyshoe_priors::Error),
    /// Sampling could not start or go on.
    #[error(transparent)]
    Sampler(#[from] skyshoe_samplers::Error),
}

/// Collects results so that the error is that of the first to fail, on any number of threads.
pub(crate) fn in_order<T: Send>(
    results: impl rayon::iter::ParallelIterator<Item = Result<T>>,
) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
