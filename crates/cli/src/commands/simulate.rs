//! `skyshoe simulate`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skyshoe::files::NewDirectory;
use skyshoe::report::significant;
use skyshoe::scenarios::{Listed, Recipe, Scenario, Sequencing, Study};
use skyshoe::simulation::{replace_data_set, write_data_set};

use crate::{Outcome, console};

/// Simulate a dated tree from a known population history
///
/// Writes tree.nwk, events.tsv, truth.tsv (the true curve) and simulation.tsv (the seed).
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sampling").multiple(true))]
pub struct Args {
    #[arg(help = scenario_help())]
    scenario: String,
    /// The directory to create
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Number of tips [default: the scenario's, or 100]
    #[arg(long, value_name = "N")]
    tips: Option<usize>,
    /// How many of the tips are sampled at time 0
    #[arg(long, value_name = "N", group = "sampling")]
    at_zero: Option<usize>,
    /// Sample the other tips between time 0 and this age; 0 samples all at once
    #[arg(long, value_name = "T", group = "sampling")]
    sampling_end: Option<f64>,
    /// Sample them in proportion to this power of Ne [default: 0, uniformly]
    #[arg(
        long,
        value_name = "P",
        group = "sampling",
        allow_negative_numbers = true
    )]
    sampling_power: Option<f64>,
    /// A table whose `time` column has the age of every tip
    #[arg(long, value_name = "FILE", group = "sampling")]
    sampling_times: Option<PathBuf>,
    /// Also evolve sequences of this length along the tree: alignment.fasta and ages.tsv
    #[arg(
        long,
        value_name = "L",
        requires = "clock_rate",
        conflicts_with = "design"
    )]
    sites: Option<usize>,
    /// Their substitutions per site per unit of time
    #[arg(long, value_name = "R", requires = "sites")]
    clock_rate: Option<f64>,
    /// Their ratio of transition to transversion rates [default: 4]
    #[arg(long, value_name = "K", requires = "sites")]
    kappa: Option<f64>,
    /// The shape of their gamma distribution of rates [default: one rate for all sites]
    #[arg(long, value_name = "A", requires = "sites")]
    gamma_shape: Option<f64>,
    /// Random seed [default: the design's, or random and recorded]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Take the scenario and the seed from a study's design, to export its data sets
    #[arg(long, value_name = "DESIGN.toml", conflicts_with = "sampling")]
    design: Option<PathBuf>,
    /// Which data set, as a study with the same seed numbers them
    #[arg(long, value_name = "R", default_value = "1")]
    replicate: NonZeroUsize,
    /// Replace a data set that is already in DIR
    #[arg(long)]
    force: bool,
}

fn scenario_help() -> String {
    let names = Scenario::names().collect::<Vec<_>>().join(", ");
    format!("A table with the columns `time` and `ne`, or one of: {names}")
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (scenario, seed) = match &self.design {
            Some(path) => self.in_design(path)?,
            None => (
                self.recipe().build(Path::new(""))?,
                rand::random::<u32>().into(),
            ),
        };
        let seed = self.seed.unwrap_or(seed);
        let directory = if self.force {
            let tables = self.sampling_times.iter().map(PathBuf::as_path);
            let inputs: Vec<&Path> = tables.chain([Path::new(&self.scenario)]).collect();
            replace_data_set(&self.out, &inputs)?
        } else {
            NewDirectory::create(&self.out)?
        };
        let tree = write_data_set(&scenario, seed, self.replicate.get(), directory)?;
        console::print(format_args!(
            "Simulated {} tips with seed {seed}; the root is at age {}. Wrote {}",
            scenario.tips(),
            significant(tree.root_height()),
            self.out.display()
        ))?;
        Ok(Outcome::Success)
    }

    fn recipe(&self) -> Recipe {
        let path = Path::new(&self.scenario);
        let built_in = Scenario::names().any(|name| name == self.scenario);
        let is_table = !built_in && (path.exists() || path.extension().is_some());
        Recipe {
            // The name picks the random stream, so renaming a table must not change it.
            name: if is_table { "curve" } else { &self.scenario }.to_owned(),
            curve: is_table.then(|| Listed::File(path.to_owned())),
            tips: self.tips,
            at_zero: self.at_zero,
            sampling_end: self.sampling_end,
            sampling_power: self.sampling_power,
            sampling_times: self.sampling_times.clone().map(Listed::File),
            sequences: self
                .sites
                .zip(self.clock_rate)
                .map(|(sites, clock_rate)| Sequencing {
                    sites,
                    clock_rate,
                    kappa: self.kappa,
                    gamma_shape: self.gamma_shape,
                    frequencies: None,
                }),
            ..Recipe::default()
        }
    }

    fn in_design(&self, path: &Path) -> Result<(Scenario, u64)> {
        let study = Study::read(path)?;
        let scenario = study.scenarios().iter().find(|scenario| {
            scenario.name() == self.scenario && self.tips.is_none_or(|tips| tips == scenario.tips())
        });
        let scenario = scenario.with_context(|| {
            let known = study
                .scenarios()
                .iter()
                .map(|s| format!("{} ({} tips)", s.name(), s.tips()));
            let known = known.collect::<Vec<_>>().join(", ");
            format!("{} has no such scenario; it has {known}", path.display())
        })?;
        Ok((scenario.clone(), study.seed()))
    }
}
