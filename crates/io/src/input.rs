use std::path::Path;

use sha2::{Digest, Sha256};
use skyshoe_genealogy::{Events, Tree};
use skyshoe_sequence::Alignment;

use crate::dates::Timing;
use crate::{Calendar, Error, Format, Options, Result, Source, TimeUnit, events, trees};
use crate::{Shape, inspect_alignment, lone_alignment, six_digits};

/// The genealogy in the input, in ages before its youngest sample.
#[derive(Debug, Clone, PartialEq)]
pub enum Genealogy {
    /// Times alone, from an event table.
    Events(Events),
    /// One tree.
    Tree(Tree),
    /// Alternative trees, each with the age of its youngest tip on their common time axis.
    Posterior(Vec<(Tree, f64)>),
    /// Independent trees of one population.
    Loci {
        /// Each tree, with the age of its youngest tip on their common time axis.
        trees: Vec<(Tree, f64)>,
        /// Each one's effective size, as a multiple of Ne.
        ploidy: Vec<f64>,
    },
    /// An alignment, with the youngest and the oldest possible age of each sequence.
    Sequences(Alignment, Vec<[f64; 2]>),
}

/// Input that is fit to analyse.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    /// The tree, trees, events or alignment.
    pub genealogy: Genealogy,
    /// The dates that ages stand for, if they are known.
    pub calendar: Option<Calendar>,
    /// The unit of time, if the dates showed it or the options gave it.
    pub time_unit: Option<TimeUnit>,
    /// The youngest sample's age before present, if the input gave such ages.
    pub youngest_age: Option<f64>,
    /// What was found, assumed or changed while reading, in words for the user.
    pub notices: Vec<String>,
    /// SHA-256 of the genealogy as read, whatever the file's format, compression or annotations.
    pub hash: String,
}

/// What readable input holds, and whether it can be analysed.
#[derive(Debug)]
pub struct Inspection {
    /// The format of the first file.
    pub format: Format,
    /// The complete trees in all files, before burn-in and thinning.
    pub trees: usize,
    /// The first tree, or the one that was picked.
    pub shape: Shape,
    /// The input, or the reason to refuse it.
    pub verdict: Result<Input>,
}

/// Reads trees, an event table or an alignment from files, where `-` is standard input.
///
/// Several files are runs of one analysis, loci, or a Newick tree and its augur node data.
pub fn read(paths: &[impl AsRef<Path>], options: &Options) -> Result<Input> {
    let mut sources: Vec<_> = paths.iter().map(Source::open).collect::<Result<_>>()?;
    if let Some(source) = lone_alignment(&mut sources)? {
        return inspect_alignment(source, options)?.verdict;
    }

    inspect(sources, options)?.verdict
}

/// Describes input, even if it must be refused. Only what cannot be read at all is an error.
pub fn inspect(sources: Vec<Source>, options: &Options) -> Result<Inspection> {
    options.validate()?;
    if options.age_field.is_some() {
        return Err(Error::Option(
            "--age-field applies only to alignments; for a tree, give --dates".into(),
        ));
    }
    let mut node_data = options.node_data.as_ref().map(Source::open).transpose()?;
    let alone = sources.len() == 1;
    let mut tree_files = Vec::new();
    for mut source in sources {
        let format = Format::of(&mut source)?;
        let refusal = match format {
            Format::EventTable if alone => return events::inspect(&mut source, options),
            Format::EventTable => "this is not a tree, and only trees can be given together",
            Format::NodeData if alone => "this is augur node data; give its Newick tree with it",
            Format::NodeData if node_data.is_some() => "only one file of node data can be used",
            Format::NodeData => {
                node_data = Some(source);
                continue;
            }
            _ if format.is_alignment() => "this is an alignment, which must be the only input",
            _ => {
                tree_files.push((source, format));
                continue;
            }
        };
        return Err(Error::refused(source.name(), refusal));
    }
    trees::inspect(tree_files, node_data, options)
}

impl Input {
    pub(crate) fn new(genealogy: Genealogy, timing: Timing, mut notices: Vec<String>) -> Self {
        if let Some(youngest) = timing.youngest_age.filter(|&age| age > 0.0) {
            let youngest = six_digits(youngest);
            notices.push(format!(
                "the youngest sample is at age {youngest}, and ages in options and tables count from there; \
                 for a time before present, as figures show them, write {youngest}BP"
            ));
        }
        Self {
            hash: genealogy.hash(),
            genealogy,
            calendar: timing.calendar,
            time_unit: timing.unit,
            youngest_age: timing.youngest_age,
            notices,
        }
    }
}

impl Genealogy {
    fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        let mut add = |value: u64| hasher.update(value.to_le_bytes());
        let mut add_tree = |tree: &Tree, offset: f64| {
            for node in tree.postorder() {
                add(tree.children(node).len() as u64);
                add((tree.age(node) + offset).to_bits());
            }
        };
        match self {
            Self::Tree(tree) => add_tree(tree, 0.0),
            Self::Posterior(trees) => trees.iter().for_each(|(tree, at)| add_tree(tree, *at)),
            Self::Loci { trees, ploidy } => {
                trees.iter().for_each(|(tree, at)| add_tree(tree, *at));
                ploidy.iter().for_each(|factor| add(factor.to_bits()));
            }
            Self::Sequences(alignment, ages) => {
                for (sequence, range) in alignment.sequences().iter().zip(ages) {
                    range.iter().for_each(|age| add(age.to_bits()));
                    sequence.iter().for_each(|cell| add(cell.bits().into()));
                }
            }
            Self::Events(events) => {
                let times = events.samples().iter().chain(events.coalescences());
                times.for_each(|time| add(time.to_bits()));
            }
        }
        hasher
            .finalize()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }
}

pub(crate) fn require_exposure(events: &Events, file: &str) -> Result<()> {
    match events.intervals().any(|interval| interval.exposure() > 0.0) {
        true => Ok(()),
        false => Err(Error::refused(file, skyshoe_genealogy::Error::NoExposure)),
    }
}
