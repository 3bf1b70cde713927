/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why sampling could not start or go on.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The counts, the exposures and the prior disagree about the number of cells.
    #[error(
        "expected {expected} cells but found {found}; give one count and one exposure per cell"
    )]
    Cells {
        /// The number that was needed.
        expected: usize,
        /// The number that was given.
        found: usize,
    },
    /// A cell's data are impossible, or would make the posterior improper.
    #[error(
        "cell {cell} has {events} events in an exposure of {exposure}; both must be finite and not negative, and events need some exposure"
    )]
    Cell {
        /// The cell, counted from 1.
        cell: usize,
        /// Its events.
        events: f64,
        /// Its exposure.
        exposure: f64,
    },
    /// Nothing was observed.
    #[error("no cell holds an event; at least one is needed")]
    NoEvents,
    /// A setting of the run is out of range.
    #[error("{name} is {value}; give a number from {lowest} to {highest}")]
    Schedule {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: usize,
        /// The least value allowed.
        lowest: usize,
        /// The greatest value allowed.
        highest: usize,
    },
    /// The draws would not fit in memory.
    #[error(
        "the run would keep {values} numbers, and the limit is {limit}; ask for fewer draws, chains or cells"
    )]
    TooLarge {
        /// Chains times draws times parameters.
        values: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// The sampler cannot follow data that change between sweeps.
    #[error(
        "this sampler needs a fixed tree; use the collapsed sampler, or for a tree with polytomies, read them as hard"
    )]
    FixedDataOnly,
    /// The sampler has no covariates and no model of the sampling times.
    #[error(
        "the {0} sampler cannot fit covariates or preferential sampling; use the collapsed sampler"
    )]
    NoExtensions(String),
    /// A covariate is infinite or NaN in some cell.
    #[error("{0} needs a finite value of its covariate in every cell")]
    Covariate(String),
    /// Adaptive sampling was given a second field of order 2 beside a first of order 1.
    #[error("the field of the sampling intensity cannot have a higher order than that of log Ne")]
    SecondFieldOrder,
    /// A stored state cannot be taken up.
    #[error("the sampler's stored state cannot be used: {0}")]
    Snapshot(String),
    /// The sampler itself failed.
    #[error("the sampler failed: {0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn same_cells(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Cells { expected, found })
        }
    }
}
