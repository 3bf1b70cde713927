//! The analyses of Faulkner, Magee, Shapiro and Minin (2020), and Figure 2 of their rejoinder.

use std::fs;

use anyhow::{Context, Result, ensure};
use skyshoe::inference::{MODELS, Order, Settings};
use skyshoe::report::{Figure, ReplicatePlot};
use skyshoe::sequence::Statistic;
use skyshoe::stats::quantile;
use skyshoe::{Assessment, CheckOptions, Comparison, Destination, Earlier, Run};

use super::{Case, kept};
use crate::workspace::root;

/// The rejoinder's p-values, in the order of the statistics and then of the models.
const PUBLISHED: [[f64; 4]; 5] = [
    [0.055, 0.071, 0.051, 0.067],
    [0.966, 0.965, 0.976, 0.975],
    [0.419, 0.457, 0.419, 0.469],
    [0.527, 0.526, 0.555, 0.579],
    [0.106, 0.113, 0.102, 0.092],
];

/// Fit the paper's four models, draw them in docs/figures, and check the HCV fits
///
/// The runs are kept in target/sequences; delete them to fit again.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_values = ["bison", "hcv"])]
    cases: Vec<Case>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        for case in self.cases {
            let runs = fit(case)?;
            let panel = |figure: Figure, run: &Run| figure.panel(run.fit().name(), run.plot());
            save(
                &runs.iter().fold(Figure::grid(2).share_rows(), panel),
                &case.name(),
            )?;
            weigh(&runs)?;
            if case == Case::Hcv {
                check(&runs)?;
            }
            ensure!(
                runs.iter().all(|run| run.fit().converged()),
                "not every model converged"
            );
        }
        Ok(())
    }
}

fn save(figure: &Figure, name: &str) -> Result<()> {
    Ok(fs::write(
        root().join(format!("docs/figures/{name}.svg")),
        figure.to_svg(),
    )?)
}

fn fit(case: Case) -> Result<Vec<Run>> {
    let (dataset, first_order) = case.load("")?;
    let second_zeta = if case == Case::Hcv { 0.001 } else { 0.00085 };
    let mut runs = Vec::new();
    for (prior, order) in MODELS {
        let zeta = if order == Order::First {
            first_order.zeta
        } else {
            Some(second_zeta)
        };
        let settings = Settings {
            prior,
            order,
            zeta,
            ..first_order.clone()
        };
        let name = format!("{}-{}", case.name(), prior.name(order));
        let run =
            Destination::new(kept(&name), Earlier::Resume)?
                .fit(settings, &dataset, |model| model)?;
        let sweeps = run.fit().draws().per_chain() * run.fit().record().thin;
        println!(
            "{name}: {sweeps} sweeps a chain. {}",
            run.describe().last().context("no verdict")?
        );
        println!("  {}", features(&run));
        runs.push(run);
    }
    Ok(runs)
}

/// The extremes of the median curve, and the median over draws of the time of the peak.
fn features(run: &Run) -> String {
    let fit = run.fit();
    let medians: Vec<f64> = fit.trajectory().iter().map(|cell| cell.median).collect();
    let peak = |values: &[f64]| {
        (0..values.len()).fold(0, |best, cell| {
            if values[cell] > values[best] {
                cell
            } else {
                best
            }
        })
    };
    let (ages, negated): (_, Vec<f64>) = (
        fit.grid().midpoints(),
        medians.iter().map(|value| -value).collect(),
    );
    let when = |age: f64| {
        run.timescale()
            .calendar
            .as_ref()
            .map_or(age, |calendar| calendar.decimal_year(age))
    };
    let at = |cell: usize| format!("{:.0} at {:.0}", medians[cell].exp(), when(ages[cell]));

    let draws = 0..fit.draws().total();
    let mut peaks: Vec<f64> = draws.map(|draw| ages[peak(&fit.log_ne(draw))]).collect();
    peaks.sort_by(f64::total_cmp);
    format!(
        "latest {}, lowest {}, highest {}; median time of the peak {:.0}",
        at(0),
        at(peak(&negated)),
        at(peak(&medians)),
        when(quantile(&peaks, 0.5))
    )
}

/// Prints the models' probabilities, from two seeds.
fn weigh(runs: &[Run]) -> Result<()> {
    let names: Vec<String> = runs.iter().map(|run| run.fit().name()).collect();
    let labelled: Vec<_> = names.iter().map(String::as_str).zip(runs).collect();
    let brief = CheckOptions {
        draws: 2,
        ..CheckOptions::default()
    };
    for seed in [1, 2] {
        let comparison = Comparison::new(&labelled, &brief)?.with_evidence(Some(seed));
        println!(
            "{}",
            comparison.evidence_table().context("no probabilities")?
        );
        let mut evidence = comparison.evidence().into_iter().flatten();
        ensure!(
            evidence.all(|one| one.marginal.converged),
            "the estimates are not reliable"
        );
    }
    Ok(())
}

fn check(runs: &[Run]) -> Result<()> {
    let assessments = runs
        .iter()
        .map(|run| Assessment::new(run, &CheckOptions::default()));
    let assessments = assessments.collect::<Result<Vec<_>, _>>()?;
    let (mut figure, mut agrees) = (Figure::grid(runs.len()).share_rows(), true);
    for (statistic, published) in Statistic::ALL.into_iter().zip(PUBLISHED) {
        print!("{:22}", statistic.name());
        for (assessment, published) in assessments.iter().zip(published) {
            let check = assessment
                .checks()
                .iter()
                .find(|check| check.name() == statistic.name());
            let check = check.context("a sequence check is missing")?;
            print!(" {:.3} ({published:.3})", check.p_value());
            // The other two are not defined as the rejoinder's were.
            let is_comparable = !matches!(statistic, Statistic::Multinomial | Statistic::TajimasD);
            agrees &= !is_comparable || (check.p_value() - published).abs() <= 0.1;
            let plot = ReplicatePlot::new(
                check.name(),
                check.observed(),
                check.replicated(),
                check.p_value(),
            );
            figure = figure.panel(assessment.run().fit().name(), plot);
        }
        println!();
    }
    save(&figure, "hcv-checks")?;
    ensure!(
        agrees,
        "a p-value is more than 0.1 from the published one, in brackets"
    );
    Ok(())
}
