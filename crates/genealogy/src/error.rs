/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tree, a set of events, a grid or a demography was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The nodes do not form one rooted, dated tree.
    #[error("not a dated tree: {0}")]
    Tree(String),
    /// There is no genealogy to speak of.
    #[error("a genealogy needs at least 2 samples, but there are {0}")]
    TooFewSamples(usize),
    /// A time is negative, infinite or NaN.
    #[error(
        "a {event} has the time {time}; times are ages before the youngest sample, so they must be finite and at least 0"
    )]
    Time {
        /// `sample` or `coalescence`.
        event: &'static str,
        /// The offending time.
        time: f64,
    },
    /// The events would leave other than one lineage.
    #[error(
        "{samples} samples need exactly {} coalescences, but there are {coalescences}",
        samples - 1
    )]
    EventTotals {
        /// The number of samples.
        samples: usize,
        /// The number of coalescences.
        coalescences: usize,
    },
    /// A coalescence is younger than the samples that it would have to join.
    #[error(
        "the coalescence at time {time} has fewer than two lineages to join; check that times are ages, which grow into the past"
    )]
    NoLineages {
        /// When the coalescence happens.
        time: f64,
    },
    /// Negative branches put a node before the samples that it would have to join.
    #[error(
        "{node}, at age {age}, is younger than the lineages it joins; correct the negative branches below it"
    )]
    NodeTooYoung {
        /// The node, by its label or those of its descendants.
        node: String,
        /// Its age.
        age: f64,
    },
    /// No two lineages ever exist together, so the likelihood has no maximum.
    #[error(
        "no two lineages exist together for any length of time, so the data say nothing about population size; check that the branch lengths are times"
    )]
    NoExposure,
    /// The cells do not partition time.
    #[error("invalid grid: {0}")]
    Grid(String),
    /// A population size is zero, negative, infinite or NaN.
    #[error("the population size at time {time} is {size}; it must be positive and finite")]
    Size {
        /// Where on the curve.
        time: f64,
        /// The offending size.
        size: f64,
    },
    /// A demography's parameters do not describe a curve.
    #[error("invalid demography: {0}")]
    Demography(String),
}
