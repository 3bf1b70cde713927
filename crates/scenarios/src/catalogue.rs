//! The built-in scenarios.

use std::sync::Arc;

use skyshoe_genealogy::{
    self as genealogy, Constant, Demography, Exponential, LogLinear, Seasonal, Smooth,
};

use crate::scenario::Curve;
use crate::{Error, Result, Sampling, Scenario};

/// Name, (tips, those at time 0, end of sampling), cutoff, curve.
type Entry = (
    &'static str,
    (usize, usize, f64),
    f64,
    fn() -> Result<Curve>,
);

const REJOINDER: (usize, usize, f64) = (500, 50, 8.0);

const CATALOGUE: &[Entry] = &[
    // The rejoinder's four, on cells 0.08 wide.
    ("constant", REJOINDER, 7.92, || shared(Constant::new(0.55))),
    ("piecewise-constant", REJOINDER, 7.92, || {
        through(&[(4.0, 1.0), (4.0, 0.1)])
    }),
    ("linear-constant", REJOINDER, 7.92, || {
        through(&[(2.5, 1.0), (5.5, 0.1)])
    }),
    ("linear", REJOINDER, 7.92, || {
        through(&[(0.0, 1.0), (8.0, 0.1)])
    }),
    // The four of Faulkner, Magee, Shapiro and Minin (2020).
    ("bottleneck", (500, 50, 8.0), 8.5, bottleneck),
    ("boom-bust", (2000, 50, 11.8), 12.0, boom_bust),
    (
        "broken-exponential",
        (1000, 100, 7.8),
        8.0,
        broken_exponential,
    ),
    (
        "nonstationary-gp",
        (2000, 200, 11.8),
        12.0,
        nonstationary_gp,
    ),
    // Two shapes that are common in epidemics.
    ("exponential-growth", REJOINDER, 7.92, || {
        shared(Exponential::new(4.0, 0.5))
    }),
    ("seasonal", REJOINDER, 7.92, || {
        shared(Seasonal::new(0.4, 1.0, 2.0))
    }),
];

impl Scenario {
    /// The names of the built-in scenarios.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CATALOGUE.iter().map(|entry| entry.0)
    }

    /// A built-in scenario, with its usual sampling scheme and cutoff.
    pub fn named(name: &str) -> Result<Self> {
        let entry = CATALOGUE.iter().find(|entry| entry.0 == name);
        let &(_, (tips, at_zero, end), cutoff, curve) = entry.ok_or_else(|| {
            let names = Self::names().collect::<Vec<_>>().join(", ");
            Error::Invalid(format!(
                "no built-in scenario is named {name:?}; they are {names}"
            ))
        })?;
        Self::from_curve(name, curve()?, Sampling::uniform(tips, at_zero, end)?)?
            .with_cutoff(Some(cutoff))
    }
}

fn bottleneck() -> Result<Curve> {
    through(&[(4.0, 1.0), (4.0, 0.1), (6.0, 0.1), (6.0, 1.0)])
}

fn boom_bust() -> Result<Curve> {
    // No lineage survives to the horizon: the chance is below exp(-100).
    shared(Smooth::new(64.0, |time| {
        0.4 + 0.25 * ((5.5 - time) / 3.0).sin() + 0.75 * (-(time - 5.0).powi(2) / 0.4).exp()
    }))
}

fn broken_exponential() -> Result<Curve> {
    through(&[(0.0, 0.3), (4.5, 0.45), (5.0, 0.15), (10.0, 0.8)])
}

/// The paper's own draw cannot be recovered, so this is another from the same process.
fn nonstationary_gp() -> Result<Curve> {
    #[allow(clippy::approx_constant, reason = "these are random numbers")]
    let sizes = include!("nonstationary_gp.in");
    let times = (0..).map(|step| f64::from(step) / 20.0);
    through(&times.zip(sizes).collect::<Vec<_>>())
}

pub(crate) fn through(points: &[(f64, f64)]) -> Result<Curve> {
    shared(LogLinear::new(points))
}

pub(crate) fn shared(
    curve: genealogy::Result<impl Demography + Send + Sync + 'static>,
) -> Result<Curve> {
    Ok(Arc::new(curve?))
}
