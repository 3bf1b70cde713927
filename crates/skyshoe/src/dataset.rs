//! Input that is ready to fit, and what a run remembers of it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::Tree;
use skyshoe_inference::phylogeny::DatedAlignment;
use skyshoe_inference::{Data, Locus, Model, PosteriorTree};
use skyshoe_io::{Genealogy, Input, Options, Time};

use crate::{Error, Timescale};

/// Stands in for an alignment's root in telling a bare year, such as 1950, from an age, such as 200.
const UNKNOWN_ROOT: f64 = 250.0;

/// A genealogy or an alignment with its calendar and its origin.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub(crate) data: Data,
    pub(crate) provenance: Provenance,
    root_height: f64,
}

/// Where a run's data came from, and what its ages mean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The files, as they were named.
    pub files: Vec<String>,
    /// The tables of covariates, where [`Config`](crate::Config) read them.
    #[serde(default)]
    pub tables: Vec<PathBuf>,
    /// How they were read.
    pub options: Options,
    /// SHA-256 of the data as read. Runs on the same data have the same hash.
    pub hash: String,
    /// The unit and the origin of ages.
    pub timescale: Timescale,
    /// What was found, assumed or changed in reading.
    pub notices: Vec<String>,
}

impl Dataset {
    /// Reads a dated tree, a set of trees, an event table or an alignment. The path `-` is standard input.
    pub fn read(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, Error> {
        let mut dataset = Self::try_from(skyshoe_io::read(paths, options)?)?;
        let names = paths.iter().map(|path| path.as_ref().display().to_string());
        dataset.provenance.files = names.collect();
        dataset.provenance.options = options.clone();
        Ok(dataset)
    }

    /// Where the data came from.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// Refuses, without sampling, data that are beyond what the model can fit.
    pub fn check(&self, model: &Model) -> Result<(), Error> {
        Ok(model.check(&self.data)?)
    }

    /// The age that a time, which may be a date, stands for in these data.
    pub fn age(&self, time: &Time) -> Result<f64, Error> {
        self.provenance.timescale.age(time, self.root_height)
    }
}

impl TryFrom<Input> for Dataset {
    type Error = Error;

    fn try_from(input: Input) -> Result<Self, Error> {
        let (root_height, data) = match input.genealogy {
            Genealogy::Events(events) => (events.root_height(), Data::Events(events)),
            Genealogy::Tree(tree) => (tree.root_height(), Data::Tree(tree)),
            Genealogy::Sequences(alignment, ages) => {
                let oldest = ages
                    .iter()
                    .map(|range| range[1])
                    .fold(UNKNOWN_ROOT, f64::max);
                let dated =
                    DatedAlignment::new(alignment, ages).map_err(skyshoe_inference::Error::from)?;
                (oldest, dated.into())
            }
            Genealogy::Posterior(trees) => {
                let oldest = oldest_root(&trees);
                let trees = trees
                    .into_iter()
                    .map(|(tree, offset)| PosteriorTree { tree, offset });
                (oldest, Data::Posterior(trees.collect()))
            }
            Genealogy::Loci { trees, ploidy } => {
                let oldest = oldest_root(&trees);
                let loci = trees.into_iter().zip(ploidy);
                let loci = loci.map(|((tree, offset), ploidy)| Locus {
                    tree,
                    offset,
                    ploidy,
                });
                (oldest, Data::Loci(loci.collect()))
            }
        };
        let provenance = Provenance {
            files: Vec::new(),
            tables: Vec::new(),
            options: Options::default(),
            hash: input.hash,
            timescale: Timescale {
                calendar: input.calendar,
                unit: input.time_unit,
                youngest_age: input.youngest_age,
            },
            notices: input.notices,
        };
        Ok(Self {
            data,
            provenance,
            root_height,
        })
    }
}

fn oldest_root(trees: &[(Tree, f64)]) -> f64 {
    let roots = trees
        .iter()
        .map(|(tree, offset)| tree.root_height() + offset);
    roots.fold(0.0, f64::max)
}

impl Provenance {
    /// Every file that was read.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let extras = self.options.paths().chain(&self.tables).cloned();
        self.files.iter().map(PathBuf::from).chain(extras)
    }
}
