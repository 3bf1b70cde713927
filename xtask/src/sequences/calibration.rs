//! Simulation-based calibration of the whole model, from the field down to the sequences.

use anyhow::Result;
use rand::RngExt;
use rand_distr::{Distribution as _, Gamma};
use skyshoe::genealogy::{CellCounts, Piecewise, simulate_tree};
use skyshoe::inference::phylogeny::{Ancestors, DatedAlignment, Distribution, SequencePriors};
use skyshoe::inference::{Family, Fit, Model, Order, Settings};
use skyshoe::sequence::{
    Discretization, SiteModel, SiteRates, Substitution, log_likelihood, simulate_alignment,
};
use skyshoe::stats::Seed;

use crate::calibration::{self, Truth, design, ensure_uniform, p_values};

const SITES: usize = 120;
/// Each tip's range of ages, youngest first. Three are partial.
const AGES: [[f64; 2]; 7] = [
    [0.0; 2],
    [0.0; 2],
    [0.1, 0.7],
    [0.8; 2],
    [0.9, 1.5],
    [1.6; 2],
    [1.7, 2.5],
];

/// The shape of every gamma prior, and the concentration of the frequencies' prior.
const SHAPE: f64 = 4.0;
/// The scales of those priors.
const CLOCK_RATE: f64 = 0.01;
const KAPPA: f64 = 1.0;
const GAMMA_SHAPE: f64 = 0.25;

/// Simulation-based calibration with an estimated clock and partial dates, for both likelihoods
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 300)]
    data_sets: usize,
    /// Sweeps between the draws that are ranked
    #[arg(long, default_value_t = 20)]
    thin: usize,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let gamma = |scale| Distribution::Gamma {
            shape: SHAPE,
            scale,
        };
        let mut all = Vec::new();
        for (prior, ancestors) in [
            (Family::Hsmrf, Ancestors::Summed),
            (Family::Gmrf, Ancestors::Sampled),
        ] {
            let priors = SequencePriors {
                kappa: gamma(KAPPA),
                gamma_shape: gamma(GAMMA_SHAPE),
                clock_rate: Some(gamma(CLOCK_RATE)),
                frequencies: SHAPE,
                ..SequencePriors::default()
            };
            let settings = Settings {
                zeta: Some(0.02),
                chains: 1,
                warmup: Some(200),
                draws: Some(99),
                substitution: "hky+g2".parse()?,
                ancestors,
                priors,
                ..calibration::settings(prior, Order::First, self.thin)
            };
            let name = format!("{}, ancestors {ancestors:?}", prior.name(Order::First));
            all.extend(p_values(&name, self.data_sets, |seed| {
                trial(&settings, seed)
            })?);
        }
        ensure_uniform(&all)
    }
}

pub fn validate() -> Result<()> {
    Args {
        data_sets: 60,
        thin: 8,
    }
    .run()
}

fn trial(settings: &Settings, seed: Seed) -> Result<Option<(Fit, Vec<Truth>)>> {
    let ((grid, prior), rng) = (design(settings)?, &mut seed.rng());
    let field = prior.sample(rng)?;
    let samples = AGES.map(|[youngest, oldest]| rng.random_range(youngest..=oldest));
    let tree = simulate_tree(&samples, &Piecewise::new(&grid, &field.log_ne)?, rng)?;

    let unit = Gamma::new(SHAPE, 1.0)?;
    let [clock_rate, kappa, shape] =
        [CLOCK_RATE, KAPPA, GAMMA_SHAPE].map(|scale| scale * unit.sample(rng));
    let weights = [(); 4].map(|()| unit.sample(rng));
    let frequencies = weights.map(|weight| weight / weights.iter().sum::<f64>());
    let rates = SiteRates::gamma(shape, 2, Discretization::Mean)?;
    let model = SiteModel::new(Substitution::hky(kappa, frequencies)?, rates, clock_rate)?;
    let alignment = simulate_alignment(&tree, &model, SITES, rng)?;
    // Saturated sequences fit a tree of any height. A rule on the data alone biases nothing.
    if 3 * alignment.variable_sites() > 2 * SITES {
        return Ok(None);
    }

    let truths = [
        ("log_ne_1", field.log_ne[0]),
        ("log_ne_20", field.log_ne[19]),
        ("global_scale", field.global_scale),
        (
            "log_likelihood",
            CellCounts::new(&tree.events()?, &grid).log_likelihood(&field.log_ne),
        ),
        ("root_height", tree.root_height()),
        ("tree_length", tree.total_length()),
        (
            "sequence_log_likelihood",
            log_likelihood(&alignment, &tree, &model)?,
        ),
        ("clock_rate", clock_rate),
        ("kappa", kappa),
        ("gamma_shape", shape),
        ("frequency_a", frequencies[0]),
    ];
    let model = Model::new(Settings {
        seed: Some(seed.child("fit").value()),
        ..settings.clone()
    })?;
    let fit = model.fit(&DatedAlignment::new(alignment, AGES.to_vec())?.into())?;
    Ok(Some((
        fit,
        truths.map(|(name, value)| (name.to_owned(), value)).into(),
    )))
}
