#![doc = include_str!("../README.md")]

mod alignment;
mod dates;
mod error;
mod events;
mod format;
mod input;
pub mod limits;
mod message;
mod names;
mod options;
mod series;
mod shape;
mod source;
mod syntax;
mod table;
mod trees;
mod write;
mod write_nexus;

pub use alignment::{AlignmentInspection, inspect_alignment, lone_alignment, write_fasta};
pub use dates::{Calendar, DateOrder, Time, TimeUnit};
pub use error::{Error, Result};
pub use format::Format;
pub use input::{Genealogy, Input, Inspection, inspect, read};
pub use message::six_digits;
pub use shape::Shape;

pub use options::{Options, TreesAre};
pub use series::{Series, TimeOrigin, read_series};
pub use source::Source;
pub use table::{Row, Table};
pub use write::{spreadsheet_text, write_events, write_newick};
pub use write_nexus::NexusWriter;

use message::list_names;
use names::TipFilter;

// The crates whose types this one takes, so that a user needs no second dependency.
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_sequence as sequence;
