use std::path::{Path, PathBuf};

use serde::Deserialize;
use skyshoe_genealogy::{Exponential, Seasonal};
use skyshoe_io::{Source, Table};

use crate::catalogue::{shared, through};
use crate::error::ensure;
use crate::scenario::Curve;
use crate::{Error, Result, Sampling, Scenario, Sequencing};

/// A scenario as a design file or a command line describes it.
///
/// At most one of `base`, `curve`, `growth` and `cycles` gives the history; with none, `name` must
/// be a built-in scenario's. What is left unset comes from the built-in scenario. A history of your
/// own has 100 tips, all at time 0, or a tenth of them if `sampling_end` is given.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The scenario's name.
    pub name: String,
    /// A built-in scenario to start from.
    pub base: Option<String>,
    /// Points `(time, ne)` joined by straight lines in log Ne. Two at one time make a step.
    pub curve: Option<Listed<(f64, f64)>>,
    /// Exponential growth.
    pub growth: Option<Growth>,
    /// Seasonal cycles.
    pub cycles: Option<Cycles>,
    /// The number of tips.
    pub tips: Option<usize>,
    /// How many of them are sampled at time 0.
    pub at_zero: Option<usize>,
    /// The others are sampled between time 0 and this age.
    pub sampling_end: Option<f64>,
    /// They are sampled in proportion to this power of Ne: uniformly at 0.
    pub sampling_power: Option<f64>,
    /// The `time` of every tip, instead of the four settings above.
    pub sampling_times: Option<Listed<f64>>,
    /// Where the open cell starts. If it is infinite, cells run to the root.
    pub cutoff: Option<f64>,
    /// Sequences to evolve along each tree, and to fit in its place.
    pub sequences: Option<Sequencing>,
}

/// Values written in place, or kept in a table.
#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a file name or a list: of [time, ne] pairs for a curve, of numbers for sampling times"
)]
pub enum Listed<T> {
    /// The path of a table.
    File(PathBuf),
    /// The values themselves.
    Values(Vec<T>),
}

/// The parameters of [`Exponential`].
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    /// Ne at time 0.
    pub size: f64,
    /// The growth rate towards the present.
    pub rate: f64,
}

/// The parameters of [`Seasonal`].
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cycles {
    /// The geometric mean of Ne.
    pub size: f64,
    /// The amplitude of log Ne.
    pub amplitude: f64,
    /// The length of a cycle.
    pub period: f64,
}

impl Recipe {
    /// Checks and builds the scenario. Relative paths start at `folder`.
    pub fn build(&self, folder: &Path) -> Result<Scenario> {
        let (curve, usual, cutoff) = match self.own_curve(folder)? {
            Some(curve) => (curve, Sampling::uniform(100, 10, 0.0)?, None),
            None => {
                let base = Scenario::named(self.base.as_ref().unwrap_or(&self.name))?;
                (base.curve.clone(), base.sampling().clone(), base.cutoff())
            }
        };
        let cutoff = self
            .cutoff
            .or(cutoff)
            .filter(|&cutoff| cutoff != f64::INFINITY);
        Scenario::from_curve(&self.name, curve, self.sampling(&usual, folder)?)?
            .with_cutoff(cutoff)?
            .with_sequencing(self.sequences)
    }

    fn own_curve(&self, folder: &Path) -> Result<Option<Curve>> {
        let curve = match (&self.base, &self.curve, self.growth, self.cycles) {
            (_, None, None, None) => return Ok(None),
            (None, Some(Listed::Values(points)), None, None) => through(points),
            (None, Some(Listed::File(path)), None, None) => {
                let path = folder.join(path);
                let rows = read_columns(&path, ["time", "ne"])?;
                let points: Vec<_> = rows.into_iter().map(<(f64, f64)>::from).collect();
                through(&points).map_err(|error| error.within(path.display()))
            }
            (None, None, Some(Growth { size, rate }), None) => shared(Exponential::new(size, rate)),
            (None, None, None, Some(cycles)) => {
                shared(Seasonal::new(cycles.size, cycles.amplitude, cycles.period))
            }
            _ => Err(Error::Invalid(
                "give only one of base, curve, growth and cycles".into(),
            )),
        };
        curve.map(Some)
    }

    fn sampling(&self, usual: &Sampling, folder: &Path) -> Result<Sampling> {
        let shaped = self.at_zero.is_some() || self.sampling_power.is_some();
        if let Some(times) = &self.sampling_times {
            ensure!(
                !shaped && self.tips.is_none() && self.sampling_end.is_none(),
                "given sampling times leave nothing else to choose about the tips; remove the other sampling settings"
            );
            return match times {
                Listed::Values(times) => Sampling::at_times(times.clone()),
                Listed::File(path) => {
                    let path = folder.join(path);
                    Sampling::at_times(read_columns(&path, ["time"])?.into_flattened())
                        .map_err(|error| error.within(path.display()))
                }
            };
        }
        let usual = usual.with_tips(self.tips.unwrap_or(usual.tips()))?;
        let usual = usual.window().expect("default sampling times are random");
        let end = self.sampling_end.unwrap_or(usual.end);
        ensure!(
            end != 0.0 || !shaped || self.at_zero == Some(usual.tips),
            "all tips are at time 0 unless sampling has an end above 0; give one"
        );
        let at_zero = self.at_zero.unwrap_or(usual.at_zero);
        Sampling::proportional(usual.tips, at_zero, end, self.sampling_power.unwrap_or(0.0))
    }
}

fn read_columns<const N: usize>(path: &Path, names: [&str; N]) -> Result<Vec<[f64; N]>> {
    let mut table = Table::read(&mut Source::open(path)?)?;
    let columns = table.take_columns(names)?;
    // Every row is taken as one point or one tip, so a table whose rows mean more would be misread.
    for name in ["event", "count"] {
        ensure!(
            table.column(name)?.is_none(),
            "{}: the column `{name}` would be ignored; give one row for each tip or point, and remove it",
            path.display()
        );
    }
    let is_total = |cell: &str| ["total", "sum"].contains(&cell.to_lowercase().as_str());
    if let Some(row) = table.rows().last().filter(|row| row.cells().any(is_total)) {
        return Err(row.error("this row is a total; remove it").into());
    }
    let mut rows = vec![[0.0; N]; table.rows().len()];
    for (place, column) in columns.into_iter().enumerate() {
        for (row, number) in rows.iter_mut().zip(table.numbers(column)?) {
            row[place] = number;
        }
    }
    Ok(rows)
}
