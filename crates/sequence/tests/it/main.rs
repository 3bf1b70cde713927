//! Tests of alignments, likelihoods, simulation and statistics.

mod alignment;
mod likelihood;
mod mapping;
mod simulation;
mod support;
