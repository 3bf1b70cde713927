//! A posterior sample of trees: one fit for each, on one grid, pooled.
//!
//! The trees are alternatives, so their posteriors are mixed, not multiplied. Draws take the trees
//! in turn, so that every chain, and every stretch of one, holds the same mixture.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{Array2, Array3, s};
use rayon::prelude::*;
use skyshoe_genealogy::Events;
use skyshoe_samplers::{Progress, Stage};
use skyshoe_stats::{Draws, Summary};

use crate::error::in_order;
use crate::polytomies::Reading;
use crate::sampled::most_trees;
use crate::{Error, Fit, FitRecord, Genealogies, Model, PosteriorTree, Result};

/// The least number of pooled draws in a chain, unless the settings give one.
const DRAWS: usize = 1000;

/// What one tree's fit gives to the pool.
struct Share {
    record: FitRecord,
    /// The pooled draws that it supplies, counting through one chain after another.
    places: Vec<usize>,
    /// Their values, by parameter and place.
    values: Array2<f64>,
    genealogies: Vec<(usize, Events)>,
}

impl Model {
    pub(crate) fn fit_posterior(&self, set: &[PosteriorTree]) -> Result<Fit> {
        let readings = self.read_set(set)?;
        let mut by_height: Vec<&Reading> = readings.iter().collect();
        by_height.sort_by(|a, b| a.root_height().total_cmp(&b.root_height()));
        // The median tree sets the grid and the prior: a stray tree from burn-in should not.
        let design = self.design(by_height[by_height.len() / 2])?;

        let (trees, names) = (readings.len(), design.names());
        let per_chain = (self.settings.draws).unwrap_or(DRAWS.next_multiple_of(trees));
        let finished = AtomicUsize::new(0);
        let share = |(index, reading)| {
            let model = Self {
                seed: self.seed.child("posterior tree").index(index as u64),
                progress: Arc::new(|_| ()),
                ..self.clone()
            };
            let fit = model.fit_reading(design.clone(), reading)?;
            (self.progress)(Progress {
                stage: Stage::Sampling,
                done: finished.fetch_add(1, Ordering::Relaxed) + 1,
                total: trees,
            });
            Ok(Share::take(&fit, names.len(), index, trees, per_chain))
        };
        let shares = in_order(readings.par_iter().enumerate().map(share))?;
        pool(shares, names, per_chain)
    }

    pub(crate) fn read_set(&self, set: &[PosteriorTree]) -> Result<Vec<Reading>> {
        if set.is_empty() {
            return Err(Error::Settings(
                "the set of posterior trees is empty".into(),
            ));
        }
        let mut offsets = set.iter().map(|one| one.offset);
        if let Some(offset) = offsets.find(|offset| !(0.0..f64::MAX).contains(offset)) {
            return Err(Error::Settings(format!(
                "a posterior tree has the offset {offset}; it must be a finite age, at least 0"
            )));
        }
        set.iter()
            .map(|one| self.read(&one.tree, one.offset))
            .collect()
    }
}

impl Share {
    /// The part of the fit to tree number `index` of `trees` that goes into the pool.
    fn take(fit: &Fit, columns: usize, index: usize, trees: usize, per_chain: usize) -> Self {
        let draws = fit.draws();
        let places: Vec<usize> = (index..draws.chains() * per_chain).step_by(trees).collect();
        let paired = (most_trees(fit.events().tips()) / trees).max(1);
        let stride = places.len().div_ceil(paired);

        let mut values = Array2::zeros((columns, places.len()));
        let mut genealogies = Vec::new();
        for (rank, &place) in places.iter().enumerate() {
            let mut draw = place * draws.per_chain() / per_chain;
            if rank.is_multiple_of(stride) {
                let events;
                (draw, events) = paired_draw_near(fit, draw);
                genealogies.push((place, events.clone()));
            }
            let (chain, row) = (draw / draws.per_chain(), draw % draws.per_chain());
            let all = draws.values();
            (values.column_mut(rank)).assign(&all.slice(s![..columns, chain, row]));
        }
        Self {
            record: fit.record().clone(),
            places,
            values,
            genealogies,
        }
    }
}

/// The first draw from `draw` on whose times were kept, or else the last.
fn paired_draw_near(fit: &Fit, draw: usize) -> (usize, &Events) {
    match fit.genealogies() {
        Genealogies::Fixed(_) | Genealogies::Loci(_) => (draw, fit.events()),
        Genealogies::Sampled(kept) => {
            let next = kept.partition_point(|(other, _)| *other < draw);
            let (draw, events) = &kept[next.min(kept.len() - 1)];
            (*draw, events)
        }
    }
}

fn pool(shares: Vec<Share>, names: Vec<String>, per_chain: usize) -> Result<Fit> {
    let records: Vec<&FitRecord> = shares.iter().map(|share| &share.record).collect();

    let mut values = Array3::zeros((names.len(), records[0].settings.chains, per_chain));
    for share in &shares {
        for (place, column) in share.places.iter().zip(share.values.columns()) {
            (values.slice_mut(s![.., place / per_chain, place % per_chain])).assign(&column);
        }
    }
    let draws =
        Draws::new(names, values).map_err(|error| Error::Inconsistent(error.to_string()))?;

    let mut summaries = draws.summaries();
    for (parameter, summary) in summaries.iter_mut().enumerate() {
        judge_within(summary, records.iter().map(|one| one.summaries[parameter]));
    }
    let record = FitRecord {
        summaries,
        converged: records.iter().all(|one| one.converged),
        sampling_seconds: records.iter().map(|one| one.sampling_seconds).sum(),
        thin: records.iter().map(|one| one.thin).fold(1, usize::max),
        notices: notices(&records),
        pooled_trees: Some(records.len()),
        ..records[0].clone()
    };
    let genealogies = shares.into_iter().flat_map(|share| share.genealogies);
    Fit::from_parts(record, draws, Genealogies::Sampled(genealogies.collect()))
}

/// Gives a pooled summary the worst diagnostics of any one tree, as the trees ought to disagree.
fn judge_within(pooled: &mut Summary, within: impl Iterator<Item = Summary> + Clone) {
    // An undefined diagnostic is the worst of all, and `f64::max` would skip it.
    let worst = |of: fn(Summary) -> f64, pick: fn(f64, f64) -> f64| {
        let worse = |a: f64, b: f64| {
            if (a + b).is_nan() {
                f64::NAN
            } else {
                pick(a, b)
            }
        };
        within.clone().map(of).reduce(worse).unwrap_or(f64::NAN)
    };
    pooled.r_hat = worst(|one| one.r_hat, f64::max);
    pooled.ess_bulk = worst(|one| one.ess_bulk, f64::min);
    pooled.ess_tail = worst(|one| one.ess_tail, f64::min);
    pooled.frozen = within.clone().any(|one| one.frozen);
}

fn notices(records: &[&FitRecord]) -> Vec<String> {
    let trees = records.len();
    let mut notices = vec![format!(
        "{trees} posterior tree(s) were fitted one by one and pooled, and R-hat and ESS are \
         the worst within any tree; the trees already carry the population prior of the program \
         that made them, which pulls this estimate towards that one"
    )];
    let unconverged = records.iter().filter(|one| !one.converged).count();
    if unconverged > 0 {
        notices.push(format!(
            "the fits to {unconverged} of the {trees} trees did not converge"
        ));
    }
    let mut common = records[0].notices.clone();
    common.retain(|notice| records.iter().all(|one| one.notices.contains(notice)));
    notices.extend_from_slice(&common);
    // The rest hold each tree's own figures, so the fit with most of them speaks for all.
    let own = |one: &&'_ FitRecord| {
        Vec::from_iter(
            one.notices
                .iter()
                .filter(|notice| !common.contains(notice))
                .cloned(),
        )
    };
    let remarks: Vec<Vec<String>> = records
        .iter()
        .map(own)
        .filter(|own| !own.is_empty())
        .collect();
    for remark in remarks
        .iter()
        .max_by_key(|own| own.len())
        .into_iter()
        .flatten()
    {
        let count = remarks.len();
        notices.push(format!(
            "{count} of the {trees} fits gave notices of their own; in one, {remark}"
        ));
    }
    notices
}

#[cfg(test)]
mod tests {
    use skyshoe_genealogy::{Constant, Tree, simulate_tree};
    use skyshoe_stats::Seed;

    use super::*;
    use crate::tree::BinaryTree;
    use crate::tree::testing::assert_draws_match_their_trees;
    use crate::{Data, Settings};

    fn tree(size: f64, seed: u64) -> Tree {
        let samples: Vec<f64> = (0..100).map(|tip| 0.1 * f64::from(tip)).collect();
        simulate_tree(
            &samples,
            &Constant::new(size).unwrap(),
            &mut Seed::new(seed).rng(),
        )
        .unwrap()
    }

    fn fit(set: Vec<PosteriorTree>, draws: Option<usize>) -> Result<Fit> {
        let settings = Settings {
            cells: Some(4),
            draws,
            seed: Some(1),
            ..Settings::default()
        };
        Model::new(settings)?.fit(&Data::Posterior(set))
    }

    #[test]
    fn trees_that_disagree_give_a_mixture_that_has_converged() {
        let sizes = [0.1, 0.1, 10.0];
        let set = (0..).zip(sizes).map(|(seed, size)| tree(size, seed).into());
        let fit = fit(set.collect(), None).unwrap();
        assert!(fit.converged() && fit.summaries().iter().all(Summary::converged));
        for chain in fit.draws().parameter(1).rows() {
            assert_eq!(chain.len(), 1002);
            assert_eq!(chain.iter().filter(|&&log_ne| log_ne > 0.0).count(), 334);
        }
        let paired = fit.paired_draws(300);
        let large = paired.iter().filter(|(log_ne, _)| log_ne[1] > 0.0).count();
        assert_eq!(large, 100);
        assert!(fit.notices()[0].contains("already carry"));
    }

    #[test]
    fn spaced_draws_come_evenly_from_every_tree() {
        let set = (0..)
            .zip([0.1, 10.0])
            .map(|(seed, size)| tree(size, seed).into());
        let fit = fit(set.collect(), None).unwrap();
        for count in [2, 1000, 4000] {
            let draws = fit.spaced_draws(count);
            assert_eq!(
                draws.iter().filter(|log_ne| log_ne[1] > 0.0).count(),
                count / 2
            );
        }
        assert!(fit.spaced_indices(9999).eq(0..4000));
    }

    #[test]
    fn draws_stay_with_their_trees_through_offsets_and_polytomies() {
        let mut collapsed = BinaryTree::from_tree(&tree(1.0, 1)).unwrap();
        collapsed.set_age(120, collapsed.age(collapsed.parent(120).unwrap()));
        let set = vec![
            PosteriorTree {
                tree: tree(1.0, 0),
                offset: 0.5,
            },
            PosteriorTree {
                tree: collapsed.to_tree(&[]).unwrap(),
                offset: 0.25,
            },
        ];
        let fit = fit(set, Some(601)).unwrap();
        assert_eq!((fit.draws().chains(), fit.draws().per_chain()), (4, 601));
        assert_draws_match_their_trees(&fit);
        let mut youngest: Vec<f64> = (fit.paired_draws(50).iter())
            .map(|(_, events)| events.samples()[0])
            .collect();
        youngest.dedup();
        assert_eq!(youngest, [0.5, 0.25]);
        assert!(fit.notices().last().unwrap().starts_with("1 of the 2 fits"));
    }

    #[test]
    fn more_trees_than_draws_are_pooled_but_have_not_converged() {
        let fit = fit(vec![tree(1.0, 0).into(); 10], Some(2)).unwrap();
        assert!(fit.notices()[1].contains("10 of the 10 trees did not converge"));
        assert!(!fit.converged());
        assert_draws_match_their_trees(&fit);
    }

    #[test]
    fn an_empty_set_and_a_negative_offset_are_refused() {
        assert!(fit(Vec::new(), None).is_err());
        let early = PosteriorTree {
            tree: tree(1.0, 0),
            offset: -1.0,
        };
        assert!(
            fit(vec![early], None)
                .unwrap_err()
                .to_string()
                .contains("offset -1")
        );
    }
}
