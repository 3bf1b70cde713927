//! The trees of a Newick file, a NEXUS file or a RevBayes table, one at a time.

use std::ops::ControlFlow;

use foldhash::HashMap;

use super::raw::RawTree;
use super::{json, newick};
use crate::syntax::{Statement, Statements, Token, Tokens};
use crate::{Format, Result, Source};

/// A tree that has been found but not parsed, so that passing over it costs little.
pub(super) struct Entry<'a> {
    /// Tells apart the independent runs that RevBayes writes to one file.
    pub(super) run: &'a str,
    parse: &'a mut dyn FnMut() -> Result<RawTree>,
}

impl Entry<'_> {
    pub(super) fn parse(self) -> Result<RawTree> {
        (self.parse)()
    }
}

/// How a file of trees ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Complete,
    /// After a whole tree, but without the `End;` that closes a NEXUS block.
    BetweenTrees,
    WithinTree,
}

/// Shows each complete tree to `visit`, until it asks to stop.
pub(super) fn for_each_tree(
    source: &mut Source,
    format: Format,
    mut visit: impl FnMut(Entry<'_>) -> Result<ControlFlow<()>>,
) -> Result<Ending> {
    if format == Format::Auspice {
        let parse = &mut || json::auspice(source);
        return visit(Entry { run: "", parse }).map(|_| Ending::Complete);
    }
    let mut statements = Statements::new(source)?;
    let mut layout = Layout::default();
    let mut ending = Ending::Complete;
    let mut is_first = true;
    while let Some(statement) = statements.read()? {
        let found = match format {
            Format::Nexus => layout.nexus_tree(statement, &mut ending),
            Format::TreeTable => layout.table_tree(statement)?,
            _ => newick_tree(statement),
        };
        let Some(found) = found else { continue };
        let parse = &mut || layout.parse(statement, &found);
        // A tree that lacks only its semicolon is whole.
        if !statement.complete && !is_first && parse().is_err() {
            return Ok(Ending::WithinTree);
        }
        is_first = false;
        let run = found.run;
        if visit(Entry { run, parse })?.is_break() {
            break;
        }
    }
    Ok(ending)
}

/// Where a statement's tree is.
#[derive(Default)]
struct Found<'a> {
    start: usize,
    run: &'a str,
}

fn newick_tree(statement: Statement<'_>) -> Option<Found<'_>> {
    let mut tokens = Tokens::new(statement.text, b"(");
    let has_content = tokens.any(|token| !matches!(token, Token::Comment(_)));
    has_content.then(Found::default)
}

/// What the start of a file says about the trees that follow.
#[derive(Default)]
struct Layout {
    /// NEXUS trees name their tips by the keys of a Translate command, or by taxon number.
    translation: HashMap<String, String>,
    past_header: bool,
    run_column: Option<usize>,
}

impl Layout {
    fn nexus_tree<'a>(
        &mut self,
        statement: Statement<'a>,
        ending: &mut Ending,
    ) -> Option<Found<'a>> {
        let (command, tokens) = statement.command();
        match command.as_str() {
            "taxlabels" => self.number_taxa(tokens),
            "translate" => self.read_translation(tokens),
            "end" | "endblock" => *ending = Ending::Complete,
            "tree" | "utree" => {
                *ending = Ending::BetweenTrees;
                // MCMCtree calls its rooted time trees `UTREE`, so only `[&U]` counts as a mark.
                return Some(Found::default());
            }
            _ => {}
        }
        None
    }

    fn number_taxa(&mut self, tokens: Tokens<'_>) {
        let mut tokens = tokens.with_marks(b"");
        let taxa: Vec<_> = std::iter::from_fn(|| tokens.word()).collect();
        // Where names are numbers themselves, a number in the tree is a name.
        let numbered = taxa.iter().any(|taxon| taxon.parse::<usize>().is_ok());
        let pairs = (1..).zip(taxa).filter(|_| !numbered);
        let pairs = pairs.map(|(number, taxon): (usize, _)| (number.to_string(), taxon.into()));
        self.translation = pairs.collect();
    }

    fn read_translation(&mut self, tokens: Tokens<'_>) {
        self.translation.clear();
        let mut tokens = tokens.with_marks(b",");
        while let Some(key) = tokens.word() {
            let name: Vec<_> = std::iter::from_fn(|| tokens.word()).collect();
            self.translation.insert(key.into_owned(), name.join(" "));
        }
    }

    /// A statement here is the end of one row and then the next, up to the end of its tree.
    fn table_tree<'a>(&mut self, statement: Statement<'a>) -> Result<Option<Found<'a>>> {
        let text = statement.text;
        let starts_tree = |&tab: &usize| text[tab + 1..].starts_with(['(', '[']);
        let Some(tab) = memchr::memchr_iter(b'\t', text.as_bytes()).find(starts_tree) else {
            return Ok(None);
        };
        let rows = text[..tab].rsplit_once('\n');
        let (above, row) = rows.unwrap_or(("", &text[..tab]));
        if !std::mem::replace(&mut self.past_header, true) {
            let mut names = above.lines().last().unwrap_or_default().split('\t');
            self.run_column = names.position(|name| name.eq_ignore_ascii_case("Replicate_ID"));
        } else if rows.is_none() {
            let problem = "the row has more than one tree; keep one column of trees";
            return Err(statement.error(tab, problem));
        }
        let run = self.run_column.and_then(|run| row.split('\t').nth(run));
        Ok(Some(Found {
            start: tab,
            run: run.unwrap_or_default(),
        }))
    }

    fn parse(&self, statement: Statement<'_>, found: &Found<'_>) -> Result<RawTree> {
        let mut tree = newick::parse(statement, found.start)?;
        if !self.translation.is_empty() {
            for node in 0..tree.labels.len() {
                if let (true, Some(name)) =
                    (tree.is_tip(node), self.translation.get(&tree.labels[node]))
                {
                    tree.labels[node].clone_from(name);
                }
            }
        }
        Ok(tree)
    }
}
