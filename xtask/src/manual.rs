//! The manual's own commands and snippets, taken from its pages and run.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::scratch::Scratch;
use crate::workspace::{binary, python_interpreter, root, shared, stdout};

/// The pages whose shell commands are run. The third tutorial's is Cargo's, and `.ci/run` has it.
const PAGES: [&str; 3] = [
    "README.md",
    "docs/tutorial-outbreak.md",
    "docs/tutorial-checks.md",
];

/// The code blocks of a page in one language.
pub fn blocks(page: &str, language: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(root().join(page))?;
    let fenced = text.split("```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|block| block.split_once('\n'));
    let wanted = blocks.filter(|(info, _)| info.split(',').next() == Some(language));
    let wanted: Vec<String> = wanted.map(|(_, code)| code.to_owned()).collect();
    ensure!(!wanted.is_empty(), "{page} has no {language} block");
    Ok(wanted)
}

/// A folder with the files that the pages name.
fn stocked() -> Result<Scratch> {
    let scratch = Scratch::new()?;
    fs::copy(
        shared().join("data/baltic/timetree.nexus"),
        scratch.path("timetree.nexus"),
    )?;
    // Every fourth sequence keeps the fit short.
    let example = fs::read_to_string(root().join("examples/simulated.fasta"))?;
    let records = example.split('>').skip(2).step_by(4);
    scratch.write(
        "sequences.fasta",
        &records.flat_map(|record| [">", record]).collect::<String>(),
    )?;
    Ok(scratch)
}

fn shell(scratch: &Scratch, script: &str) -> Result<String> {
    let script = format!("skyshoe() {{ \"$SKYSHOE\" \"$@\"; }}\n{script}");
    let mut shell = Command::new("bash");
    shell.args(["-euc", &script]).env("SKYSHOE", binary()?);
    stdout(shell.current_dir(scratch.path("")))
}

/// Runs every command of the README and the tutorials that does not need Cargo.
pub fn validate() -> Result<()> {
    for page in PAGES {
        let (scratch, mut blocks) = (stocked()?, blocks(page, "sh")?);
        blocks.retain(|block| !block.starts_with("cargo"));
        shell(&scratch, &blocks.concat()).with_context(|| format!("in {page}"))?;
        println!("{page}: {} blocks of commands ran", blocks.len());
    }
    Ok(())
}

/// Also reads a run by the snippets for Python, R and BEAST, which must be installed.
pub fn run() -> Result<()> {
    validate()?;
    let scratch = stocked()?;
    scratch.run("fit sequences.fasta --out run --seed 1")?;
    let interpreters = [
        ("python", python_interpreter(), "-c"),
        ("r", "Rscript".into(), "-e"),
    ];
    for (language, program, flag) in interpreters {
        let code = blocks("docs/outputs.md", language)?.concat();
        let printed = stdout(
            Command::new(program)
                .args([flag, &code])
                .current_dir(scratch.path("")),
        )?;
        ensure!(
            printed.contains("global_scale"),
            "{language} printed {printed}"
        );
        println!("{printed}");
    }
    let mut beast = blocks("docs/alignments.md", "sh")?;
    beast.retain(|block| block.starts_with("loganalyser"));
    let printed = shell(&scratch, &beast.concat())?;
    ensure!(
        printed.contains("clock_rate"),
        "loganalyser printed {printed}"
    );
    println!("{}", shell(&scratch, "skyshoe inspect mcc.nexus")?);
    Ok(())
}
