/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a set of draws or of pointwise terms was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The names do not match the first axis of the values.
    #[error("there are {names} parameter names but draws of {parameters} parameters")]
    NameCount {
        /// How many names were given.
        names: usize,
        /// How many parameters the values hold.
        parameters: usize,
    },
    /// Two parameters share a name.
    #[error("the parameter name {0:?} is used twice")]
    DuplicateName(String),
    /// There is no chain, or the chains are empty.
    #[error("there are no draws; at least one chain with one draw is needed")]
    NoDraws,
    /// Two criteria were computed on different observations.
    #[error("one model has {0} pointwise terms and the other {1}; compare them on the same data")]
    TermCount(usize, usize),
}
