#![doc = include_str!("../README.md")]

mod data;
mod design;
mod error;
mod fit;
mod latent;
mod loci;
mod marginal;
mod model;
pub mod phylogeny;
mod polytomies;
mod pooled;
mod sampled;
mod settings;
mod terms;
pub mod tree;

pub use data::{Data, PosteriorTree};
pub use error::{Error, Result};
pub use fit::{Fit, FitRecord, Genealogies};
pub use latent::LatentTree;
pub use loci::{FittedLoci, Locus};
pub use marginal::{Evidence, MarginalLikelihood, weigh_models};
pub use model::Model;
pub use settings::{Polytomies, SamplerKind, Settings, Spacing};
pub use skyshoe_priors::{Family, MODELS, Order};
pub use skyshoe_samplers::{FieldSampler, Progress, Stage};
pub use terms::{Covariate, Explains, Preferential, SamplingModel, SamplingTimes, TermPriors};

// The crates whose types this one takes, so that a user needs no second dependency.
pub use skyshoe_genealogy as genealogy;
pub use skyshoe_priors as priors;
pub use skyshoe_samplers as samplers;
pub use skyshoe_sequence as sequence;
pub use skyshoe_stats as stats;
