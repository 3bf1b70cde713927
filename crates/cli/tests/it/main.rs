//! The `skyshoe` binary, run as a user runs it.

mod alignments;
mod checks;
mod degenerate;
mod extensions;
mod fit;
mod formats;
mod inputs;
mod loci;
mod plot;
mod safety;
mod simulate;
mod study;
mod support;
mod trends;
mod usage;
