//! The readers and writers, on small files in the styles of the programs that write them.

mod alignments;
mod branches;
mod calendars;
mod dates;
mod formats;
mod loci;
mod posterior;
mod round_trips;
mod series;
mod support;
mod tables;
