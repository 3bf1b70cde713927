//! Tests of the public interface.

mod check;
mod conjugate;
mod criteria;
mod discrepancy;
mod loci;
mod sampling;
mod scan;
