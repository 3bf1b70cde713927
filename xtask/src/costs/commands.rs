//! Each command beside the library call that does its work.

use anyhow::Result;
use cpu_time::ProcessTime;
use skyshoe::files::NewDirectory;
use skyshoe::inference::{Family, Model, Settings};
use skyshoe::io::{self, Source};
use skyshoe::report::{Figure, significant};
use skyshoe::scenarios::{Results, Scenario, Shard, Study};
use skyshoe::{Assessment, CheckOptions, Comparison, Dataset, Run, Trends, simulation};

use crate::scratch::Scratch;

const SCENARIO: &str = "nonstationary-gp";

/// An input's size, and how much is asked of `check` and `compare`.
struct Case {
    tips: usize,
    cells: usize,
    replicates: usize,
}

const CASES: [Case; 3] = [
    Case {
        tips: 20,
        cells: 10,
        replicates: 1000,
    },
    Case {
        tips: 1_000_000,
        cells: 100,
        replicates: 20,
    },
    Case {
        tips: 3000,
        cells: 5000,
        replicates: 1000,
    },
];

/// Does a command's work in a folder that holds what the earlier ones wrote.
type Call = fn(&Scratch, &Case) -> Result<()>;

/// In the order in which they must run.
const COMMANDS: [(&str, Call); 8] = [
    (
        "simulate {scenario} --tips {tips} --seed 2027 --out data",
        simulate,
    ),
    ("inspect data/tree.nwk", inspect),
    (
        "fit data/tree.nwk --cells {cells} --seed 1 --out run",
        |at, case| fit(at, case, Family::Hsmrf),
    ),
    (
        "fit data/tree.nwk --cells {cells} --seed 1 --prior gmrf --out smooth",
        |at, case| fit(at, case, Family::Gmrf),
    ),
    ("check run --draws {replicates}", |at, case| {
        let run = Run::open(at.path("run"))?;
        Ok(Assessment::new(&run, &case.options())?.save(at.path("run"))?)
    }),
    (
        "compare run smooth --draws {replicates} --no-marginal",
        |at, case| {
            let runs = [Run::open(at.path("run"))?, Run::open(at.path("smooth"))?];
            Comparison::new(&[("run", &runs[0]), ("smooth", &runs[1])], &case.options())?;
            Ok(())
        },
    ),
    ("trends run", |at, _| {
        let run = Run::open(at.path("run"))?;
        Ok(Trends::new(&run, &Default::default())?.save(at.path("run"))?)
    }),
    ("plot run --out figure.png", |at, _| {
        let figure = Figure::single(Run::open(at.path("run"))?.plot());
        Ok(figure.save(at.path("library.png"))?)
    }),
];

impl Case {
    fn options(&self) -> CheckOptions {
        CheckOptions {
            draws: self.replicates,
            ..CheckOptions::default()
        }
    }

    fn fill(&self, line: &str) -> String {
        line.replace("{scenario}", SCENARIO)
            .replace("{tips}", &self.tips.to_string())
            .replace("{cells}", &self.cells.to_string())
            .replace("{replicates}", &self.replicates.to_string())
    }
}

fn simulate(scratch: &Scratch, case: &Case) -> Result<()> {
    let scenario = Scenario::named(SCENARIO)?.with_tips(case.tips)?;
    let directory = NewDirectory::create(scratch.path("library-data"))?;
    Ok(simulation::write_data_set(&scenario, 2027, 1, directory).map(drop)?)
}

fn inspect(scratch: &Scratch, _: &Case) -> Result<()> {
    let source = Source::open(scratch.path("data/tree.nwk"))?;
    Ok(io::inspect(vec![source], &Default::default()).map(drop)?)
}

fn fit(scratch: &Scratch, case: &Case, prior: Family) -> Result<()> {
    let dataset = Dataset::read(&[scratch.path("data/tree.nwk")], &Default::default())?;
    let settings = Settings {
        prior,
        cells: Some(case.cells),
        seed: Some(1),
        ..Settings::default()
    };
    let run = Run::new(&Model::new(settings)?, &dataset)?;
    Ok(run.save(scratch.path(&format!("library-{prior}")))?)
}

fn study(scratch: &Scratch, _: &Case) -> Result<()> {
    let directory = scratch.path("library-study");
    Study::read(&scratch.path("design.toml"))?.run(&directory, Shard::ALL, |_| ())?;
    Ok(simulation::collect(&Results::open(&directory)?).map(drop)?)
}

pub fn run() -> Result<()> {
    println!("CPU seconds of the command, and in brackets of the library");
    for case in CASES {
        println!("\n{} tips, {} cells", case.tips, case.cells);
        let scratch = Scratch::new()?;
        let design = "seed = 1\nreplicates = 1\nscenarios = ['{scenario}']\ntips = [{tips}]\n\
            priors = ['gmrf']\norders = [1]\nfit = { cells = {cells} }";
        scratch.write("design.toml", &case.fill(design))?;
        let study = ("study run design.toml --out study", study as Call);
        for (line, call) in COMMANDS.into_iter().chain([study]) {
            let line = case.fill(line);
            let command = scratch.run(&line)?.cpu_seconds;
            let clock = ProcessTime::now();
            call(&scratch, &case)?;
            let [command, library] = [command, clock.elapsed().as_secs_f64()].map(significant);
            println!("  {line}: {command} ({library})");
        }
    }
    Ok(())
}
