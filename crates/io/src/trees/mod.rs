//! Trees from files. A first pass counts them, and a second parses only those that are kept.

mod ages;
pub(crate) mod json;
mod loci;
mod newick;
mod posterior;
mod prepare;
mod raw;
mod sample;
mod stream;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use prepare::Preparation;
use raw::RawTree;

use stream::{Ending, for_each_tree};

use crate::{Error, Format, Genealogy, Input, Inspection, Options, Result, Source, TreesAre};

/// A file whose trees have been counted.
struct TreeFile {
    source: Source,
    format: Format,
    /// The number of trees in each run. Most files are one run.
    runs: BTreeMap<String, usize>,
    ending: Ending,
}

pub(crate) fn inspect(
    sources: Vec<(Source, Format)>,
    node_data: Option<Source>,
    options: &Options,
) -> Result<Inspection> {
    let preparation = Preparation::new(options, node_data)?;
    let wanted = options.pick_tree.unwrap_or(1);
    let (mut files, trees, chosen) = count(sources, wanted)?;
    let Some((raw, name)) = chosen else {
        let problem = format!("tree {wanted} is wanted, but the input has {trees}");
        return Err(Error::Option(problem));
    };
    let (shape, first) = preparation.run(raw, &name)?;

    let is_cut = |file: &TreeFile| file.ending == Ending::WithinTree;
    let is_one = trees == 1 && !files.iter().any(is_cut);
    let are_loci = options.trees_are == Some(TreesAre::Loci);
    let mut verdict = if are_loci && is_one {
        first.and_then(|one| loci::single(one, options))
    } else if are_loci {
        drop(first);
        loci::several(&mut files, trees, preparation, options)
    } else if is_one || options.pick_tree.is_some() {
        first.map(|one| Input::new(Genealogy::Tree(one.tree), one.timing, one.notices))
    } else if options.trees_are.is_none() {
        Err(Error::refused(&name, several_trees(trees)))
    } else {
        drop(first);
        posterior::read(&mut files, &preparation, options, shape.tips)
    };
    if let Ok(input) = &mut verdict {
        input.notices.extend(files.iter().filter_map(unfinished));
    }
    Ok(Inspection {
        format: files[0].format,
        trees,
        shape,
        verdict,
    })
}

/// The files, their number of trees, and the `wanted` tree with the name of its file.
type Census = (Vec<TreeFile>, usize, Option<(RawTree, String)>);

fn count(sources: Vec<(Source, Format)>, wanted: usize) -> Result<Census> {
    let (mut files, mut trees, mut chosen) = (Vec::new(), 0, None);
    for (mut source, format) in sources {
        let name = source.name().to_owned();
        let mut runs = BTreeMap::new();
        let ending = for_each_tree(&mut source, format, |entry| {
            *runs.entry(entry.run.to_owned()).or_default() += 1;
            trees += 1;
            if trees == wanted {
                chosen = Some((entry.parse()?, name.clone()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if runs.is_empty() {
            let reason = "there is no tree: the file was cut short, is still being written, or has a quote or bracket that is never closed";
            return Err(Error::refused(&name, reason));
        }
        files.push(TreeFile {
            source,
            format,
            runs,
            ending,
        });
    }
    Ok((files, trees, chosen))
}

fn several_trees(trees: usize) -> String {
    format!(
        "the input has several trees ({trees} complete). If they are alternatives for the same samples, as from BEAST, MrBayes or RevBayes, give --trees-are posterior: each is fitted and the fits are pooled. If they are unlinked loci or separate introductions, give --trees-are loci: they are fitted together, and their evidence adds up. To use one alone, give --pick-tree N"
    )
}

fn unfinished(file: &TreeFile) -> Option<String> {
    let place = match file.ending {
        Ending::Complete => return None,
        Ending::BetweenTrees => "without closing its block of trees",
        Ending::WithinTree => "in the middle of a tree",
    };
    Some(format!(
        "{} ends {place}, so it is still being written or was cut short; its {} complete trees were read",
        file.source.name(),
        file.runs.values().sum::<usize>()
    ))
}

impl TreeFile {
    /// Parses the trees at the next lists of `picks`, one list for each run.
    fn visit(
        &mut self,
        picks: &mut impl Iterator<Item = Vec<usize>>,
        mut keep: impl FnMut(RawTree, &str) -> Result<()>,
    ) -> Result<()> {
        let file = self.source.name().to_owned();
        let picks = self.runs.keys().zip(picks);
        let mut runs: BTreeMap<_, _> = picks.map(|(run, list)| (run.as_str(), (0, list))).collect();
        let mut left: usize = runs.values().map(|(_, list)| list.len()).sum();
        let mut number = 0;
        for_each_tree(&mut self.source, self.format, |entry| {
            number += 1;
            if let Some((position, list)) = runs.get_mut(entry.run) {
                if list.binary_search(position).is_ok() {
                    keep(entry.parse()?, &format!("{file}, tree {number}"))?;
                    left -= 1;
                }
                *position += 1;
            }
            Ok(match left {
                0 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            })
        })
        .map(drop)
    }
}
