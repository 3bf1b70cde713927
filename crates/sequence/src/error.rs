/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an alignment or a model was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no sequences, or they have no sites.
    #[error("the alignment holds no sequence data")]
    Empty,
    /// A sequence has no name.
    #[error("sequence {0} has no name; give every sequence its own name")]
    Unnamed(usize),
    /// Two sequences share a name.
    #[error("two sequences are named {0:?}; rename or remove one")]
    DuplicateName(String),
    /// The sequences differ in length.
    #[error(
        "sequence {name:?} has {sites} sites but {other:?} has {expected}; \
         align the sequences first, for example with MAFFT"
    )]
    Ragged {
        /// A sequence of unusual length.
        name: String,
        /// Its length.
        sites: usize,
        /// A sequence of the commonest length.
        other: String,
        /// That length.
        expected: usize,
    },
    /// The sequences are of amino acids.
    #[error("sequence {0:?} looks like protein; give the nucleotide alignment")]
    Protein(String),
    /// A character is no nucleotide code.
    #[error(
        "sequence {name:?} has {symbol:?} at site {site}, which is not an IUPAC nucleotide code; \
         write N for an unknown base and - for a gap"
    )]
    Symbol {
        /// The sequence.
        name: String,
        /// The site, counted from 1.
        site: usize,
        /// The character.
        symbol: char,
    },
    /// A tip has no sequence.
    #[error("the tree's tip {0:?} has no sequence of that name")]
    UnmatchedTip(String),
    /// A node is older than its parent.
    #[error("the branch above {0} has a negative length, so sequences cannot evolve along it")]
    NegativeBranch(String),
    /// A model's parameter is out of range.
    #[error("{name} must be {range}, but is {value}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The values allowed.
        range: &'static str,
        /// The value given.
        value: f64,
    },
}

/// Refuses `value` unless it is `allowed`.
pub(crate) fn require(
    allowed: bool,
    name: &'static str,
    range: &'static str,
    value: f64,
) -> Result<()> {
    allowed
        .then_some(())
        .ok_or(Error::Parameter { name, range, value })
}

/// Refuses `value` unless it is positive and finite.
pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    require(
        value > 0.0 && value.is_finite(),
        name,
        "positive and finite",
        value,
    )
}
