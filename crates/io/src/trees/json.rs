//! Nextstrain's JSON, read as a stream: an Auspice tree nests as deeply as the tree itself.

use std::collections::HashMap;
use std::io::BufRead;

use struson::reader::{JsonReader, JsonStreamReader, ReaderError, ReaderSettings, ValueType};

use super::raw::RawTree;
use crate::limits::MAX_NODES;
use crate::{Error, Format, Result, Source, list_names};

type Json<'a> = JsonStreamReader<Box<dyn BufRead + 'a>>;

/// A fault in the JSON or in what it holds, before the file's name is attached.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("not valid Nextstrain JSON, or cut short: {0}")]
    Json(#[from] ReaderError),
    #[error("{0}")]
    Content(String),
}

/// Runs `read` inside the top-level object, at the value of the first of `keys` that it has.
fn at_key<T>(
    source: &mut Source,
    keys: &[&str],
    read: impl FnOnce(&mut Json<'_>, &str) -> Result<T, Fault>,
) -> Result<T> {
    let file = source.name().to_owned();
    let settings = ReaderSettings {
        // Each node is an object in an array.
        max_nesting_depth: Some(2 * MAX_NODES as u32),
        track_path: false,
        restrict_number_values: false,
        ..ReaderSettings::default()
    };
    let mut json = JsonStreamReader::new_custom(source.text()?, settings);
    let find = || {
        json.begin_object()?;
        while json.has_next()? {
            let name = json.next_name()?;
            match keys.iter().find(|&&key| key == name) {
                Some(key) => return read(&mut json, key),
                None => json.skip_value()?,
            }
        }
        Err(Fault::Content(format!(
            "this JSON has no \"{}\"; a tree comes from `augur export v2`, and node data from `augur refine`",
            keys.join("\" or \"")
        )))
    };
    find().map_err(|fault| Error::refused(&file, fault))
}

pub(crate) fn format(source: &mut Source) -> Result<Format> {
    at_key(source, &["tree", "nodes"], |_, key| match key {
        "tree" => Ok(Format::Auspice),
        _ => Ok(Format::NodeData),
    })
}

pub(super) fn auspice(source: &mut Source) -> Result<RawTree> {
    at_key(source, &["tree"], |json, _| {
        let listed = json.peek()? == ValueType::Array;
        if listed {
            json.begin_array()?;
        }
        let tree = auspice_tree(json)?;
        if listed && json.has_next()? {
            let problem = "this data set holds several separate trees; export them one at a time";
            return Err(Fault::Content(problem.to_owned()));
        }
        Ok(tree)
    })
}

fn auspice_tree(json: &mut Json<'_>) -> Result<RawTree, Fault> {
    let mut tree = RawTree::default();
    let (mut years, mut divergences) = (Vec::new(), Vec::new());
    let mut node = 0;
    // Whether the reader is in the node's list of children, rather than among its keys.
    let mut among_children = true;
    loop {
        let is_start = tree.parents.is_empty();
        match (among_children, is_start || json.has_next()?) {
            (true, true) => {
                json.begin_object()?;
                node = tree.push(node).map_err(Fault::Content)?;
                years.push(f64::NAN);
                divergences.push(f64::NAN);
                among_children = false;
            }
            (true, false) => {
                json.end_array()?;
                among_children = false;
            }
            (false, true) => match json.next_name()? {
                "name" => tree.labels[node] = json.next_string()?,
                "node_attrs" => {
                    [years[node], divergences[node]] = numbers(json, ["num_date", "div"])?;
                }
                "children" => {
                    json.begin_array()?;
                    among_children = true;
                }
                _ => json.skip_value()?,
            },
            (false, false) => {
                json.end_object()?;
                if node == 0 {
                    break;
                }
                node = tree.parents[node];
                among_children = true;
            }
        }
    }
    if years.iter().all(|year| year.is_nan()) {
        tree.set_positions(&divergences);
        tree.untimed = Some("no node has a num_date, so this is a divergence tree");
    } else {
        require_dates(&tree, &years).map_err(Fault::Content)?;
        tree.set_dates(&years);
    }
    Ok(tree)
}

/// The numbers under some keys of an object: bare, or as `{"value": ...}`. NaN where there is none.
fn numbers<const N: usize>(json: &mut Json<'_>, keys: [&str; N]) -> Result<[f64; N], Fault> {
    let mut found = [f64::NAN; N];
    json.begin_object()?;
    while json.has_next()? {
        let name = json.next_name()?;
        let may_nest = name != "value";
        match (keys.iter().position(|&key| key == name), json.peek()?) {
            (Some(key), ValueType::Number) => {
                let number = json.next_number::<f64>()?.ok();
                found[key] = number.filter(|x| x.is_finite()).unwrap_or(f64::NAN);
            }
            (Some(key), ValueType::Object) if may_nest => [found[key]] = numbers(json, ["value"])?,
            _ => json.skip_value()?,
        }
    }
    json.end_object()?;
    Ok(found)
}

fn require_dates(tree: &RawTree, years: &[f64]) -> Result<(), String> {
    let undated = tree.labels.iter().zip(years).filter(|(_, y)| y.is_nan());
    match list_names(undated.map(|(label, _)| label)) {
        names if names.is_empty() => Ok(()),
        names => Err(format!(
            "there is no date for the nodes {names}; use the files of one run of `augur refine --timetree`"
        )),
    }
}

/// The decimal year of each node, from `augur refine --timetree`.
pub(super) struct NodeData {
    file: String,
    years: HashMap<String, f64>,
}

impl NodeData {
    pub(super) fn read(source: &mut Source) -> Result<Self> {
        let years = at_key(source, &["nodes"], |json, _| {
            let mut years = HashMap::new();
            json.begin_object()?;
            while json.has_next()? {
                let name = json.next_name_owned()?;
                let [old, new] = numbers(json, ["numdate", "num_date"])?;
                years.insert(name, if old.is_nan() { new } else { old });
            }
            Ok(years)
        })?;
        let file = source.name().to_owned();
        Ok(Self { file, years })
    }

    /// Replaces the tree's branch lengths, which augur leaves in substitutions, by time.
    pub(super) fn date(&self, tree: &mut RawTree) -> Result<()> {
        let year = |label| self.years.get(label).copied().unwrap_or(f64::NAN);
        let years: Vec<f64> = tree.labels.iter().map(year).collect();
        require_dates(tree, &years).map_err(|reason| Error::refused(&self.file, reason))?;
        tree.set_dates(&years);
        Ok(())
    }
}
