//! Agreement with counts, ζ and posteriors that other programs computed.

use anyhow::{Result, bail, ensure};
use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::Deserialize;
use skyshoe::genealogy::Events;
use skyshoe::inference::{Data, Family, Fit, MODELS, Model, Order, SamplerKind, Settings};
use skyshoe::io::{Genealogy, Options};
use skyshoe::stats::{Draws, ess_quantile};
use skyshoe::{Dataset, Run};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::workspace::{read_table, shared};

/// Compare counts, zeta and the 16 posteriors with the reference
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t)]
    sampler: SamplerKind,
    /// Draws per chain; by default each fit runs until it converges
    #[arg(long)]
    draws: Option<usize>,
    /// Only the fits whose name holds this text, such as "hcv GMRF"
    #[arg(long, default_value = "")]
    only: String,
}

/// A reference data set.
#[derive(Deserialize)]
pub struct Case {
    #[serde(rename = "case")]
    pub name: String,
    pub cells: usize,
    level_mean: f64,
    zeta_order1: f64,
    zeta_order2: f64,
}

#[derive(Deserialize)]
struct Counts {
    coalescences: f64,
    exposure: f64,
}

/// A row of a reference posterior, which names its case or its model.
#[derive(Deserialize)]
pub struct Quantiles {
    pub case: Option<String>,
    prior: Option<Family>,
    order: Option<Order>,
    pub variable: String,
    q025: f64,
    q25: f64,
    q50: f64,
    q75: f64,
    q975: f64,
    ess_bulk: f64,
}

impl Quantiles {
    pub fn z_scores<'a>(&self, draws: &'a Draws) -> Result<impl Iterator<Item = f64> + use<'a>> {
        let Some(column) = draws.position(&self.variable) else {
            bail!("no column {}", self.variable)
        };
        let quantiles = [self.q025, self.q25, self.q50, self.q75, self.q975];
        Ok(quantile_z_scores(
            draws.parameter(column),
            quantiles,
            self.ess_bulk,
        ))
    }
}

pub fn cases() -> Result<Vec<Case>> {
    read_table(&shared().join("reference/cases.tsv"))
}

impl Case {
    pub fn events(&self) -> Result<Events> {
        let folder = if self.name == "piecewise-constant" {
            "reference"
        } else {
            "data/faulkner"
        };
        let path = shared()
            .join(folder)
            .join(format!("{}.events.tsv", self.name));
        match skyshoe::io::read(&[path], &Options::default())?.genealogy {
            Genealogy::Events(events) => Ok(events),
            _ => bail!("{} is not an event table", self.name),
        }
    }

    fn table<Row: serde::de::DeserializeOwned>(&self, kind: &str) -> Result<Vec<Row>> {
        read_table(&shared().join(format!("reference/{}.{kind}.tsv", self.name)))
    }

    /// The largest relative error of the counts and of ζ.
    fn errors(&self, fit: &Fit) -> Result<(f64, f64)> {
        let relative = |ours: f64, theirs: f64| {
            if ours == theirs {
                0.0
            } else {
                (ours / theirs - 1.0).abs()
            }
        };
        let (ours, theirs) = (fit.counts(), self.table::<Counts>("counts")?);
        ensure!(
            theirs.len() == fit.grid().cells()
                && (fit.record().level_mean - self.level_mean).abs() < 1e-7
        );
        let counts = theirs.iter().enumerate().map(|(cell, theirs)| {
            relative(ours.coalescences[cell], theirs.coalescences)
                .max(relative(ours.exposure[cell], theirs.exposure))
        });
        let zeta = if fit.settings().order == Order::First {
            self.zeta_order1
        } else {
            self.zeta_order2
        };
        Ok((
            counts.fold(0.0, f64::max),
            relative(fit.zeta().unwrap_or(0.0), zeta),
        ))
    }

    /// Each reference quantile's distance from ours, in standard errors.
    fn z_scores(&self, fit: &Fit) -> Result<Vec<f64>> {
        let mut scores = Vec::new();
        for row in self.table::<Quantiles>("posterior")? {
            if row.prior.zip(row.order) == Some((fit.settings().prior, fit.settings().order)) {
                scores.extend(row.z_scores(fit.draws())?);
            }
        }
        Ok(scores)
    }
}

/// How far the shares of `draws` below another run's 2.5%, 25%, 50%, 75% and 97.5% quantiles are
/// from those levels, in standard errors that allow for both runs' effective sizes.
pub fn quantile_z_scores(
    draws: ArrayView2<f64>,
    quantiles: [f64; 5],
    their_ess: f64,
) -> impl Iterator<Item = f64> {
    [0.025, 0.25, 0.5, 0.75, 0.975]
        .into_iter()
        .zip(quantiles)
        .map(move |(level, quantile): (f64, f64)| {
            let share =
                draws.iter().filter(|&&draw| draw < quantile).count() as f64 / draws.len() as f64;
            // The arcsine makes a share's error the same at every level, and nearly normal in the tails.
            let distance = 2.0 * (share.sqrt().asin() - level.sqrt().asin()).abs();
            distance / (ess_quantile(draws, level).recip() + their_ess.recip()).sqrt()
        })
}

/// The |z| that chance exceeds once in a hundred runs of this many comparisons.
pub fn z_limit(comparisons: usize) -> f64 {
    -Normal::standard().inverse_cdf(0.005 / comparisons as f64)
}

impl Args {
    pub fn run(self) -> Result<()> {
        let cases = cases()?;
        let fits = cases.iter().flat_map(|case| {
            MODELS.map(|(prior, order)| {
                (
                    format!("{} {}", case.name, prior.name(order)),
                    case,
                    prior,
                    order,
                )
            })
        });
        let fits: Vec<_> = fits.filter(|fit| fit.0.contains(&self.only)).collect();
        let comparisons: usize = fits.iter().map(|fit| 5 * (fit.1.cells + 1)).sum();
        let limit = z_limit(comparisons);
        println!(
            "{:28} {:>8} {:>8} {:>9} largest |z| (limit {limit:.2} for {comparisons} quantiles)",
            "", "counts", "zeta", "converged"
        );
        let agreements = fits.par_iter().map(|&(ref name, case, prior, order)| {
            let settings = Settings {
                prior,
                order,
                cells: Some(case.cells),
                sampler: self.sampler,
                draws: self.draws,
                seed: Some(1),
                ..Settings::default()
            };
            let fit = Model::new(settings)?.fit(&Data::from(case.events()?))?;
            let ((counts, zeta), z) = (
                case.errors(&fit)?,
                case.z_scores(&fit)?.into_iter().fold(0.0, f64::max),
            );
            println!(
                "{name:28} {counts:8.0e} {zeta:8.0e} {:>9} {z:.2}",
                fit.converged()
            );
            // The slower samplers need agree only where they converge.
            let posterior = if fit.converged() {
                z < limit
            } else {
                self.sampler != SamplerKind::Collapsed
            };
            Ok(counts < 1e-9 && zeta < 1e-4 && posterior)
        });
        ensure!(
            agreements
                .collect::<Result<Vec<_>>>()?
                .iter()
                .all(|&agrees| agrees),
            "some fit disagrees with the reference"
        );
        Ok(())
    }
}

/// The reference cases, and convergence under defaults on the paper's two real genealogies.
pub fn validate() -> Result<()> {
    Args {
        sampler: SamplerKind::Collapsed,
        draws: Some(5000),
        only: String::new(),
    }
    .run()?;
    for file in ["bison_mcc_tree.nexus", "hcv.events.tsv"] {
        let dataset = Dataset::read(
            &[shared().join("data/faulkner").join(file)],
            &Options::default(),
        )?;
        for (prior, order) in MODELS {
            let run = Run::new(
                &Model::new(Settings {
                    prior,
                    order,
                    seed: Some(1),
                    ..Settings::default()
                })?,
                &dataset,
            )?;
            let fit = run.fit();
            println!(
                "{file} {}: {} sweeps, converged: {}",
                fit.name(),
                fit.record().thin * fit.draws().per_chain(),
                fit.converged()
            );
            ensure!(fit.converged(), "a default fit did not converge");
        }
    }
    Ok(())
}
