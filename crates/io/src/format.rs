use std::fmt;

use serde::Serialize;

use crate::syntax::{Statements, Token, Tokens};
use crate::trees::json;
use crate::{Error, Result, Source};

/// Enough for any preamble of comments or titles.
const HEAD_BYTES: usize = 1 << 18;

/// What a file holds, told by its content and never by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// One or more Newick trees.
    Newick,
    /// A NEXUS file with trees.
    Nexus,
    /// A tab-separated log with a column of trees, as RevBayes writes.
    TreeTable,
    /// An Auspice v2 data set.
    Auspice,
    /// The node data that `augur refine` writes beside its tree.
    NodeData,
    /// Any other text, which is read as a table of events.
    EventTable,
    /// A FASTA alignment.
    Fasta,
    /// A PHYLIP alignment.
    Phylip,
    /// A NEXUS file with a character matrix and no trees.
    NexusAlignment,
}

impl Format {
    /// Looks at as much of the source as it takes to tell.
    pub fn of(source: &mut Source) -> Result<Self> {
        let head = source.head(HEAD_BYTES)?;
        let head = head.trim_start();
        let mut tokens = Tokens::new(head, b"({>");
        match tokens.find(|token| !matches!(token, Token::Comment(_))) {
            _ if head.is_empty() => Err(Error::refused(source.name(), "the file is blank")),
            _ if head.starts_with("PK\x03\x04") => Err(Error::refused(
                source.name(),
                "this is a zip archive or a workbook; unpack it, or save the sheet as CSV",
            )),
            _ if head.chars().take(256).any(|letter| letter == '\0') => Err(Error::refused(
                source.name(),
                "this is not a text file; give a tree, an event table or an alignment",
            )),
            Some(Token::Mark(b'(')) => Ok(Self::Newick),
            Some(Token::Mark(b'{')) => json::format(source),
            Some(Token::Mark(_)) => Ok(Self::Fasta),
            Some(Token::Word(word)) if word.eq_ignore_ascii_case("#nexus") => {
                Self::of_nexus(source)
            }
            _ if head.starts_with("Iteration\t") || has_tree_cell(head) => Ok(Self::TreeTable),
            _ if has_phylip_header(head) => Ok(Self::Phylip),
            _ => Ok(Self::EventTable),
        }
    }

    /// Whether the file holds sequences.
    pub fn is_alignment(self) -> bool {
        matches!(self, Self::Fasta | Self::Phylip | Self::NexusAlignment)
    }

    fn of_nexus(source: &mut Source) -> Result<Self> {
        let mut statements = Statements::new(source)?;
        let mut format = Self::Nexus;
        while let Some(statement) = statements.read()? {
            match statement.command().0.as_str() {
                "tree" | "utree" => return Ok(Self::Nexus),
                "matrix" => format = Self::NexusAlignment,
                _ => {}
            }
        }
        Ok(format)
    }
}

fn has_tree_cell(head: &str) -> bool {
    let mut later_cells = head.lines().flat_map(|line| line.split('\t').skip(1));
    later_cells.any(|cell| {
        cell.starts_with(['(', '[']) && [':', ',', '('].iter().all(|&mark| cell.contains(mark))
    })
}

fn has_phylip_header(head: &str) -> bool {
    let words = head.lines().next().unwrap_or_default().split_whitespace();
    let counts = words.take(2).filter(|word| word.parse::<usize>().is_ok());
    counts.count() == 2
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Newick => "Newick",
            Self::Nexus => "NEXUS trees",
            Self::TreeTable => "table of trees",
            Self::Auspice => "Auspice JSON",
            Self::NodeData => "augur node data",
            Self::EventTable => "event table",
            Self::Fasta => "FASTA alignment",
            Self::Phylip => "PHYLIP alignment",
            Self::NexusAlignment => "NEXUS alignment",
        })
    }
}
