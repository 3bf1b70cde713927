/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a prior could not be built or sampled.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter lies outside the range in which the arithmetic is accurate.
    #[error("{name} is {value}; give a number from {lowest:e} to {highest:e}")]
    OutOfRange {
        /// The parameter.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least value allowed.
        lowest: f64,
        /// The greatest value allowed.
        highest: f64,
    },
    /// The cells' midpoints do not describe a grid.
    #[error("the cells' midpoints must be finite and increasing, and there must be at least one")]
    Midpoints,
    /// An order other than 1 or 2.
    #[error("the order is {0}; give 1 or 2")]
    Order(String),
    /// The Skygrid prior was asked for at order 2.
    #[error("the skygrid prior has order 1; for order 2 choose the gmrf prior")]
    SkygridOrder,
    /// A draw was asked of a prior that has no finite total mass.
    #[error("the skygrid prior is improper, so it cannot be sampled; choose gmrf or hsmrf")]
    Improper,
}

/// `value`, if it lies from `lowest` to `highest`.
pub(crate) fn within(
    name: &'static str,
    value: f64,
    lowest: f64,
    highest: f64,
) -> Result<f64, Error> {
    if (lowest..=highest).contains(&value) {
        Ok(value)
    } else {
        Err(Error::OutOfRange {
            name,
            value,
            lowest,
            highest,
        })
    }
}
