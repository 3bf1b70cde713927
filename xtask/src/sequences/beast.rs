//! Agreement with BEAST's Skygrid, and speed beside it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use ndarray::Array3;
use skyshoe::Run;
use skyshoe::inference::{Model, Settings};
use skyshoe::stats::{Draws, ess_bulk};

use super::{Case, column, inputs, kept};
use crate::reference::{Quantiles, z_limit};
use crate::workspace::{read_table, root, shared, stdout};

/// What Debian's launcher leaves off the class path, although the Skygrid needs it.
const JARS: [&str; 5] = [
    "netlib-java",
    "f2jutil",
    "jlapack-blas",
    "jlapack-lapack",
    "jlapack-xerbla",
];

/// BEAST's names for the parameters that are compared, other than log Ne, and ours.
const NAMES: [(&str, &str); 6] = [
    ("treeModel.rootHeight", "root_height"),
    ("treeLength", "tree_length"),
    ("skygrid.precision", "global_scale"),
    ("kappa", "kappa"),
    ("alpha", "gamma_shape"),
    ("clock.rate", "clock_rate"),
];

/// Fit the Skygrid, compare it with BEAST X's posterior, and time it beside Debian's BEAST
///
/// BEAST's runs are kept in target/sequences; delete them to run it again.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_values = ["hcv", "bison", "h3n2"])]
    cases: Vec<Case>,
    /// The length of BEAST's chain; 0 does not run it
    #[arg(long, default_value_t = 6_000_000)]
    states: usize,
    /// Our draws in each chain, one in ten sweeps; by default a fit runs until it converges
    #[arg(long)]
    draws: Option<usize>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // A disagreement is reported last, so that it does not cost the timings.
        let mut verdict = Ok(());
        for case in self.cases {
            let (dataset, settings) = case.load("-skygrid")?;
            let settings = Settings {
                draws: self.draws,
                thin: self.draws.map(|_| 10),
                ..settings
            };
            let start = ProcessTime::now();
            let run = Run::new(&Model::new(settings)?, &dataset)?;
            let seconds = start.elapsed().as_secs_f64();
            println!(
                "{}: {}",
                case.name(),
                run.describe().last().context("no verdict")?
            );
            ensure!(run.fit().converged() || self.draws.is_some());
            if case != Case::H3n2 {
                verdict = verdict.and(compare(case, run.fit().draws()));
            }
            if self.states > 0 {
                let (theirs, their_seconds) = run_beast(case, self.states, run.fit().draws())?;
                let ours = speed("skyshoe", run.fit().draws(), theirs.names(), seconds)?;
                println!(
                    "  ratio {:.0}",
                    ours / speed("BEAST", &theirs, theirs.names(), their_seconds)?
                );
                compare_medians(run.fit().draws(), &theirs)?;
            }
        }
        verdict
    }
}

pub fn validate() -> Result<()> {
    let (dataset, settings) = Case::Hcv.load("-skygrid")?;
    let brief = Settings {
        warmup: Some(400),
        draws: Some(700),
        ..settings
    };
    compare(
        Case::Hcv,
        Run::new(&Model::new(brief)?, &dataset)?.fit().draws(),
    )
}

/// Tests every quantile of the long reference run.
fn compare(case: Case, draws: &Draws) -> Result<()> {
    let rows: Vec<Quantiles> = read_table(&shared().join("reference/beast-skygrid.tsv"))?;
    let mut scores = Vec::new();
    for row in rows.iter().filter(|row| row.case == Some(case.name())) {
        scores.extend(row.z_scores(draws)?.map(|z| (z, &row.variable)));
    }
    let (z, variable) = scores
        .iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .context("no reference")?;
    let limit = z_limit(scores.len());
    println!(
        "  against BEAST X: the largest |z| of {} quantiles is {z:.2} ({variable}); the limit is {limit:.2}",
        scores.len()
    );
    ensure!(*z < limit, "the posterior is not BEAST's");
    Ok(())
}

/// Prints the medians of the parameters that are not cells, to show that both chains found one posterior.
fn compare_medians(ours: &Draws, theirs: &Draws) -> Result<()> {
    for name in theirs
        .names()
        .iter()
        .filter(|name| !name.starts_with("log_ne"))
    {
        let [ours, theirs] = [column(ours, name)?, column(theirs, name)?]
            .map(|draws| skyshoe::stats::Summary::of(draws).median);
        println!("  median {name}: {ours:.3e}, and in BEAST {theirs:.3e}");
    }
    Ok(())
}

/// The worst parameter's bulk ESS per CPU second, counting the time of warm-up too.
fn speed(program: &str, draws: &Draws, names: &[String], seconds: f64) -> Result<f64> {
    let sizes = names
        .iter()
        .map(|name| Ok((ess_bulk(column(draws, name)?), name)))
        .collect::<Result<Vec<_>>>()?;
    let (ess, name) = sizes
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .context("no parameters")?;
    println!(
        "  {program}: ESS {ess:.0} ({name}) in {seconds:.0} CPU seconds, or {:.3} a second",
        ess / seconds
    );
    Ok(ess / seconds)
}

/// BEAST's draws of the parameters that `ours` has, after a tenth is dropped, and its CPU seconds.
fn run_beast(case: Case, states: usize, ours: &Draws) -> Result<(Draws, f64)> {
    let folder = kept(&format!("beast-{}-{states}", case.name()));
    let times = folder.join("times.txt");
    if !times.exists() {
        let xml = model_xml(case)?;
        let (before, after) = xml
            .split_once("chainLength=\"")
            .context("no chain length")?;
        let (_, after) = after.split_once('"').context("no chain length")?;
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join("model.xml"),
            format!("{before}chainLength=\"{states}\"{after}"),
        )?;
        let script = "beast-mcmc -seed 1 -overwrite -beagle_SSE -threads 1 model.xml >screen.txt 2>&1 && times >times.txt";
        let jars = JARS
            .map(|jar| format!("/usr/share/java/{jar}.jar"))
            .join(":");
        stdout(
            Command::new("sh")
                .args(["-c", script])
                .env("CLASSPATH", jars)
                .current_dir(&folder),
        )
        .with_context(|| format!("BEAST failed; see {}", folder.join("screen.txt").display()))?;
    }
    // The shell's last line is its children's user and system time, as in "6m2.5s 0m1.0s".
    let mut seconds = 0.0;
    for time in fs::read_to_string(times)?.split_whitespace().skip(2) {
        let (minutes, rest) = time
            .trim_end_matches('s')
            .split_once('m')
            .context("not a time")?;
        seconds += 60.0 * minutes.parse::<f64>()? + rest.parse::<f64>()?;
    }
    Ok((
        read_log(&folder.join(format!("{}.log.txt", case.name())), ours)?,
        seconds,
    ))
}

fn model_xml(case: Case) -> Result<String> {
    if case != Case::H3n2 {
        return Ok(fs::read_to_string(
            case.alignment()
                .with_file_name(format!("{}-skygrid.xml", case.name())),
        )?);
    }
    let (alignment, ages) = inputs::read(&case.alignment(), &case.config("-skygrid")?.input)?;
    let (mut taxa, mut sequences) = (String::new(), String::new());
    for (tip, (sequence, [age, _])) in alignment.sequences().iter().zip(ages).enumerate() {
        let text: String = sequence.iter().map(|cell| cell.symbol()).collect();
        taxa += &format!(
            "<taxon id=\"t{tip}\"><date value=\"{age}\" direction=\"backwards\" units=\"years\"/></taxon>\n"
        );
        sequences += &format!("<sequence><taxon idref=\"t{tip}\"/>{text}</sequence>\n");
    }
    let template = fs::read_to_string(root().join("xtask/oracles/h3n2-skygrid.xml"))?;
    Ok(template
        .replace("{taxa}", &taxa)
        .replace("{sequences}", &sequences))
}

fn read_log(path: &Path, ours: &Draws) -> Result<Draws> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .comment(Some(b'#'))
        .from_path(path)?;
    let rename = |(index, name): (usize, &str)| {
        let listed = NAMES
            .iter()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1.to_owned());
        let name = listed.unwrap_or(name.replace("skygrid.logPopSize", "log_ne_"));
        ours.position(&name).map(|_| (index, name))
    };
    let (indices, names): (Vec<usize>, Vec<String>) = reader
        .headers()?
        .iter()
        .enumerate()
        .filter_map(rename)
        .unzip();
    let rows: Vec<Vec<f64>> = reader.deserialize().collect::<Result<_, _>>()?;
    let rows = &rows[rows.len() / 10..];
    let values = Array3::from_shape_fn((names.len(), 1, rows.len()), |(parameter, _, draw)| {
        let value = rows[draw][indices[parameter]];
        if names[parameter] == "global_scale" {
            value.sqrt().recip()
        } else {
            value
        }
    });
    Ok(Draws::new(names, values)?)
}
