//! Tests through the public interface.

mod counts;
mod demography;
mod events;
mod grid;
mod simulate;
mod support;
mod tree;
