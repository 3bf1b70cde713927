//! Numbers for the claims that the rejoinder makes from one data set of each scenario.

use anyhow::{Context, Result};
use skyshoe::report::Table;
use skyshoe::scenarios::{Group, Results};
use skyshoe::simulation;

/// Scenario, metric, and pairs of models of which the first is claimed to have the lower value.
type Claim = (
    &'static str,
    &'static str,
    &'static [(&'static str, &'static str)],
);

const SECOND_ORDER_LOWER: &[(&str, &str)] = &[
    ("GMRF-2", "GMRF-1"),
    ("GMRF-2", "HSMRF-1"),
    ("HSMRF-2", "GMRF-1"),
    ("HSMRF-2", "HSMRF-1"),
];
const STAIRS: &[(&str, &str)] = &[
    ("GMRF-2", "GMRF-1"),
    ("HSMRF-2", "GMRF-1"),
    ("GMRF-1", "HSMRF-1"),
];

const CLAIMS: [Claim; 6] = [
    (
        "constant",
        "mciw",
        &[("GMRF-1", "HSMRF-1"), ("GMRF-2", "HSMRF-2")],
    ),
    (
        "piecewise-constant",
        "mad",
        &[
            ("HSMRF-1", "HSMRF-2"),
            ("HSMRF-2", "GMRF-1"),
            ("HSMRF-2", "GMRF-2"),
        ],
    ),
    ("linear-constant", "mad_2.5_5.5", SECOND_ORDER_LOWER),
    ("linear", "mad", SECOND_ORDER_LOWER),
    ("linear-constant", "roughness_2.5_5.5", STAIRS),
    ("linear", "roughness", STAIRS),
];

/// Order 1 is claimed to keep its coverage on the log-linear stretches.
const COVERAGE: [(&str, &str); 2] = [
    ("linear-constant", "envelope_2.5_5.5"),
    ("linear", "envelope"),
];

pub fn claims(results: &Results, groups: &[Group]) -> Result<()> {
    // `groups` has only the differences from the first model.
    let all_pairs: Vec<Group> = (0..results.groups())
        .map(|i| results.group(i))
        .collect::<Result<_, _>>()?;
    let models = groups[0].methods.iter().map(|method| method.name.as_str());
    let mut means = Table::new(["scenario", "metric"].into_iter().chain(models));
    let measured = CLAIMS
        .iter()
        .map(|claim| (claim.0, claim.1))
        .chain(COVERAGE);
    for (scenario, metric) in measured {
        let values = super::group(groups, scenario)?
            .methods
            .iter()
            .map(|method| {
                let mean = method.means[metric];
                format!("{:.4} ± {:.4}", mean.value(), mean.error())
            });
        means = means.row(
            [scenario.to_owned(), metric.to_owned()]
                .into_iter()
                .chain(values),
        );
    }

    let mut verdicts = Table::new([
        "scenario",
        "metric",
        "claim",
        "paired difference",
        "verdict",
    ]);
    for (scenario, metric, pairs) in CLAIMS {
        for &(lower, higher) in pairs {
            let (gap, error) =
                difference(super::group(&all_pairs, scenario)?, metric, higher, lower)?;
            let verdict = match gap / error {
                2.0.. => "holds",
                ..-2.0 => "does not hold",
                _ => "undecided",
            };
            let (claim, gap) = (
                format!("{lower} < {higher}"),
                format!("{gap:.4} ± {error:.4}"),
            );
            verdicts = verdicts.row([scenario, metric, &claim, &gap, verdict]);
        }
    }
    println!("{means}\n\n{verdicts}");

    let figure = crate::workspace::root().join("docs/figures/rejoinder.svg");
    Ok(simulation::trajectories(results, groups)?.save(&figure)?)
}

/// The mean and standard error of `first` minus `second`.
fn difference(group: &Group, metric: &str, first: &str, second: &str) -> Result<(f64, f64)> {
    let signed = group.differences.iter().find_map(|pair| {
        let names = (pair.method.as_str(), pair.baseline.as_str());
        let sign = f64::from(names == (first, second)) - f64::from(names == (second, first));
        let mean = pair.means[metric];
        (sign != 0.0).then(|| (sign * mean.value(), mean.error()))
    });
    signed.with_context(|| format!("the design lacks {first} or {second}"))
}
