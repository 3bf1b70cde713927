//! The files that only a run on an alignment has.

use std::io::{self, Write};
use std::path::Path;

use skyshoe_inference::phylogeny::{Phylogenies, SummaryTree};
use skyshoe_inference::{Fit, Genealogies};
use skyshoe_io::{
    Genealogy, NexusWriter, Options, Source, TreesAre, inspect_alignment, write_fasta,
};

use super::directory::damaged;
use crate::Error;
use crate::files::{NewDirectory, Tsv};

pub const ALIGNMENT: &str = "alignment.fasta";
pub const TREES: &str = "trees.nexus";
pub const SUMMARY_TREE: &str = "summary-tree.nexus";
pub const LOG: &str = "tracer.log";

pub fn write(
    fit: &Fit,
    phylogenies: &Phylogenies,
    directory: &mut NewDirectory,
) -> Result<(), Error> {
    let names = phylogenies.alignment().names();
    directory.write_with(ALIGNMENT, |file| write_fasta(phylogenies.alignment(), file))?;
    directory.write_with(LOG, |file| write_log(fit, file))?;
    directory.write_with(TREES, |file| {
        let mut nexus = NexusWriter::new(names, file)?;
        for (index, draw) in phylogenies.draws().enumerate() {
            nexus.tree(
                &format!("STATE_{}", state(fit, draw)),
                &phylogenies.tree(index),
                |_| None,
            )?;
        }
        nexus.finish()
    })?;
    directory.write_with(SUMMARY_TREE, |file| {
        let SummaryTree {
            tree,
            support,
            age_intervals,
        } = phylogenies.summary();
        let mut nexus = NexusWriter::new(names, file)?;
        nexus.tree("summary", &tree, |node| {
            let [lower, upper] = age_intervals[node];
            let height = format!(
                "height={:?},height_95%={{{lower:?},{upper:?}}}",
                tree.age(node)
            );
            Some(if tree.is_tip(node) {
                height
            } else {
                format!("posterior={:?},{height}", support[node])
            })
        })?;
        nexus.finish()
    })
}

/// Tracer and TreeAnnotator expect one evenly numbered series, so the chains are laid end to end.
fn state(fit: &Fit, draw: usize) -> usize {
    (draw + 1) * fit.record().thin
}

fn write_log(fit: &Fit, out: impl Write) -> io::Result<()> {
    let draws = fit.draws();
    let mut table = Tsv::new(
        out,
        ["state"]
            .into_iter()
            .chain(draws.names().iter().map(String::as_str)),
    )?;
    for (draw, row) in draws
        .values()
        .lanes(ndarray::Axis(0))
        .into_iter()
        .enumerate()
    {
        table
            .text(&state(fit, draw).to_string())?
            .numbers(row.iter().copied())?
            .end_row()?;
    }
    Ok(())
}

/// Gives a fit of sequences its alignment and its trees back.
pub fn read(fit: Fit, directory: &Path) -> Result<Fit, Error> {
    let undated = Options {
        ignore_dates: true,
        ..Options::default()
    };
    let inspection = Source::open(directory.join(ALIGNMENT))
        .and_then(|mut source| inspect_alignment(&mut source, &undated));
    let alignment = inspection
        .map_err(|cause| damaged(directory, ALIGNMENT, cause))?
        .alignment;

    let broken = |cause: &dyn ToString| damaged(directory, TREES, cause.to_string());
    let all = Options {
        trees_are: Some(TreesAre::Posterior),
        burnin: Some(0.0),
        max_trees: Some(usize::MAX),
        ..undated
    };
    let trees = match skyshoe_io::read(&[directory.join(TREES)], &all)
        .map_err(|cause| broken(&cause))?
        .genealogy
    {
        Genealogy::Posterior(trees) => trees.into_iter().map(|(tree, _)| tree).collect(),
        Genealogy::Tree(tree) => vec![tree],
        _ => Vec::new(),
    };
    let draws = match fit.genealogies() {
        Genealogies::Sampled(times) if times.len() == trees.len() => {
            times.iter().map(|&(draw, _)| draw)
        }
        _ => return Err(broken(&"these are not the trees that the run wrote")),
    };
    let phylogenies = Phylogenies::from_trees(alignment, draws.zip(trees));
    phylogenies
        .and_then(|phylogenies| fit.with_phylogenies(phylogenies))
        .map_err(|cause| broken(&cause))
}
