//! Checks of a model of the sampling times.

use rand::RngExt;
use rand_distr::Poisson;
use rayon::prelude::*;
use skyshoe_stats::Seed;

use crate::scan::poisson_deviance;
use crate::{Check, Error, Window};

/// Sets the samples in each cell against Poisson replicates, given each draw's expected numbers.
///
/// `sampling_deviance` is large if single cells have too many or too few samples, as when samples
/// come in batches. `sampling_drift`, the largest gap between the running totals of observed and
/// expected samples, is large if the model is wrong over a long period.
///
/// # Errors
/// If there are fewer than two draws, or one lacks a finite, non-negative number for each cell.
pub fn check_sampling(
    samples: &[f64],
    expected: &[Vec<f64>],
    seed: Seed,
) -> Result<Vec<Check>, Error> {
    let measure = |(draw, expected): (usize, &Vec<f64>)| {
        let rng = &mut seed.index(draw as u64).rng();
        let count = |&mean: &f64| match mean {
            0.0 => Some(0.0),
            _ => Some(rng.sample(Poisson::new(mean).ok()?)),
        };
        let replicate: Option<Vec<f64>> = expected.iter().map(count).collect();
        let (draw, cells) = (draw + 1, samples.len());
        let replicate = (replicate.filter(|counts| counts.len() == cells))
            .ok_or(Error::Draw { draw, cells })?;
        Ok([deviance, drift]
            .map(|measure| (measure(samples, expected), measure(&replicate, expected))))
    };
    let values: Vec<_> =
        (expected.par_iter().enumerate().map(measure)).collect::<Result<_, Error>>()?;
    (["sampling_deviance", "sampling_drift"].iter().enumerate())
        .map(|(column, name)| Check::new(name, Window::ALL, values.iter().map(|row| row[column])))
        .collect()
}

fn deviance(counts: &[f64], expected: &[f64]) -> f64 {
    let cells = counts.iter().zip(expected);
    cells
        .map(|(&count, &mean)| poisson_deviance(count, mean))
        .sum()
}

fn drift(counts: &[f64], expected: &[f64]) -> f64 {
    let gaps = counts.iter().zip(expected).scan(0.0, |gap, (count, mean)| {
        *gap += count - mean;
        Some(gap.abs())
    });
    gaps.fold(0.0, f64::max)
}
