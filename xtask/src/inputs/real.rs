//! The real tree files that `data/SOURCES.tsv` lists with their expected values.

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use skyshoe::inference::{Model, Settings};
use skyshoe::io::{self, Inspection, Options, Source, Table, TreesAre};
use skyshoe::{Dataset, Run};

use crate::workspace::shared;

/// The files that are not time trees.
const UNDATED: [&str; 2] = ["divergence_tree.nexus", "flu_h3n2_final_small.treefile"];
/// The day of the youngest sample, by the dates in the file itself.
const LAST_DAYS: [(&str, &str); 7] = [
    ("zika.json", "2016-11-01"),
    ("timetree.nexus", "2018-01-18"),
    ("influenza.tree", "2005-04-02"),
    ("sn02ag2.0.nwk", "2013-12-31"),
    ("branch_lengths.json", "2017-12-31"),
    ("h3n2_heterochronous_30M.trees", "2009-06-08"),
    ("best_tree.pos.lsd2.nexus", "2019-07-02"),
];
const COLUMNS: [&str; 7] = [
    "tips",
    "n_trees",
    "root_height",
    "total_length",
    "polytomies",
    "negative_branches",
    "zero_branches",
];

struct Case {
    files: Vec<String>,
    /// The values of [`COLUMNS`], and how closely they were recorded.
    expected: (Vec<f64>, f64),
}

impl Case {
    fn name(&self) -> &str {
        &self.files[0]
    }

    fn inspect(&self) -> Result<Inspection> {
        let open = |file| Source::open(shared().join("data").join(file));
        let options = Options {
            trees_are: Some(TreesAre::Posterior),
            ..Options::default()
        };
        let sources = self.files.iter().map(open).collect::<io::Result<_>>()?;
        Ok(io::inspect(sources, &options)?)
    }

    fn is_time_tree(&self) -> bool {
        !UNDATED.iter().any(|file| self.name().ends_with(file))
    }
}

fn cases() -> Result<Vec<Case>> {
    let mut table = Table::read(&mut Source::open(shared().join("data/SOURCES.tsv"))?)?;
    let [file, trees] = table.take_columns(["file", "n_trees"])?;
    let columns = COLUMNS.map(|name| table.header().iter().position(|column| column == name));
    let mut cases = Vec::new();
    for row in table.rows().filter(|row| !row.cell(trees).is_empty()) {
        let value = |column: &Option<usize>| Ok(row.cell(column.context("no column")?).parse()?);
        cases.push(Case {
            files: vec![row.cell(file).to_owned()],
            expected: (columns.iter().map(value).collect::<Result<_>>()?, 2e-8),
        });
    }
    // The values for the node data are recorded in words, to seven digits.
    cases.push(Case {
        files: vec![
            "rabies/branch_lengths.json".into(),
            "rabies/tree.nwk".into(),
        ],
        expected: (vec![1006.0, 1.0, 800.0764, 27521.55, 78.0, 2.0, 52.0], 2e-7),
    });
    Ok(cases)
}

/// Every real tree file has its recorded values and calendar, and only the undated are refused.
pub fn validate() -> Result<()> {
    for case in cases()? {
        let (name, inspection) = (case.name(), case.inspect()?);
        let shape = inspection.shape;
        let found = [
            shape.tips as f64,
            inspection.trees as f64,
            shape.root_height,
            shape.total_length,
            shape.polytomies as f64,
            shape.negative_branches as f64,
            shape.zero_branches as f64,
        ];
        let (expected, tolerance) = &case.expected;
        for ((column, found), expected) in COLUMNS.iter().zip(found).zip(expected) {
            let agrees = (found - expected).abs() <= tolerance * expected;
            ensure!(agrees, "{name}: {column} is {found}, not {expected}");
        }
        match inspection.verdict {
            Ok(input) => {
                ensure!(case.is_time_tree(), "{name} was not refused");
                let day = input.calendar.and_then(|calendar| calendar.iso_date(0.0));
                let known = LAST_DAYS.iter().find(|(file, _)| name.ends_with(file));
                let agrees = day.as_deref() == known.map(|(_, day)| *day);
                ensure!(agrees, "{name}: the last sample is dated {day:?}");
                println!(
                    "{name:62}read, last sample {}",
                    day.unwrap_or("undated".into())
                );
            }
            Err(error) => {
                let is_right =
                    !case.is_time_tree() && error.to_string().contains("not a time tree");
                ensure!(is_right, "wrongly refused: {error}");
                println!("{name:62}read, refused as not a time tree");
            }
        }
    }
    Ok(())
}

pub fn fits(only: &str) -> Result<()> {
    let mut unconverged = Vec::new();
    for case in cases()?
        .iter()
        .filter(|case| case.is_time_tree() && case.name().contains(only))
    {
        let data = Dataset::try_from(case.inspect()?.verdict?)?;
        let settings = Settings {
            seed: Some(1),
            ..Settings::default()
        };
        let start = ProcessTime::now();
        let run = Run::new(&Model::new(settings)?, &data)?;
        let (name, converged, seconds) = (
            case.name(),
            run.fit().converged(),
            start.elapsed().as_secs_f64(),
        );
        println!("{name:62}converged: {converged:5}  {seconds:6.2} CPU s");
        unconverged.extend((!converged).then(|| name.to_owned()));
    }
    ensure!(unconverged.is_empty(), "not converged: {unconverged:?}");
    Ok(())
}
