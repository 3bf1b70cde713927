use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{DateOrder, Error, Result, Time, TimeUnit};

const DEFAULT_BURNIN: f64 = 0.1;
const DEFAULT_MAX_TREES: usize = 100;

/// What several trees in the input are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum TreesAre {
    /// Alternative trees of the same samples, such as the output of an MCMC run.
    Posterior,
    /// Unlinked loci of one population, or separate introductions: every tree counts.
    Loci,
}

/// How to read the input. The default takes everything from the file, where that is unambiguous.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Input", about = None))]
#[cfg_attr(feature = "clap", group(id = "input_options"))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// A table of tip names with their dates, or ages before present.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub dates: Option<PathBuf>,
    /// The date of the youngest sample in the file, as 2016-03-31 or 2016.25.
    #[cfg_attr(feature = "clap", arg(long, value_name = "DATE"))]
    pub last_date: Option<Time>,
    /// How to read dates such as 01/02/2020 [default: as the data settle it].
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
    /// For alignments: the part of each name that is its age, from 1, or from the end if negative.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "N", allow_negative_numbers = true)
    )]
    pub age_field: Option<isize>,
    /// Do not look for dates in labels and annotations.
    #[cfg_attr(feature = "clap", arg(long))]
    pub ignore_dates: bool,
    /// The unit of time: years, months, weeks, days or any other word [default: as the dates show].
    #[cfg_attr(feature = "clap", arg(long, value_name = "UNIT"))]
    pub time_unit: Option<TimeUnit>,
    /// Multiply every time by this: for a clock tree in substitutions, 1 / the clock rate.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACTOR", value_parser = parser(scale)))]
    pub time_scale: Option<f64>,
    /// The node data that `augur refine --timetree` wrote with the tree.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub node_data: Option<PathBuf>,
    /// Trust the root of a time tree that is marked as unrooted.
    #[cfg_attr(feature = "clap", arg(long))]
    pub rooted: bool,
    /// What several trees are; required if there are several.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND"))]
    pub trees_are: Option<TreesAre>,
    /// For loci: each one's effective size as a multiple of Ne, in order [default: all 1].
    #[cfg_attr(feature = "clap", arg(long, value_name = "F,...", value_delimiter = ',', value_parser = parser(scale)))]
    pub ploidy: Vec<f64>,
    /// The share of each file's trees to discard from its start [default: 0.1].
    #[cfg_attr(feature = "clap", arg(long, value_name = "F", value_parser = parser(burnin)))]
    pub burnin: Option<f64>,
    /// Keep at most this many trees, evenly spaced [default: 100].
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = parser(count)))]
    pub max_trees: Option<usize>,
    /// Use only this one of several trees, counted from 1.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = parser(count), conflicts_with = "trees_are"))]
    pub pick_tree: Option<usize>,
    /// Keep only the tips named in this file, one a line.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub keep: Option<PathBuf>,
    /// Keep only the tips whose names contain this text (may be repeated).
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub keep_matching: Vec<String>,
    /// Drop the tips named in this file, one a line.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub drop: Option<PathBuf>,
    /// Drop the tips whose names contain this text (may be repeated).
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub drop_matching: Vec<String>,
}

impl Options {
    /// These options, with those that are not set taken from `base`: flags over a settings file.
    pub fn or(self, base: Self) -> Self {
        fn either<T>(own: Vec<T>, base: Vec<T>) -> Vec<T> {
            if own.is_empty() { base } else { own }
        }
        Self {
            dates: self.dates.or(base.dates),
            last_date: self.last_date.or(base.last_date),
            date_order: self.date_order.or(base.date_order),
            age_field: self.age_field.or(base.age_field),
            ignore_dates: self.ignore_dates || base.ignore_dates,
            time_unit: self.time_unit.or(base.time_unit),
            time_scale: self.time_scale.or(base.time_scale),
            node_data: self.node_data.or(base.node_data),
            rooted: self.rooted || base.rooted,
            trees_are: self.trees_are.or(base.trees_are),
            ploidy: either(self.ploidy, base.ploidy),
            burnin: self.burnin.or(base.burnin),
            max_trees: self.max_trees.or(base.max_trees),
            pick_tree: self.pick_tree.or(base.pick_tree),
            keep: self.keep.or(base.keep),
            keep_matching: either(self.keep_matching, base.keep_matching),
            drop: self.drop.or(base.drop),
            drop_matching: either(self.drop_matching, base.drop_matching),
        }
    }

    /// Makes relative paths start at `folder`, as those in a settings file should.
    pub fn relative_to(mut self, folder: &Path) -> Self {
        let paths = [
            &mut self.dates,
            &mut self.node_data,
            &mut self.keep,
            &mut self.drop,
        ];
        for path in paths.into_iter().flatten() {
            *path = folder.join(&path);
        }
        self
    }

    pub(crate) fn burnin(&self) -> f64 {
        self.burnin.unwrap_or(DEFAULT_BURNIN)
    }

    pub(crate) fn max_trees(&self) -> usize {
        self.max_trees.unwrap_or(DEFAULT_MAX_TREES)
    }

    /// The files that these options name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.dates, &self.node_data, &self.keep, &self.drop]
            .into_iter()
            .flatten()
    }

    /// Refuses the options that only trees can use, in an input that is something else.
    pub(crate) fn refuse_those_for_trees(&self, input: &str) -> Result<()> {
        let given = [
            ("--node-data", self.node_data.is_some()),
            ("--rooted", self.rooted),
            ("--trees-are", self.trees_are.is_some()),
            ("--ploidy", !self.ploidy.is_empty()),
            ("--burnin", self.burnin.is_some()),
            ("--max-trees", self.max_trees.is_some()),
            ("--pick-tree", self.pick_tree.is_some()),
        ];
        match given.into_iter().find(|&(_, given)| given) {
            Some((name, _)) => Err(Error::Option(format!(
                "{name} applies only to trees, but the input is {input}; leave it out"
            ))),
            None => self.validate(),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let loci = self.trees_are == Some(TreesAre::Loci);
        let thins = |given: bool| {
            (loci && given).then_some("cannot go with --trees-are loci, which uses every tree")
        };
        let stray_ploidy = !loci && !self.ploidy.is_empty();
        let is_before_present = self.last_date.as_ref().is_some_and(Time::is_before_present);
        let faults = [
            ("--last-date", is_before_present.then_some("must be a date")),
            ("--burnin", thins(self.burnin.is_some())),
            ("--max-trees", thins(self.max_trees.is_some())),
            ("--ploidy", stray_ploidy.then_some("needs --trees-are loci")),
            ("--ploidy", self.ploidy.iter().find_map(|&f| scale(f).err())),
            ("--burnin", burnin(self.burnin()).err()),
            ("--time-scale", self.time_scale.and_then(|s| scale(s).err())),
            ("--max-trees", count(self.max_trees()).err()),
            ("--pick-tree", self.pick_tree.and_then(|n| count(n).err())),
            (
                "--pick-tree",
                (self.pick_tree.and(self.trees_are)).map(|_| "cannot go with --trees-are"),
            ),
        ];
        match faults
            .into_iter()
            .find_map(|(option, fault)| Some((option, fault?)))
        {
            Some((option, fault)) => Err(Error::Option(format!("{option} {fault}"))),
            None => Ok(()),
        }
    }
}

type Checked<T> = Result<T, &'static str>;

fn burnin(share: f64) -> Checked<f64> {
    let valid = (0.0..1.0).contains(&share).then_some(share);
    valid.ok_or("is a share of the trees: at least 0 and less than 1, such as 0.1")
}

fn scale(factor: f64) -> Checked<f64> {
    let valid = (factor.is_finite() && factor > 0.0).then_some(factor);
    valid.ok_or("must be a positive number")
}

fn count(trees: usize) -> Checked<usize> {
    (trees > 0).then_some(trees).ok_or("must be at least 1")
}

/// Makes a bad value on the command line an error of usage.
#[cfg(feature = "clap")]
fn parser<T: std::str::FromStr<Err: ToString>>(
    check: fn(T) -> Checked<T>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        let value = text.parse().map_err(|error: T::Err| error.to_string())?;
        check(value).map_err(|fault| format!("it {fault}"))
    }
}
