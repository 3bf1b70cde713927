//! Information criteria of several runs, each set against the best.

use skyshoe_checks::{Loo, Posterior};
use skyshoe_inference::Fit;
use skyshoe_stats::{Criterion, Estimate, model_weights};

use crate::Error;

/// Enough for the Pareto diagnostic to reach its usual limit of 0.7.
const DRAWS: usize = 4000;

/// A larger tree gets fewer draws, to keep to this many densities: each of its terms is then nearly
/// constant between draws.
const MOST_DENSITIES: usize = 200_000_000;
const LEAST_DRAWS: usize = 250;

/// How well one run predicts the coalescent times, among those it was compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// By the widely applicable information criterion.
    pub waic: Score,
    /// By Pareto smoothed leave-one-out cross-validation.
    pub loo: Score,
    /// Twice the posterior variance of the total log-likelihood.
    pub p_eff: f64,
    /// The largest Pareto k of any coalescence.
    pub max_pareto_k: f64,
    /// How many coalescences have a Pareto k too high for their term of LOO to be trusted.
    pub high_pareto_k: usize,
}

/// One criterion for one run, on the deviance scale: smaller is better.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The criterion.
    pub criterion: Estimate,
    /// Its effective number of parameters.
    pub penalty: f64,
    /// How far it is above the best run's.
    pub difference: Estimate,
    /// The run's share of exp(-criterion / 2).
    pub weight: f64,
}

/// The standing of each fit. They must all be of the same, fixed coalescent times.
pub(super) fn rank(fits: &[&Fit]) -> Result<Vec<Standing>, Error> {
    let (mut waics, mut loos) = (Vec::new(), Vec::<Loo>::new());
    for fit in fits {
        let draws = fit.paired_loci((MOST_DENSITIES / fit.tips()).clamp(LEAST_DRAWS, DRAWS));
        let posterior = Posterior::of_loci(fit.grid(), &draws, fit.ploidy())?;
        waics.push(posterior.waic()?);
        loos.push(posterior.loo()?);
    }
    let by_waic = scores(&Vec::from_iter(&waics));
    let by_loo = scores(&Vec::from_iter(loos.iter().map(|loo| &loo.criterion)));
    let standing = |(index, fit): (usize, &&Fit)| Standing {
        waic: by_waic[index],
        loo: by_loo[index],
        p_eff: fit.p_eff(),
        max_pareto_k: loos[index]
            .pareto_k
            .iter()
            .copied()
            .fold(f64::NAN, f64::max),
        high_pareto_k: loos[index].unreliable(),
    };
    Ok(fits.iter().enumerate().map(standing).collect())
}

/// Draws that overflow leave a criterion undefined, which must not pass for the best.
pub(super) fn undefined_last(criterion: f64) -> f64 {
    criterion.min(f64::INFINITY)
}

fn scores(criteria: &[&Criterion]) -> Vec<Score> {
    let values: Vec<f64> = criteria
        .iter()
        .map(|c| undefined_last(c.estimate().value))
        .collect();
    let Some(best) = (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])) else {
        return Vec::new();
    };
    let score = |(criterion, weight): (&&Criterion, f64)| Score {
        criterion: criterion.estimate(),
        penalty: criterion.penalty(),
        difference: (criterion.minus(criteria[best])).expect("the same times give the same terms"),
        weight,
    };
    criteria
        .iter()
        .zip(model_weights(&values))
        .map(score)
        .collect()
}

#[cfg(test)]
mod tests {
    use skyshoe_stats::Term;

    use super::*;

    #[test]
    fn an_undefined_criterion_has_no_weight_and_is_not_the_best() {
        let [undefined, fine] =
            [f64::NAN, -1.0].map(|elpd| Criterion::from_iter([Term { elpd, penalty: 0.0 }]));
        let scores = scores(&[&undefined, &fine]);
        assert_eq!((scores[0].weight, scores[1].weight), (0.0, 1.0));
        assert_eq!(scores[1].difference.value, 0.0);
    }
}
