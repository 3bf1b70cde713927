//! `summary.json`: the facts about a run that people and scripts ask for.

use serde::{Deserialize, Serialize, Serializer};
use skyshoe_checks::Scan;
use skyshoe_inference::{Fit, Settings};

use super::Run;
use super::diagnostics::Diagnostics;
use crate::Timescale;

pub const FORMAT_VERSION: u32 = 1;
pub const PROGRAM: &str = "skyshoe";
/// This release of skyshoe, as runs record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The keys by which a run directory of any version is known.
#[derive(Deserialize)]
pub struct Signature {
    pub program: String,
    pub format_version: u32,
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct SummaryFile<'a> {
    format_version: u32,
    program: &'static str,
    version: &'static str,
    files: &'a [String],
    model: String,
    converged: bool,
    zeta: Option<f64>,
    level_mean: f64,
    seed: u64,
    sampling_seconds: f64,
    tips: usize,
    loci: usize,
    cells: usize,
    chains: usize,
    draws_per_chain: usize,
    warmup: usize,
    thin: usize,
    settings: &'a Settings,
    input_files: &'a [String],
    input_options: &'a skyshoe_io::Options,
    input_hash: &'a str,
    timescale: &'a Timescale,
    notices: Vec<&'a str>,
    diagnostics: Diagnostics,
    scan: Option<&'a Scan>,
    #[serde(serialize_with = "by_name")]
    parameters: &'a Fit,
}

impl<'a> SummaryFile<'a> {
    /// `files` are the others that were written with the summary.
    pub fn of(run: &'a Run, files: &'a [String]) -> Self {
        let (fit, provenance) = (run.fit(), run.provenance());
        Self {
            format_version: FORMAT_VERSION,
            program: PROGRAM,
            version: VERSION,
            files,
            model: fit.name(),
            converged: fit.converged(),
            zeta: fit.zeta(),
            level_mean: fit.record().level_mean,
            seed: fit.seed(),
            sampling_seconds: fit.sampling_seconds(),
            tips: fit.tips(),
            loci: fit.loci().len(),
            cells: fit.grid().cells(),
            chains: fit.draws().chains(),
            draws_per_chain: fit.draws().per_chain(),
            warmup: fit.record().warmup,
            thin: fit.record().thin,
            settings: fit.settings(),
            input_files: &provenance.files,
            input_options: &provenance.options,
            input_hash: &provenance.hash,
            timescale: run.timescale(),
            notices: run.notices().collect(),
            diagnostics: Diagnostics::of(fit),
            scan: run.scan(),
            parameters: fit,
        }
    }
}

fn by_name<S: Serializer>(fit: &Fit, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fit.draws().names().iter().zip(fit.summaries()))
}
