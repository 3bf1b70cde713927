//! Settings files.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use skyshoe_inference::{Covariate, Explains, Settings};
use skyshoe_io::{Options, Source, Time, TimeOrigin, read_series};
use toml::Table;

use crate::{Dataset, Error};

/// Everything that decides a run but its input files.
///
/// In TOML the keys of all the parts stand side by side, named as the command's options are.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The model and the sampler.
    pub settings: Settings,
    /// How to read the input.
    pub input: Options,
    /// Settings that may be dates, and so wait for the input's calendar.
    pub times: GridTimes,
    /// Tables of covariates, which wait for the calendar too.
    pub tables: CovariateTables,
}

/// The files that hold covariates: dated tables with a column for each.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct CovariateTables {
    /// Covariates of log Ne.
    pub covariates: Option<PathBuf>,
    /// Covariates of the intensity of sampling.
    pub sampling_covariates: Option<PathBuf>,
}

/// The times that shape the grid, each an age or a date.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct GridTimes {
    /// Where the open last cell starts.
    pub cutoff: Option<Time>,
    /// The boundaries between cells.
    pub boundaries: Option<Vec<Time>>,
}

impl Config {
    /// Reads a TOML file. Paths in it are relative to its directory.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let invalid = |problem: String| Error::Config {
            path: path.to_owned(),
            problem,
        };
        let mut config = Self::parse(&Source::open(path)?.settings_text()?).map_err(invalid)?;
        let folder = path.parent().unwrap_or(path);
        config.input = config.input.relative_to(folder);
        for table in [
            &mut config.tables.covariates,
            &mut config.tables.sampling_covariates,
        ]
        .into_iter()
        .flatten()
        {
            *table = folder.join(&table);
        }
        Ok(config)
    }

    /// Reads the input, and notes the tables of covariates among the files that a run must not replace.
    pub fn read_dataset(&self, paths: &[impl AsRef<Path>]) -> Result<Dataset, Error> {
        let mut dataset = Dataset::read(paths, &self.input)?;
        let tables = [&self.tables.covariates, &self.tables.sampling_covariates];
        dataset.provenance.tables = tables.into_iter().flatten().cloned().collect();
        Ok(dataset)
    }

    /// The settings, with the covariates read and dates turned into ages by the data's calendar.
    pub fn settings_for(&self, dataset: &Dataset) -> Result<Settings, Error> {
        let mut settings = self.settings.clone();
        let age = |time: &Time| match dataset.age(time)? {
            age if age < 0.0 => Err(Error::Invalid(format!(
                "{time} lies after the last sample, where the grid begins; give only earlier times for the cutoff and the boundaries"
            ))),
            age => Ok(age),
        };
        if let Some(cutoff) = &self.times.cutoff {
            settings.cutoff = Some(age(cutoff)?);
        }
        if let Some(times) = &self.times.boundaries {
            let mut ages = times.iter().map(age).collect::<Result<Vec<_>, _>>()?;
            // Dates are listed oldest first as a rule, and ages youngest first.
            ages.sort_by(f64::total_cmp);
            settings.boundaries = Some(ages);
        }
        for (table, explains) in [
            (&self.tables.covariates, Explains::Size),
            (&self.tables.sampling_covariates, Explains::Sampling),
        ] {
            if let Some(path) = table {
                settings
                    .covariates
                    .extend(self.covariates(path, explains, dataset)?);
            }
        }
        Ok(settings)
    }

    fn covariates(
        &self,
        path: &Path,
        explains: Explains,
        dataset: &Dataset,
    ) -> Result<Vec<Covariate>, Error> {
        let origin = TimeOrigin {
            date_order: self.input.date_order,
            ..dataset.provenance.timescale.origin()
        };
        let all = read_series(&mut Source::open(path)?, origin)?.into_iter();
        let covariates = all.map(|series| Covariate::new(series.name, explains, series.points));
        covariates
            .collect::<Result<_, _>>()
            .map_err(|error| Error::Config {
                path: path.to_owned(),
                problem: error.to_string(),
            })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let table: Table = text.parse().map_err(explain)?;
        // Unlike TOML, JSON keeps the names of options that are not set.
        let input_keys = serde_json::json!(Options::default());
        let [mut settings, mut input, mut times, mut tables] =
            std::array::from_fn(|_| Table::new());
        for (key, value) in table {
            let key = key.to_lowercase().replace('-', "_");
            let part = match key.as_str() {
                "cutoff" | "boundaries" => &mut times,
                "covariates" | "sampling_covariates" => &mut tables,
                _ if input_keys.get(&key).is_some() => &mut input,
                _ => &mut settings,
            };
            if part.insert(key.clone(), value).is_some() {
                return Err(format!("`{key}` is set twice"));
            }
        }
        Ok(Self {
            settings: convert(settings)?,
            input: convert(input)?,
            times: convert(times)?,
            tables: convert(tables)?,
        })
    }
}

fn convert<T: DeserializeOwned>(table: Table) -> Result<T, String> {
    table
        .try_into()
        .map_err(|error| explain(error).replace('\n', " "))
}

/// The parser's message. It quotes the faulty line, which in a file of another kind can be endless.
fn explain(error: toml::de::Error) -> String {
    let message = error.to_string();
    let lines = message
        .lines()
        .map(|line| &line[..line.floor_char_boundary(500)]);
    lines.collect::<Vec<_>>().join("\n")
}
