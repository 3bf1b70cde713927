use std::borrow::Cow;
use std::io::{self, Write};

use skyshoe_genealogy::{Events, Tree};

/// Writes a tree as one line of Newick, with branch lengths that read back exactly.
pub fn write_newick(tree: &Tree, mut out: impl Write) -> io::Result<()> {
    write_nodes(tree, &mut out, |out, node| {
        out.write_all(newick_label(tree.label(node)).as_bytes())
    })
}

/// Writes a line of Newick, in which `label` writes what stands before each branch length.
pub(crate) fn write_nodes<W: Write>(
    tree: &Tree,
    out: &mut W,
    label: impl Fn(&mut W, usize) -> io::Result<()>,
) -> io::Result<()> {
    // The nodes on the path from the root, each with the number of its children already written.
    let mut path = vec![(tree.root(), 0)];
    while let Some((node, written)) = path.pop() {
        if let Some(&child) = tree.children(node).get(written) {
            out.write_all(if written == 0 { b"(" } else { b"," })?;
            path.extend([(node, written + 1), (child, 0)]);
            continue;
        }
        if written > 0 {
            out.write_all(b")")?;
        }
        label(out, node)?;
        if node != tree.root() {
            write!(out, ":{:?}", tree.branch_length(node))?;
        }
    }
    out.write_all(b";\n")
}

fn newick_label(label: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./|".contains(letter);
    match label.chars().all(is_plain) {
        true => label.into(),
        false => quoted(label).into(),
    }
}

pub(crate) fn quoted(label: &str) -> String {
    format!("'{}'", label.replace('\'', "''"))
}

/// Writes an event table, youngest first, with one row for each set of tied events.
pub fn write_events(events: &Events, mut out: impl Write) -> io::Result<()> {
    let kinds = [
        ("sample", events.samples()),
        ("coalescence", events.coalescences()),
    ];
    let mut rows = Vec::new();
    for (event, times) in kinds {
        let ties = times.chunk_by(|a, b| a == b);
        rows.extend(ties.map(|tied| (tied[0], event, tied.len())));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    writeln!(out, "time\tevent\tcount")?;
    rows.iter()
        .try_for_each(|(time, event, count)| writeln!(out, "{time:?}\t{event}\t{count}"))
}

/// Users' text as one cell of a tab-separated file, in a form that no spreadsheet will evaluate.
///
/// Text that would be a formula gets a leading apostrophe, and tabs and line ends become spaces.
pub fn spreadsheet_text(text: &str) -> String {
    let mut cell = text.replace(char::is_control, " ");
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        cell.insert(0, '\'');
    }
    // Import dialogues often split at commas and semicolons as well as tabs.
    match cell.contains(['"', ',', ';']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell,
    }
}
