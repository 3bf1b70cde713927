//! Posterior predictive checks on the sequences themselves.

use rayon::prelude::*;
use skyshoe_genealogy::Tree;
use skyshoe_sequence::{Alignment, SiteModel, Statistic, simulate_alignment};
use skyshoe_stats::Seed;

use crate::{Check, Error, Window};

/// Compares each [`Statistic`] of an alignment with its value on one replicate for each draw.
///
/// A draw is a tree, whose tips are in the order of the alignment, and the model drawn with it.
/// Cells that are missing or ambiguous in the data are masked on both sides, so that both are
/// measured alike. Runs on the current rayon pool, and does not depend on its size.
pub fn check_sequences(
    alignment: &Alignment,
    draws: &[(Tree, SiteModel)],
    seed: Seed,
) -> Result<Vec<Check>, Error> {
    let measure = |sequences: &Alignment| {
        let masked = sequences.masked_by(alignment);
        Statistic::ALL.map(|statistic| statistic.of(&masked))
    };
    let replicated: Vec<_> = (draws.par_iter().enumerate())
        .map(|(draw, (tree, model))| {
            let rng = &mut seed.index(draw as u64).rng();
            Ok(measure(&simulate_alignment(
                tree,
                model,
                alignment.sites(),
                rng,
            )?))
        })
        .collect::<Result<_, Error>>()?;
    let check = |(column, (statistic, observed)): (usize, (Statistic, f64))| {
        Check::new(
            statistic.name(),
            Window::ALL,
            replicated.iter().map(|row| (observed, row[column])),
        )
    };
    Statistic::ALL
        .into_iter()
        .zip(measure(alignment))
        .enumerate()
        .map(check)
        .collect()
}
