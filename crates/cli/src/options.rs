//! The options that choose a model and its input, for every subcommand that fits.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use skyshoe::inference::phylogeny::SubstitutionModel;
use skyshoe::inference::{Polytomies, Preferential, SamplerKind, Spacing};
use skyshoe::io::{Options, Time};
use skyshoe::priors::{Family, Order};
use skyshoe::{Config, GridTimes};

#[derive(clap::Args)]
pub struct FitOptions {
    /// Read settings from a TOML file; options given here override it
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    grid: GridOptions,
    #[command(flatten)]
    sequences: SequenceOptions,

    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    input: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
struct ModelOptions {
    /// The field: hsmrf allows abrupt change, gmrf is smooth, skygrid is BEAST's [default: hsmrf]
    #[arg(long, ignore_case = true, value_parser = choice::<Family>(&["hsmrf", "gmrf", "skygrid"]))]
    prior: Option<Family>,
    /// Shrink changes of level (1) or of slope (2) [default: 1]
    #[arg(long, value_parser = choice::<Order>(&["1", "2"]))]
    order: Option<Order>,
    /// The scale of the global scale's half-Cauchy prior [default: calibrated on the data]
    #[arg(long, value_name = "Z", value_parser = positive)]
    zeta: Option<f64>,
    /// The prior mean of the youngest cell's log Ne [default: the estimate of a constant size]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    level_mean: Option<f64>,
    /// The prior standard deviation of the youngest cell's log Ne [default: 10]
    #[arg(long, value_name = "SD", value_parser = positive)]
    level_sd: Option<f64>,
    /// Read a polytomy as unknown times (soft) or as simultaneous coalescences (hard) [default: soft]
    #[arg(long, ignore_case = true, value_parser = choice::<Polytomies>(&["soft", "hard"]))]
    polytomies: Option<Polytomies>,
    /// Mutations per lineage per unit of time, for soft polytomies [default: estimated]
    #[arg(long, value_name = "R", value_parser = positive)]
    mutation_rate: Option<f64>,
    /// Model the sampling times as following a power of Ne (plain), or Ne times a changing effort (adaptive)
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "plain")]
    #[arg(ignore_case = true, value_parser = choice::<Preferential>(&["plain", "adaptive"]))]
    preferential: Option<Preferential>,
    /// A table with a date or age column, and a column for each covariate of log Ne
    #[arg(long, value_name = "FILE")]
    covariates: Option<PathBuf>,
    /// The same, for covariates of the intensity of sampling; needs --preferential
    #[arg(long, value_name = "FILE")]
    sampling_covariates: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Grid")]
struct GridOptions {
    /// The number of cells [default: 100]
    #[arg(long, value_name = "H")]
    cells: Option<NonZeroUsize>,
    /// An age or a date beyond which one open cell covers all time [default: cells end at the root]
    #[arg(long, value_name = "T")]
    cutoff: Option<Time>,
    /// Cells of equal width, or widening with age [default: equal, unless nearly all coalescences are recent]
    #[arg(long, ignore_case = true, value_parser = choice::<Spacing>(&["equal", "log"]))]
    spacing: Option<Spacing>,
    /// Your own boundaries between cells: ages or dates, separated by commas
    #[arg(long, value_name = "T,...", value_delimiter = ',', conflicts_with_all = ["cells", "cutoff", "spacing"])]
    boundaries: Option<Vec<Time>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Alignments")]
struct SequenceOptions {
    /// jc, hky or gtr, with +g4 for gamma rates and +i for invariant sites [default: hky+g4]
    #[arg(long, value_name = "MODEL")]
    substitution: Option<SubstitutionModel>,
    /// Substitutions per site per unit of time [default: estimated from the dates]
    #[arg(long, value_name = "R", value_parser = positive)]
    clock_rate: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingOptions {
    /// How the field is sampled [default: collapsed]
    #[arg(long, ignore_case = true, value_parser = choice::<SamplerKind>(&["collapsed", "elliptical", "nuts"]))]
    sampler: Option<SamplerKind>,
    /// The number of chains [default: 4]
    #[arg(long, value_name = "N")]
    chains: Option<NonZeroUsize>,
    /// Sweeps to discard from the start of each chain [default: automatic]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,
    /// Keep every K-th sweep [default: automatic]
    #[arg(long, value_name = "K")]
    thin: Option<NonZeroUsize>,
    /// Draws to keep per chain, with no extension [default: run until converged]
    #[arg(long, value_name = "N")]
    draws: Option<NonZeroUsize>,
    /// The seed, which alone decides the draws [default: random, and recorded]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl FitOptions {
    /// The settings file, or the defaults, with these options laid over it.
    pub fn into_config(self) -> Result<Config> {
        let mut config = self
            .config
            .map(Config::read)
            .transpose()?
            .unwrap_or_default();
        self.model.apply(&mut config);
        self.grid.apply(&mut config);
        self.sequences.apply(&mut config);
        self.sampling.apply(&mut config);
        config.input = self.input.or(config.input);
        Ok(config)
    }
}

impl ModelOptions {
    fn apply(
        self,
        Config {
            settings, tables, ..
        }: &mut Config,
    ) {
        set(&mut settings.prior, self.prior);
        set(&mut settings.order, self.order);
        set(&mut settings.zeta, self.zeta);
        set(&mut settings.level_mean, self.level_mean);
        set(&mut settings.level_sd, self.level_sd);
        set(&mut settings.polytomies, self.polytomies);
        set(&mut settings.mutation_rate, self.mutation_rate);
        set(&mut settings.preferential, self.preferential);
        set(&mut tables.covariates, self.covariates);
        set(&mut tables.sampling_covariates, self.sampling_covariates);
    }
}

impl GridOptions {
    fn apply(
        self,
        Config {
            settings, times, ..
        }: &mut Config,
    ) {
        // The two ways to give a grid exclude each other, so either displaces the file's other.
        if self.boundaries.is_some() {
            (settings.cells, settings.spacing) = Default::default();
            *times = GridTimes {
                cutoff: None,
                boundaries: self.boundaries,
            };
        } else if self.cells.is_some() || self.cutoff.is_some() || self.spacing.is_some() {
            times.boundaries = None;
            set(&mut settings.cells, self.cells.map(NonZeroUsize::get));
            settings.spacing = self.spacing.or(settings.spacing);
            set(&mut times.cutoff, self.cutoff);
        }
    }
}

impl SequenceOptions {
    fn apply(self, Config { settings, .. }: &mut Config) {
        set(&mut settings.substitution, self.substitution);
        // A fixed rate displaces the file's prior.
        if self.clock_rate.is_some() {
            (settings.clock_rate, settings.priors.clock_rate) = (self.clock_rate, None);
        }
    }
}

impl SamplingOptions {
    fn apply(self, Config { settings, .. }: &mut Config) {
        set(&mut settings.sampler, self.sampler);
        set(&mut settings.chains, self.chains);
        set(&mut settings.warmup, self.warmup);
        set(&mut settings.thin, self.thin.map(NonZeroUsize::get));
        set(&mut settings.draws, self.draws.map(NonZeroUsize::get));
        set(&mut settings.seed, self.seed);
    }
}

/// Overrides a setting if its option was given.
fn set<T>(setting: &mut T, option: Option<impl Into<T>>) {
    if let Some(value) = option {
        *setting = value.into();
    }
}

/// Parses one of the names, which help and completions then list.
fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.to_lowercase().parse())
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|&x: &f64| x > 0.0 && x.is_finite());
    number.ok_or("it must be a positive number, such as 0.02")
}
