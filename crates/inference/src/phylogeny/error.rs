/// Why an alignment cannot be fitted as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AlignmentError {
    /// There are too few sequences to say anything, or too many to sample a tree for.
    #[error(
        "the alignment has {0} sequences, but a fit needs at least 3 and at most {max}; \
         for more, estimate a dated tree first and fit that",
        max = super::DatedAlignment::MAX_TIPS
    )]
    Tips(usize),
    /// The sampling times do not fit the sequences.
    #[error(
        "each sequence needs one range of ages, from a youngest of 0 or more to a finite oldest"
    )]
    Ages,
    /// Nothing sets the scale of time.
    #[error(
        "the sequences have no dates, or all share one, so the clock rate cannot be estimated; \
         give --clock-rate (substitutions per site per unit of time), or sampling dates with --dates"
    )]
    NoTimeScale,
    /// The name of a substitution model was not understood.
    #[error(
        "unknown substitution model {0:?}; write jc, hky or gtr, then optionally +g4 (2 to 32 categories) and +i"
    )]
    Substitution(String),
    /// A prior's own parameters are out of range, or it has no mass where its parameter lives.
    #[error(
        "the prior for {0} is not usable: its parameters must be positive and finite, and its centre a possible value"
    )]
    Prior(&'static str),
    /// The clock rate is both fixed and given a prior.
    #[error("the clock rate is fixed and also has a prior; remove one of them")]
    ClockTwice,
    /// Pruning would need too much memory.
    #[error(
        "summing over the ancestors of this alignment would take {0:.0} GB; use fewer sequences or --chains, or set ancestors = \"sampled\""
    )]
    TooLarge(f64),
    /// No tree could be found to start from.
    #[error(
        "the sequences are impossible under this model and clock rate; check the rate's unit and the priors"
    )]
    Impossible,
}
