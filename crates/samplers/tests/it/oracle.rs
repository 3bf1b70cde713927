//! Posteriors of small problems, by weighting draws from the prior.

use rand::RngExt;
use rand_distr::{Cauchy, StandardNormal};
use skyshoe_priors::{FieldPrior, Level};
use skyshoe_samplers::{Covariate, Extensions, Likelihood, Response, Run};
use skyshoe_stats::{Random, Seed, ess_mean};

const DRAWS: usize = 400_000;

/// Prior draws of some named columns, each with its likelihood.
pub struct Weighted {
    names: Vec<String>,
    rows: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

fn log_likelihood(counts: &Likelihood, log_rate: impl Fn(usize) -> f64) -> f64 {
    let exposed = (0..counts.cells()).filter(|&cell| counts.exposure()[cell] > 0.0);
    exposed
        .map(|cell| {
            counts.events()[cell] * log_rate(cell) - counts.exposure()[cell] * log_rate(cell).exp()
        })
        .sum()
}

fn normal(prior: Level, rng: &mut Random) -> f64 {
    prior.mean() + rng.sample::<f64, _>(StandardNormal) / prior.precision().sqrt()
}

/// Draws each covariate's effect, and adds it to `values` and to `row`.
fn add_effects(covariates: &[Covariate], values: &mut [f64], row: &mut Vec<f64>, rng: &mut Random) {
    for covariate in covariates {
        let effect = normal(covariate.prior, rng);
        values
            .iter_mut()
            .zip(&covariate.values)
            .for_each(|(value, x)| *value += effect * x);
        row.push(effect);
    }
}

impl Weighted {
    pub fn new(prior: &FieldPrior, likelihood: &Likelihood, extensions: &Extensions) -> Self {
        let mut rng = Seed::new(99).rng();
        let draw = |_| {
            let mut field = prior.sample(&mut rng).unwrap();
            let mut added = Vec::new();
            add_effects(
                &extensions.covariates,
                &mut field.log_ne,
                &mut added,
                &mut rng,
            );
            let mut total = log_likelihood(likelihood, |cell| -field.log_ne[cell]);
            if let Some(sampling) = &extensions.sampling {
                let mut log_rates: Vec<f64> = match &sampling.response {
                    Response::Power {
                        reference,
                        exponent,
                    } => {
                        added.push(normal(*exponent, &mut rng));
                        field
                            .log_ne
                            .iter()
                            .map(|log_ne| added[added.len() - 1] * (log_ne - reference))
                            .collect()
                    }
                    Response::Adaptive(second) => {
                        let second = second.sample(&mut rng).unwrap();
                        added.push(second.global_scale);
                        field
                            .log_ne
                            .iter()
                            .zip(second.log_ne)
                            .map(|(size, per_sample)| size - per_sample)
                            .collect()
                    }
                };
                add_effects(&sampling.covariates, &mut log_rates, &mut added, &mut rng);
                total += log_likelihood(&sampling.counts, |cell| log_rates[cell]);
            }
            (
                [field.log_ne, vec![field.global_scale], added].concat(),
                if total.is_nan() { 0.0 } else { total.exp() },
            )
        };
        let (rows, weights) = (0..DRAWS).map(draw).unzip();
        let mut names = [
            skyshoe_samplers::field_names(prior.cells()),
            extensions.names(),
        ]
        .concat();
        names.retain(|name| {
            !name.contains("log_likelihood") && !name.starts_with("log_sampling_rate")
        });
        Self {
            names,
            rows,
            weights,
        }
    }

    /// The posterior where the youngest cells' log Ne is `known`, and the rest have no events.
    pub fn beyond(known: &[f64], prior: &FieldPrior, zeta: f64, likelihood: &Likelihood) -> Self {
        let mut rng = Seed::new(99).rng();
        let half_cauchy = |rng: &mut Random| rng.sample(Cauchy::new(0.0_f64, 1.0).unwrap()).abs();
        let draw = |_| {
            let global = zeta * half_cauchy(&mut rng);
            let (mut log_ne, mut change, mut log_weight) = (known[0], 0.0, 0.0);
            let mut row = Vec::new();
            for (cell, step) in (1..).zip(prior.steps()) {
                let local = if prior.has_local_scales() {
                    half_cauchy(&mut rng)
                } else {
                    1.0
                };
                let (mean, sd) = (log_ne + step.carry * change, step.weight * global * local);
                let next = if let Some(&value) = known.get(cell) {
                    log_weight -= 0.5 * ((value - mean) / sd).powi(2) + sd.ln();
                    value
                } else {
                    let value = mean + sd * rng.sample::<f64, _>(StandardNormal);
                    log_weight -= likelihood.exposure()[cell] * (-value).exp();
                    row.push(value);
                    value
                };
                (log_ne, change) = (next, next - log_ne);
            }
            row.push(global);
            (row, log_weight.exp())
        };
        let (rows, weights) = (0..DRAWS).map(draw).unzip();
        let names =
            skyshoe_samplers::field_names(prior.cells())[known.len()..=prior.cells()].to_vec();
        Self {
            names,
            rows,
            weights,
        }
    }

    /// HSMRF-1 on equal cells. The first `level` and the last measure log Ne as 0 with variance `noise`.
    /// Between them, a cell with these `events` and `exposure` has one with no data on each side.
    pub fn between(level: usize, noise: f64, zeta: f64, events: f64, exposure: f64) -> Self {
        let mut rng = Seed::new(99).rng();
        let draw = |_| {
            // The log of each half-Cauchy scale is drawn from a far wider logistic, and weighted back.
            let mut weight = 1.0;
            let [global, a, b, c, d] = [zeta, 1.0, 1.0, 1.0, 1.0].map(|centre| {
                let u: f64 = rng.random();
                let log = 3.0 * (u / (1.0 - u)).ln();
                weight /= log.cosh() * u * (1.0 - u);
                centre * log.exp()
            });
            let mut filtered = noise;
            for _ in 1..level {
                let predicted =
                    filtered + (global * rng.sample(Cauchy::new(0.0, 1.0).unwrap())).powi(2);
                weight /= (1.0 + predicted / noise).sqrt();
                filtered = predicted * noise / (predicted + noise);
            }
            let young = filtered + (global * a.hypot(b)).powi(2);
            let old = noise + (global * c.hypot(d)).powi(2);
            let log_ne =
                (young * old / (young + old)).sqrt() * rng.sample::<f64, _>(StandardNormal);
            weight *= (-events * log_ne - exposure * (-log_ne).exp()).exp() / (young + old).sqrt();
            (vec![log_ne, global], weight.max(0.0))
        };
        let (rows, weights) = (0..5 * DRAWS).map(draw).unzip();
        Self {
            names: vec![format!("log_ne_{}", level + 2), "global_scale".into()],
            rows,
            weights,
        }
    }

    /// The probability that a column is below a value, and its standard error.
    fn below(&self, column: usize, value: f64) -> (f64, f64) {
        let total: f64 = self.weights.iter().sum();
        let terms = || {
            self.rows
                .iter()
                .zip(&self.weights)
                .map(|(row, weight)| (f64::from(row[column] < value), weight / total))
        };
        let share: f64 = terms().map(|(below, weight)| below * weight).sum();
        (
            share,
            terms()
                .map(|(below, weight)| (weight * (below - share)).powi(2))
                .sum::<f64>()
                .sqrt(),
        )
    }

    /// The largest disagreement with a run in any column's quantiles, in standard errors.
    pub fn largest_z(&self, run: &Run) -> f64 {
        let mut largest: f64 = 0.0;
        for (column, name) in self.names.iter().enumerate() {
            let index = run.draws.position(name).unwrap();
            let summary = run.summaries[index];
            for (p, value) in [
                (0.025, summary.lower95),
                (0.5, summary.median),
                (0.975, summary.upper95),
            ] {
                let ess = ess_mean(
                    run.draws
                        .parameter(index)
                        .mapv(|draw| f64::from(draw < value))
                        .view(),
                );
                assert!(
                    ess > 500.0,
                    "{name} has too few effective draws to be tested: {ess}"
                );
                let (share, error) = self.below(column, value);
                largest =
                    largest.max((share - p).abs() / (error * error + p * (1.0 - p) / ess).sqrt());
            }
        }
        largest
    }
}
