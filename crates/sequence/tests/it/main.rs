//! Tests of alignments, likelihoods, simulation and statistics.

mod alignment;
mod likelihood;
mod simulation;
mod support;
