//! The record of what a study's directory is for.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use skyshoe_inference::Settings;
use skyshoe_stats::Seed;

use super::Study;
use crate::error::ensure;
use crate::{Error, Result, Scenario};

const FILE: &str = "study.json";
const FORMAT_VERSION: u32 = 1;

/// All that decides a study's results, and all that collecting them needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    format_version: u32,
    pub seed: u64,
    pub replicates: usize,
    pub scenarios: Vec<PlannedScenario>,
    pub methods: Vec<PlannedMethod>,
    measures: Vec<String>,
    pub columns: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlannedScenario {
    pub name: String,
    pub tips: usize,
    fingerprint: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlannedMethod {
    pub name: String,
    pub sampler: String,
    pub settings: Settings,
}

/// A fit's place in a plan. Each part counts from 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    pub scenario: usize,
    pub replicate: usize,
    pub method: usize,
}

impl Plan {
    fn new(study: &Study) -> Self {
        let scenarios = study.scenarios.iter().map(|scenario| PlannedScenario {
            name: scenario.name().to_owned(),
            tips: scenario.tips(),
            fingerprint: fingerprint(scenario),
        });
        let methods = study.methods.iter().map(|method| PlannedMethod {
            name: method.name(),
            sampler: method.sampler_name(),
            settings: method.settings.clone(),
        });
        Self {
            format_version: FORMAT_VERSION,
            seed: study.seed,
            replicates: study.replicates,
            scenarios: scenarios.collect(),
            methods: methods.collect(),
            measures: study
                .measures
                .iter()
                .map(|measure| format!("{measure:?}"))
                .collect(),
            columns: study.columns(),
        }
    }

    /// The plan in a directory, if there is one.
    pub fn read(directory: &Path) -> Result<Option<Self>> {
        let path = directory.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(Error::file("read", &path))?,
        };
        let plan = serde_json::from_slice::<Self>(&bytes).ok();
        let plan = plan.filter(|plan| plan.format_version == FORMAT_VERSION);
        let plan = plan.filter(|plan| (1..=Study::MAX_FITS).contains(&plan.fits()));
        ensure!(
            plan.is_some(),
            "{} is damaged, or was written by a newer skyshoe",
            path.display()
        );
        Ok(plan)
    }

    fn write(&self, directory: &Path) -> Result<()> {
        let path = directory.join(FILE);
        let write = || {
            let mut file = AtomicWriteFile::open(&path)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.commit()
        };
        write().map_err(Error::file("write", &path))
    }

    pub fn fits(&self) -> usize {
        self.replicates
            .saturating_mul(self.scenarios.len() * self.methods.len())
    }

    /// Fits are ordered by scenario, then replicate, then method.
    pub fn position(&self, slot: Slot) -> usize {
        (slot.scenario * self.replicates + slot.replicate) * self.methods.len() + slot.method
    }

    pub fn slot(&self, position: usize) -> Slot {
        let data_set = self.data_set(position);
        Slot {
            scenario: data_set / self.replicates,
            replicate: data_set % self.replicates,
            method: position % self.methods.len(),
        }
    }

    pub fn data_set(&self, position: usize) -> usize {
        position / self.methods.len()
    }

    /// A hash of all but the replicate that decides a row. Rows carry it, so that one from another
    /// design is never mistaken for one of this.
    pub fn key(&self, slot: Slot) -> u64 {
        let parts = (
            (self.seed, &self.measures, &self.columns),
            &self.scenarios[slot.scenario],
            &self.methods[slot.method],
        );
        hash(&serde_json::to_string(&parts).expect("a plan is plain data"))
    }

    /// The first thing in `old` that this plan alters or drops.
    fn change_from(&self, old: &Self) -> Option<String> {
        let scenario = old.scenarios.iter().find(|s| !self.scenarios.contains(s));
        let method = old.methods.iter().find(|m| !self.methods.contains(m));
        Some(if old.seed != self.seed {
            format!("the seed was {}", old.seed)
        } else if old.replicates > self.replicates {
            format!("it had {} replicates", old.replicates)
        } else if (&old.measures, &old.columns) != (&self.measures, &self.columns) {
            "its windows, checks or other measures differ".into()
        } else if let Some(PlannedScenario { name, tips, .. }) = scenario {
            format!("the scenario {name:?} with {tips} tips is altered or gone")
        } else if let Some(PlannedMethod { name, .. }) = method {
            format!("the method {name:?} is altered or gone")
        } else if self.fits() == old.fits() && self != old {
            "its scenarios or methods are in another order".into()
        } else {
            return None;
        })
    }
}

impl Study {
    /// Records the design in a new or empty directory, or checks it against the one recorded there.
    pub fn prepare(&self, directory: &Path) -> Result<()> {
        self.claim(directory, false).map(drop)
    }

    /// As [`Study::prepare`], but the design may have gained replicates, scenarios or methods.
    ///
    /// Finished fits are kept.
    pub fn extend(&self, directory: &Path) -> Result<()> {
        self.claim(directory, true).map(drop)
    }

    pub(super) fn claim(&self, directory: &Path, may_grow: bool) -> Result<Plan> {
        fs::create_dir_all(directory).map_err(Error::file("create", directory))?;
        // Looked at first: a shard that starts at the same moment writes the plan before all else.
        let occupied = is_occupied(directory).map_err(Error::file("read", directory))?;
        let plan = Plan::new(self);
        match Plan::read(directory)? {
            Some(old) if old == plan => return Ok(plan),
            Some(old) => match plan.change_from(&old) {
                Some(change) => {
                    let directory = directory.to_owned();
                    return Err(Error::Changed { directory, change });
                }
                None if !may_grow => return Err(Error::Grown(directory.to_owned())),
                None => {}
            },
            None => {
                ensure!(
                    !occupied,
                    "{} holds files that are not a study's; choose a new or empty directory",
                    directory.display()
                );
            }
        }
        plan.write(directory)?;
        Ok(plan)
    }
}

/// Hidden files do not count: another shard may be in the middle of writing the plan.
fn is_occupied(directory: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(directory)? {
        if !entry?.file_name().as_encoded_bytes().starts_with(b".") {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A curve may be a closure, so it is known by what it does: the ages at which it accumulates
/// given intensities. They are rounded, because the last bit of `exp` differs between machines.
fn fingerprint(scenario: &Scenario) -> u64 {
    let curve = scenario.demography();
    let mut text = format!("{:?} {:?}", scenario.sampling(), scenario.cutoff());
    text.extend(
        scenario
            .sequencing()
            .map(|sequencing| format!(" {sequencing:?}")),
    );
    for step in -80..=80 {
        let age = curve.advance(0.0, (f64::from(step) / 4.0).exp2());
        text += &format!(" {age:.8e}");
    }
    hash(&text)
}

fn hash(text: &str) -> u64 {
    Seed::new(0).child(text).value()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored studies hold this text, so a renamed field must not change it.
    #[test]
    fn a_design_is_known_by_the_same_words_in_every_release() {
        let design = "
            seed = 1
            replicates = 1
            windows = [[4, 6]]
            checks = { draws = 10, windows = [[4, 5]] }
            shift = { at = 4, by = [0.1], window = [3.5, 6.5] }

            [[scenario]]
            name = 'outbreak'
            curve = [[0, 5], [4, 5], [4, 0.5]]
            tips = 20
            sampling_end = 8
            sampling_power = 1
            sequences = { sites = 100, clock_rate = 0.01 }
        ";
        let plan = Plan::new(&Study::from_toml(design, Path::new("")).unwrap());
        assert_eq!(plan.scenarios[0].fingerprint, 11_800_341_643_339_296_584);
        let measures = [
            "Standard",
            "WindowAccuracy(Window { start: 4.0, end: 6.0 })",
            "PredictiveChecks { windows: [Window { start: 4.0, end: 5.0 }], draws: 10 }",
            "ShiftTest { at: 4.0, shifts: [0.1], window: Window { start: 3.5, end: 6.5 } }",
        ];
        assert_eq!(plan.measures, measures);
    }
}
