//! Tests of the public interface.

mod criteria;
mod diagnostics;
mod fixture;
mod seed;
