//! From a tree as its file has it to one that can be analysed, or to the reason why not.

use skyshoe_genealogy::Tree;

use super::ages::node_ages;
use super::json::NodeData;
use super::raw::RawTree;
use super::sample::Reference;
use crate::dates::{DateTable, Evidence, RUN_FIRST, Timing};
use crate::input::require_exposure;
use crate::message::{quote, six_digits};
use crate::names::repeated;
use crate::{Error, Options, Result, Shape, Source, TimeUnit, TipFilter, list_names};

/// The options, with the files that they name read once for all trees.
pub(super) struct Preparation<'a> {
    options: &'a Options,
    filter: TipFilter,
    node_data: Option<NodeData>,
    date_table: Option<DateTable>,
}

/// A tree that can be analysed.
pub(super) struct Prepared {
    pub(super) tree: Tree,
    pub(super) timing: Timing,
    /// If tips were dropped, the age in the whole tree of the youngest that is left.
    pub(super) pruned: Option<f64>,
    pub(super) notices: Vec<String>,
}

/// A tree with ages, before any test of whether they are times.
struct Built {
    /// What the file says beyond the tree itself.
    raw: RawTree,
    whole: Tree,
    /// By node of the whole tree.
    dropped: Vec<bool>,
    pruned: Option<Tree>,
    notices: Vec<String>,
}

impl Built {
    fn kept(&self) -> &Tree {
        self.pruned.as_ref().unwrap_or(&self.whole)
    }

    /// The age, in the whole tree, of the youngest tip that is kept.
    fn youngest_kept(&self) -> f64 {
        let kept = self.whole.tips().filter(|&tip| !self.dropped[tip]);
        kept.map(|tip| self.whole.age(tip))
            .fold(f64::INFINITY, f64::min)
    }

    fn into_tree(self) -> Tree {
        self.pruned.unwrap_or(self.whole)
    }

    fn shape(&self) -> Shape {
        match &self.pruned {
            Some(tree) => Shape::of_tree(tree, |node| tree.branch_length(node)),
            None => Shape::of_tree(&self.whole, |node| self.raw.lengths[node]),
        }
    }
}

impl<'a> Preparation<'a> {
    pub(super) fn new(options: &'a Options, mut node_data: Option<Source>) -> Result<Self> {
        let read_dates = |path| DateTable::read(&mut Source::open(path)?);
        Ok(Self {
            options,
            filter: TipFilter::new(options)?,
            node_data: node_data.as_mut().map(NodeData::read).transpose()?,
            date_table: options.dates.as_ref().map(read_dates).transpose()?,
        })
    }

    /// The same lists and tables, under other options.
    pub(super) fn with_options(self, options: &'a Options) -> Self {
        Self { options, ..self }
    }

    pub(super) fn has_node_data(&self) -> bool {
        self.node_data.is_some()
    }

    /// Describes a tree, and says whether it can be analysed. `name` places it in messages.
    pub(super) fn run(&self, raw: RawTree, name: &str) -> Result<(Shape, Result<Prepared>)> {
        let mut built = self.build(raw, name)?;
        let shape = built.shape();
        let tips = built.whole.tips().map(|tip| built.whole.label(tip));
        let twice = list_names(repeated(tips));
        let mut notices = std::mem::take(&mut built.notices);
        if !twice.is_empty() {
            notices.push(format!("several tips have the same name: {twice}"));
        }
        let timing = self.timing(&built, name, &mut notices);
        let pruned = built.pruned.is_some().then(|| built.youngest_kept());
        let tree = built.into_tree();
        let verdict = timing.and_then(|timing| {
            let shortest = check_branches(&tree, name)?;
            if shape.negative_branches > 0 {
                notices.push(format!(
                    "negative branches: {}, down to {}; their nodes keep the times that the file gives them",
                    shape.negative_branches,
                    six_digits(shortest)
                ));
            }
            Ok(Prepared {
                tree,
                timing,
                pruned,
                notices,
            })
        });
        Ok((shape, verdict))
    }

    /// A later tree of a set, with the age of its youngest tip on the first tree's axis.
    pub(super) fn follow(
        &self,
        raw: RawTree,
        name: &str,
        first: &Reference,
        unit: Option<&TimeUnit>,
    ) -> Result<(Tree, f64)> {
        let built = self.build(raw, name)?;
        let placement = first.place(built.kept());
        let placement = placement.map_err(|reason| Error::refused(name, reason))?;
        // Tips that are where the first tree has them agree with the dates as well as they did there.
        if !placement.is_exact
            && let Some((own, first)) = self.timing(&built, name, &mut Vec::new())?.unit.zip(unit)
            && own != *first
        {
            let reason = format!(
                "this tree is in {own}, but the first is in {first}; write all the trees in one unit of time"
            );
            return Err(Error::refused(name, reason));
        }
        let tree = built.into_tree();
        check_branches(&tree, name)?;
        Ok((tree, placement.offset))
    }

    fn build(&self, mut raw: RawTree, name: &str) -> Result<Built> {
        let refused = |error| Error::refused(name, error);
        let mut notices = Vec::new();
        if let Some(node_data) = &self.node_data {
            node_data.date(&mut raw)?;
        }
        require_lengths(&raw, name)?;
        let scale = self.scale(&raw, &mut notices)?;
        let mut ages = node_ages(&raw);
        ages.iter_mut()
            .chain(&mut raw.lengths)
            .for_each(|time| *time *= scale);
        let parents = std::mem::take(&mut raw.parents).into_iter().enumerate();
        let parents = parents.map(|(node, parent)| (node > 0).then_some(parent));
        let labels = std::mem::take(&mut raw.labels);
        let whole = Tree::new(parents.collect(), ages, labels).map_err(refused)?;

        let names: Vec<&str> = whole.tips().map(|tip| whole.label(tip)).collect();
        let mut dropped = vec![false; whole.len()];
        for (tip, kept) in whole.tips().zip(self.filter.apply(&names, &mut notices)?) {
            dropped[tip] = !kept;
        }
        let prune = || whole.retain_tips(|tip| !dropped[tip]).map_err(refused);
        let pruned = dropped.contains(&true).then(prune).transpose()?;
        Ok(Built {
            raw,
            whole,
            dropped,
            pruned,
            notices,
        })
    }

    /// Time per unit of branch length.
    fn scale(&self, raw: &RawTree, notices: &mut Vec<String>) -> Result<f64> {
        match (self.options.time_scale, raw.clock_rate) {
            (Some(_), _) if raw.root_date.is_some() => Err(Error::Option(
                "--time-scale does not apply: this tree's times are the dates of its nodes".into(),
            )),
            (Some(scale), _) => Ok(scale),
            (None, Some(rate)) => {
                notices.push("branch lengths were divided by each tree's own clockrate".into());
                Ok(1.0 / rate)
            }
            (None, None) => Ok(1.0),
        }
    }

    /// The calendar of the tips that are kept, if the tree can be a time tree.
    fn timing(&self, built: &Built, name: &str, notices: &mut Vec<String>) -> Result<Timing> {
        let (raw, tree, dropped) = (&built.raw, &built.whole, &built.dropped);
        if let Some(reason) = raw.untimed {
            return Err(Error::refused(name, format!("{reason}; {RUN_FIRST}")));
        }
        let evidence = Evidence {
            name,
            tree,
            dropped,
            root_date: raw.root_date,
            annotations: &raw.dates,
            table: self.date_table.as_ref(),
        };
        let timing = evidence.timing(self.options, notices)?;
        if raw.marked_unrooted && !timing.confirmed && !self.options.rooted {
            return Err(Error::refused(
                name,
                format!(
                    "the tree is marked as unrooted ([&U]), and no dates confirm that it is a time tree; {RUN_FIRST}. If it is one, give --dates or --rooted"
                ),
            ));
        }
        Ok(timing.starting_at(built.youngest_kept()))
    }
}

fn require_lengths(raw: &RawTree, name: &str) -> Result<()> {
    let missing = (1..raw.lengths.len()).filter(|&node| raw.lengths[node].is_nan());
    let Some(first) = missing.clone().next() else {
        return Ok(());
    };
    let tip = (first..).find(|&node| raw.is_tip(node)).unwrap_or(first);
    let reason = match missing.count() {
        all if all + 1 == raw.lengths.len() => {
            format!("the tree has no branch lengths; {RUN_FIRST}")
        }
        some => format!(
            "{some} of the branches have no length, the first on the way to tip {}; each needs one, after a colon and with a decimal point",
            quote(&raw.labels[tip])
        ),
    };
    Err(Error::refused(name, reason))
}

/// Refuses impossible branches, and returns the length of the shortest.
fn check_branches(tree: &Tree, name: &str) -> Result<f64> {
    let by_length =
        |&a: &usize, &b: &usize| tree.branch_length(a).total_cmp(&tree.branch_length(b));
    let worst = (0..tree.len()).min_by(by_length).unwrap_or(tree.root());
    let length = tree.branch_length(worst);
    if length < 0.0 && -length > 0.5 * tree.root_height() {
        let reason = format!(
            "the branch above {} has length {}, which goes back over half the root's height ({}); correct it, or summarise the trees with common-ancestor heights",
            tree.describe(worst),
            six_digits(length),
            six_digits(tree.root_height())
        );
        return Err(Error::refused(name, reason));
    }
    let events = tree.events().map_err(|error| Error::refused(name, error))?;
    require_exposure(&events, name)?;
    Ok(length)
}
