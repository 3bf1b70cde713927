//! Matching users' lists of names to tips.

use std::path::Path;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::{Error, Options, Result, Source, TreesAre, list_names};

/// The names that occur more than once, in order of their second appearance.
pub(crate) fn repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    let names = names.into_iter().filter(|name| !name.is_empty());
    names
        .filter(|&name| !seen.insert(name) && reported.insert(name))
        .collect()
}

/// Finds tips by name: exactly, or else whatever the case, quotes and spaces for underscores.
pub(crate) struct NameIndex<'a> {
    exact: HashSet<&'a str>,
    /// `None` where several tips have the same loose form.
    loose: HashMap<String, Option<&'a str>>,
}

impl<'a> NameIndex<'a> {
    pub(crate) fn new(tips: &[&'a str]) -> Self {
        let exact: HashSet<&str> = tips.iter().copied().collect();
        let mut loose = HashMap::with_capacity(exact.len());
        for &tip in &exact {
            let entry = loose.entry(loosen(tip));
            entry.and_modify(|tip| *tip = None).or_insert(Some(tip));
        }
        Self { exact, loose }
    }

    /// The tip's own spelling of the name.
    pub(crate) fn find(&self, name: &str) -> Option<&'a str> {
        let exact = self.exact.get(name).copied();
        exact.or_else(|| *self.loose.get(&loosen(name))?)
    }
}

fn loosen(name: &str) -> String {
    let bare = name.trim_matches(['\'', '"']);
    bare.replace(' ', "_").to_lowercase()
}

/// The choice of tips made by [`Options::keep`], [`Options::drop`] and their `matching` forms.
#[derive(Debug)]
pub struct TipFilter {
    keep: Rule,
    drop: Rule,
}

#[derive(Debug)]
struct Rule {
    option: &'static str,
    names: Vec<String>,
    parts: Vec<String>,
    must_match: bool,
}

impl TipFilter {
    /// Reads the lists of names that the options refer to.
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            keep: Rule::new("--keep", options.keep.as_deref(), &options.keep_matching)?,
            drop: Rule {
                // Loci may have different tips.
                must_match: options.trees_are != Some(TreesAre::Loci),
                ..Rule::new("--drop", options.drop.as_deref(), &options.drop_matching)?
            },
        })
    }

    /// Whether each tip is kept. Names that match no tip are reported, and at least two tips must be left.
    pub fn apply(&self, tips: &[&str], notices: &mut Vec<String>) -> Result<Vec<bool>> {
        let (keep, drop) = (
            self.keep.select(tips, notices)?,
            self.drop.select(tips, notices)?,
        );
        let chosen = |rule: &Option<Vec<bool>>, tip: usize| rule.as_ref().map(|tips| tips[tip]);
        let kept: Vec<bool> = (0..tips.len())
            .map(|tip| chosen(&keep, tip) != Some(false) && chosen(&drop, tip) != Some(true))
            .collect();
        let count = kept.iter().filter(|&&kept| kept).count();
        if count < tips.len() {
            let outcome = format!("{count} of the {} tips", tips.len());
            if count < 2 {
                let problem = format!("--keep and --drop leave {outcome}, but 2 are needed");
                return Err(Error::Option(problem));
            }
            notices.push(format!(
                "kept {outcome}; choosing tips by their place in the tree, such as one clade of a mixing population, underestimates Ne"
            ));
        }
        Ok(kept)
    }
}

impl Rule {
    fn new(option: &'static str, list: Option<&Path>, parts: &[String]) -> Result<Self> {
        let mut names = Vec::new();
        if let Some(path) = list {
            let text = Source::open(path)?.whole()?;
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            names.extend(lines.map(str::to_owned));
            if names.is_empty() {
                let file = path.display().to_string();
                return Err(Error::refused(&file, "there are no names; give one a line"));
            }
        }
        let parts = parts.to_vec();
        Ok(Self {
            option,
            names,
            parts,
            must_match: true,
        })
    }

    /// Which tips the rule names, or `None` if it was not given.
    fn select(&self, tips: &[&str], notices: &mut Vec<String>) -> Result<Option<Vec<bool>>> {
        if self.names.is_empty() && self.parts.is_empty() {
            return Ok(None);
        }
        let index = NameIndex::new(tips);
        let named: HashSet<&str> = self.names.iter().filter_map(|n| index.find(n)).collect();
        let in_part = |tip: &str| self.parts.iter().any(|part| tip.contains(part));
        let selected = tips.iter().map(|tip| named.contains(tip) || in_part(tip));
        let selected: Vec<bool> = selected.collect();

        let unknown = self.names.iter().filter(|name| index.find(name).is_none());
        let in_no_tip = |part: &&String| !tips.iter().any(|tip| tip.contains(*part));
        let unmatched = list_names(unknown.chain(self.parts.iter().filter(in_no_tip)));
        if self.must_match && !selected.contains(&true) {
            return Err(Error::Option(format!(
                "{} matches no tip: it has {unmatched}, and the tips are {}",
                self.option,
                list_names(tips)
            )));
        }
        if !unmatched.is_empty() {
            notices.push(format!("in {}, no tip matches {unmatched}", self.option));
        }
        Ok(Some(selected))
    }
}
