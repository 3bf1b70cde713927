use std::collections::HashMap;
use std::io::{self, Write};

use skyshoe_genealogy::Tree;

use crate::write::{quoted, write_nodes};

/// Writes rooted trees on one set of tips as NEXUS, in the form that BEAST's tools read.
#[derive(Debug)]
pub struct NexusWriter<'a, W> {
    numbers: HashMap<&'a str, usize>,
    out: W,
}

impl<'a, W: Write> NexusWriter<'a, W> {
    /// Starts the file by listing and numbering the tips.
    pub fn new(tips: &'a [String], mut out: W) -> io::Result<Self> {
        // NEXUS counts more as punctuation than Newick does.
        let is_plain = |name: &str| {
            name.chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter))
        };
        let names: Vec<String> = tips
            .iter()
            .map(|name| {
                if is_plain(name) {
                    name.clone()
                } else {
                    quoted(name)
                }
            })
            .collect();
        let numbered: Vec<String> = names
            .iter()
            .zip(1..)
            .map(|(name, number)| format!("{number} {name}"))
            .collect();
        writeln!(
            out,
            "#NEXUS\n\nBegin taxa;\n\tDimensions ntax={};",
            tips.len()
        )?;
        writeln!(
            out,
            "\tTaxlabels\n\t\t{}\n\t\t;\nEnd;\n",
            names.join("\n\t\t")
        )?;
        writeln!(
            out,
            "Begin trees;\n\tTranslate\n\t\t{}\n\t\t;",
            numbered.join(",\n\t\t")
        )?;
        Ok(Self {
            numbers: tips.iter().map(String::as_str).zip(1..).collect(),
            out,
        })
    }

    /// Adds a tree under a name of one word. `annotate` gives a node's `key=value` pairs, if any.
    pub fn tree(
        &mut self,
        name: &str,
        tree: &Tree,
        annotate: impl Fn(usize) -> Option<String>,
    ) -> io::Result<()> {
        write!(self.out, "tree {name} = [&R] ")?;
        write_nodes(tree, &mut self.out, |out, node| {
            if tree.is_tip(node) {
                let unknown = || {
                    io::Error::other(format!(
                        "{} is not among the file's tips",
                        tree.describe(node)
                    ))
                };
                write!(
                    out,
                    "{}",
                    self.numbers.get(tree.label(node)).ok_or_else(unknown)?
                )?;
            }
            annotate(node).map_or(Ok(()), |pairs| write!(out, "[&{pairs}]"))
        })
    }

    /// Ends the file.
    pub fn finish(mut self) -> io::Result<()> {
        writeln!(self.out, "End;")
    }
}
