//! Studies described in TOML.

use std::path::Path;

use serde::Deserialize;
use skyshoe_checks::Window;
use skyshoe_inference::{SamplerKind, Settings, Spacing};
use skyshoe_io::Source;
use skyshoe_priors::{Family, Order};

use crate::error::ensure;
use crate::{
    Error, Method, PredictiveChecks, Recipe, Result, Scenario, ShiftTest, Study, WindowAccuracy,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Design {
    seed: u64,
    replicates: usize,
    #[serde(default)]
    scenarios: Vec<String>,
    #[serde(default)]
    scenario: Vec<Recipe>,
    tips: Option<Vec<usize>>,
    priors: Option<Vec<Family>>,
    orders: Option<Vec<Order>>,
    grids: Option<Vec<GridDesign>>,
    samplers: Option<Vec<SamplerKind>>,
    #[serde(default)]
    windows: Vec<Bounds>,
    #[serde(default)]
    fit: Settings,
    checks: Option<ChecksDesign>,
    shift: Option<ShiftDesign>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct GridDesign {
    cells: Option<usize>,
    cutoff: Option<f64>,
    spacing: Option<Spacing>,
    boundaries: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ChecksDesign {
    draws: Option<usize>,
    #[serde(default)]
    windows: Vec<Bounds>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShiftDesign {
    at: f64,
    by: Vec<f64>,
    window: Bounds,
}

/// A window, written `[start, end]`. As a tuple, it would silently drop a third number.
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Bounds(Window);

impl TryFrom<Vec<f64>> for Bounds {
    type Error = String;

    fn try_from(ages: Vec<f64>) -> Result<Self, String> {
        let [start, end] = ages[..] else {
            return Err("a window is two ages, [start, end]".into());
        };
        Window::new(start, end)
            .map(Self)
            .map_err(|error| error.to_string())
    }
}

/// The lists that a design crosses, with the keys of `[fit]` that each would overwrite.
const FACTORS: [(&str, &[&str]); 4] = [
    ("priors", &["prior"]),
    ("orders", &["order"]),
    ("grids", &["cells", "cutoff", "spacing", "boundaries"]),
    ("samplers", &["sampler"]),
];

impl Study {
    /// Reads and checks a design file. Tables that it names are found relative to it.
    pub fn read(path: &Path) -> Result<Self> {
        let text = Source::open(path)?.settings_text()?;
        Self::from_toml(&text, path.parent().unwrap_or(path))
            .map_err(|error| error.within(path.display()))
    }

    /// Checks a design given as text. Tables that it names are found relative to `folder`.
    pub fn from_toml(text: &str, folder: &Path) -> Result<Self> {
        let syntax = |error: toml::de::Error| Error::Invalid(error.to_string().trim_end().into());
        let design: Design = toml::from_str(text).map_err(syntax)?;
        check_overwrites(&toml::from_str(text).map_err(syntax)?)?;

        let scenarios = design.scenarios(folder)?;
        let mut study = Self::new(design.seed, design.replicates, scenarios, design.methods()?)?;
        for Bounds(window) in design.windows {
            study = study.with_measure(WindowAccuracy(window))?;
        }
        if let Some(checks) = design.checks {
            let windows = checks.windows.into_iter().map(|bounds| bounds.0).collect();
            let draws = checks.draws.unwrap_or(1000);
            study = study.with_measure(PredictiveChecks::new(windows, draws)?)?;
        }
        if let Some(shift) = design.shift {
            study = study.with_measure(ShiftTest::new(shift.at, shift.by, shift.window.0)?)?;
        }
        Ok(study)
    }
}

impl Design {
    fn scenarios(&self, folder: &Path) -> Result<Vec<Scenario>> {
        let named = self.scenarios.iter().map(|name| Recipe {
            name: name.clone(),
            ..Recipe::default()
        });
        let mut scenarios = Vec::new();
        for recipe in named.chain(self.scenario.iter().cloned()) {
            let within = |error: Error| error.within(format_args!("scenario {:?}", recipe.name));
            let scenario = recipe.build(folder).map_err(within)?;
            let fixed = recipe.tips.is_some() || recipe.sampling_times.is_some();
            match &self.tips {
                Some(sizes) if !fixed => {
                    for &tips in sizes {
                        scenarios.push(scenario.clone().with_tips(tips).map_err(within)?);
                    }
                }
                _ => scenarios.push(scenario),
            }
        }
        Ok(scenarios)
    }

    /// Every combination, in the order of the published tables: priors change fastest.
    fn methods(&self) -> Result<Vec<Method>> {
        let mut all = vec![self.fit.clone()];
        cross(&mut all, &self.samplers, |fit, sampler| {
            fit.sampler = sampler
        })?;
        cross(&mut all, &self.grids, |fit, grid| {
            (fit.cells, fit.cutoff) = (grid.cells, grid.cutoff);
            (fit.spacing, fit.boundaries) = (grid.spacing, grid.boundaries);
        })?;
        cross(&mut all, &self.orders, |fit, order| fit.order = order)?;
        cross(&mut all, &self.priors, |fit, prior| fit.prior = prior)?;
        all.into_iter().map(Method::new).collect()
    }
}

/// Replaces each of `all` by one copy for each level of a factor, if that is given.
fn cross<T: Clone>(
    all: &mut Vec<Settings>,
    levels: &Option<Vec<T>>,
    set: impl Fn(&mut Settings, T),
) -> Result<()> {
    let Some(levels) = levels else { return Ok(()) };
    Study::check_method_count(all.len() * levels.len())?;
    for settings in std::mem::take(all) {
        for level in levels {
            let mut settings = settings.clone();
            set(&mut settings, level.clone());
            all.push(settings);
        }
    }
    Ok(())
}

fn check_overwrites(design: &toml::Table) -> Result<()> {
    let in_fit = |key: &str| design.get("fit").is_some_and(|fit| fit.get(key).is_some());
    for (factor, keys) in FACTORS {
        for key in keys {
            ensure!(
                !(design.contains_key(factor) && in_fit(key)),
                "`{key}` is set both in [fit] and by `{factor}`; keep one of them"
            );
        }
    }
    Ok(())
}
