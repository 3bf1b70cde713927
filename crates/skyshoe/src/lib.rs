#![doc = include_str!("../README.md")]

pub use skyshoe_priors as priors;
