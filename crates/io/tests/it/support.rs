use std::io::Write;

use skyshoe_genealogy::Tree;
use skyshoe_io::{Genealogy, Input, Inspection, Options, Result, Source};
use tempfile::NamedTempFile;

/// Three tips sampled a year apart, with the root a year before the first.
pub const PLAIN: &str = "((a:1,b:2):1,c:1);";

/// Options as a settings file holds them.
pub fn options(toml: &str) -> Options {
    toml::from_str(toml).unwrap()
}

pub fn inspect(files: &[impl AsRef<[u8]>], options: &Options) -> Result<Inspection> {
    let source = |bytes: &_| Source::from_bytes("input", AsRef::<[u8]>::as_ref(bytes));
    skyshoe_io::inspect(files.iter().map(source).collect(), options)
}

pub fn read(bytes: impl AsRef<[u8]>, toml: &str) -> Result<Input> {
    if bytes.as_ref().starts_with(b">") {
        let mut source = Source::from_bytes("input", bytes.as_ref());
        return skyshoe_io::inspect_alignment(&mut source, &options(toml))?.verdict;
    }
    inspect(&[bytes], &options(toml))?.verdict
}

/// Reads a tree or a FASTA file with an option that names a file, which holds `content`.
pub fn read_with_file(tree: &str, option: &str, content: impl AsRef<[u8]>) -> Result<Input> {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    read(tree, &format!("{option} = '{}'", file.path().display()))
}

pub fn tree(input: Result<Input>) -> Tree {
    match input.unwrap().genealogy {
        Genealogy::Tree(tree) => tree,
        other => panic!("not one tree: {other:?}"),
    }
}

pub fn tips(tree: &Tree) -> Vec<(&str, f64)> {
    let tips = tree.tips().map(|tip| (tree.label(tip), tree.age(tip)));
    tips.collect()
}

pub fn last_day(input: Result<Input>) -> String {
    input.unwrap().calendar.unwrap().iso_date(0.0).unwrap()
}

#[track_caller]
pub fn assert_refused(input: Result<Input>, cause: &str) {
    let message = input.expect_err(cause).to_string();
    assert!(message.contains(cause), "no {cause:?} in: {message}");
}

#[track_caller]
pub fn assert_notice(input: &Input, text: &str) {
    let notices = input.notices.join("\n");
    assert!(notices.contains(text), "no {text:?} in: {notices}");
    assert!(!input.notices.iter().any(|notice| notice.ends_with('.')));
}
