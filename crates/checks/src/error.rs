/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a check or a criterion could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Sequences cannot be simulated on a drawn tree.
    #[error(transparent)]
    Sequence(#[from] skyshoe_sequence::Error),

    /// A window starts before the youngest sample, or nowhere.
    #[error("a window cannot start at {0}; ages count back from 0, the youngest sample")]
    WindowStart(f64),
    /// A window's ends are the wrong way round.
    #[error("the window {start}:{end} is reversed; give the younger age first, as {end}:{start}")]
    ReversedWindow {
        /// The age given first.
        start: f64,
        /// The age given second.
        end: f64,
    },
    /// A window holds no time.
    #[error("the window {start}:{end} is empty; its second age must be greater than its first")]
    EmptyWindow {
        /// The age given first.
        start: f64,
        /// The age given second.
        end: f64,
    },
    /// There are not enough draws for a variance.
    #[error("at least 2 posterior draws are needed, not {0}")]
    TooFewDraws(usize),
    /// A draw does not fit the grid.
    #[error("draw {draw} must hold one possible, finite value for each of the {cells} cells")]
    Draw {
        /// Which draw, counted from 1.
        draw: usize,
        /// The number of cells in the grid.
        cells: usize,
    },
    /// The loci do not fit their ploidy factors.
    #[error(
        "every draw needs one genealogy for each ploidy factor, and each factor must be positive"
    )]
    Loci,
    /// A discrepancy returned NaN.
    #[error("the discrepancy {name} is not a number for draw {draw}")]
    NotANumber {
        /// The discrepancy's name.
        name: String,
        /// Which draw, counted from 1.
        draw: usize,
    },
    /// An information criterion was asked of draws with different genealogies.
    #[error(
        "WAIC and LOO score the prediction of observed coalescent times, but here the times were \
         themselves sampled and differ from draw to draw"
    )]
    SampledTimes,
    /// The genealogy cannot be counted on the grid.
    #[error(transparent)]
    Genealogy(#[from] skyshoe_genealogy::Error),
}
