//! A posterior sample of trees, thinned and put on one time axis.

use super::TreeFile;
use super::prepare::Preparation;
use super::sample::{self, Reference};
use crate::dates::Timing;
use crate::limits::MAX_KEPT_TIPS;
use crate::{Error, Genealogy, Input, Options, Result};

pub(super) fn read(
    files: &mut [TreeFile],
    preparation: &Preparation<'_>,
    options: &Options,
    tips: usize,
) -> Result<Input> {
    let runs = files.iter().flat_map(|file| file.runs.values());
    let sizes: Vec<usize> = runs.copied().collect();
    let picks = sample::thin(&sizes, options.burnin(), options.max_trees());
    let kept: usize = picks.iter().map(Vec::len).sum();
    if kept.saturating_mul(tips) > MAX_KEPT_TIPS {
        return Err(Error::Option(format!(
            "{kept} trees of {tips} tips are over the limit of {MAX_KEPT_TIPS} tips in all; give --max-trees {}",
            MAX_KEPT_TIPS / tips
        )));
    }

    let mut picks = picks.into_iter();
    let mut first: Option<(Reference, Timing, _)> = None;
    let mut trees = Vec::with_capacity(kept);
    for file in files.iter_mut() {
        file.visit(&mut picks, |raw, name| {
            if let Some((reference, timing, _)) = &first {
                trees.push(preparation.follow(raw, name, reference, timing.unit.as_ref())?);
            } else {
                let one = preparation.run(raw, name)?.1?;
                first = Some((Reference::new(&one.tree), one.timing, one.notices));
                trees.push((one.tree, 0.0));
            }
            Ok(())
        })?;
    }
    let (Some((_, timing, mut notices)), true) = (first, trees.len() == kept) else {
        let reason = "the input shrank while it was being read; try again";
        return Err(Error::refused(files[0].source.name(), reason));
    };

    let youngest = trees.iter().map(|(_, offset)| *offset).fold(0.0, f64::min);
    trees.iter_mut().for_each(|(_, offset)| *offset -= youngest);
    notices.push(format!(
        "kept {kept} of {} trees, evenly spaced after a burn-in of {} of each run",
        sizes.iter().sum::<usize>(),
        options.burnin()
    ));
    let timing = timing.starting_at(youngest);
    Ok(Input::new(Genealogy::Posterior(trees), timing, notices))
}
