use std::path::Path;

use super::Study;
use crate::error::ensure;
use crate::{Error, Result};

/// A Slurm job array in which each task runs one shard of a study.
#[derive(Debug, Clone, Copy)]
pub struct SlurmJob<'a> {
    /// The `skyshoe` executable.
    pub program: &'a Path,
    /// The design file.
    pub design: &'a Path,
    /// The study's directory.
    pub directory: &'a Path,
    /// The number of tasks.
    pub shards: usize,
}

impl Study {
    /// The script to give to `sbatch`. Every node must see the job's three paths.
    pub fn slurm_script(&self, job: &SlurmJob) -> Result<String> {
        let (shards, data_sets) = (job.shards, self.data_sets());
        ensure!(
            (1..=data_sets).contains(&shards),
            "{data_sets} data sets make from 1 to {data_sets} shards, not {shards}"
        );
        let (program, design) = (quote(job.program)?, quote(job.design)?);
        let (directory, replicates) = (quote(job.directory)?, self.replicates);
        // Paths stay out of the #SBATCH lines, which follow other rules of quoting than the shell.
        Ok(format!(
            r#"#!/bin/sh
#SBATCH --job-name=skyshoe
#SBATCH --array=1-{shards}
#SBATCH --ntasks=1

# Give sbatch the resources for one shard, as in: sbatch --cpus-per-task=8 --time=2:00:00 THIS_FILE
# A task that is submitted again goes on from where it stopped.
exec {program} study run {design} \
    --out {directory} \
    --replicates {replicates} \
    --shard "$SLURM_ARRAY_TASK_ID/{shards}" \
    --threads "${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}""#
        ))
    }
}

/// An absolute path as one word of the shell.
fn quote(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).map_err(Error::file("find", path))?;
    let word = path.to_str().and_then(|text| shlex::try_quote(text).ok());
    word.map(String::from)
        .ok_or_else(|| Error::Invalid(format!("{} is not valid text; rename it", path.display())))
}
