#![doc = include_str!("../README.md")]

mod axis;
mod canvas;
mod error;
#[cfg(feature = "export")]
mod export;
mod figure;
mod format;
mod legend;
mod numbers;
mod page;
mod plots;
mod table;

pub use axis::TimeAxis;
pub use error::{Error, Result};
pub use figure::Figure;
pub use format::Format;
pub use numbers::{probability, significant};
pub use page::Page;
pub use plots::{
    Cell, Curve, IntervalPlot, Misfit, Panel, Quantiles, ReplicatePlot, SeriesPlot, TracePlot,
    TrajectoryPlot,
};
pub use table::Table;
