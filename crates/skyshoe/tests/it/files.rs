use std::assert_matches;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;

use skyshoe::Error;
use skyshoe::files::{NewDirectory, Tsv};

/// Each entry of a directory as `name=text`, in order of name.
fn listing(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    let texts: BTreeMap<_, _> = entries
        .map(|entry| {
            (
                entry.file_name(),
                fs::read_to_string(entry.path()).unwrap_or_default(),
            )
        })
        .collect();
    texts
        .iter()
        .map(|(name, text)| format!("{}={text}", name.display()))
        .collect()
}

fn directory_with(names: &[&str]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for name in names {
        fs::write(directory.path().join(name), "old").unwrap();
    }
    directory
}

#[test]
fn a_new_directory_appears_only_when_committed() {
    let root = directory_with(&[]);
    let target = root.path().join("deep/run");
    let mut directory = NewDirectory::create(target.join(".")).unwrap();
    directory.write("a", "new").unwrap();
    assert!(!target.exists());
    directory.commit().unwrap();
    assert_eq!(listing(&target), ["a=new"]);
    assert_eq!(listing(&root.path().join("deep")), ["run="]);
    for taken in [target.join("a"), target] {
        assert_matches!(NewDirectory::create(taken), Err(Error::Exists(_)));
    }
}

#[test]
fn replacing_touches_only_the_named_files() {
    let root = directory_with(&["a", "stale", "theirs"]);
    let mut directory = NewDirectory::replacing(&root, &["a", "stale"]).unwrap();
    directory.write("a", "new").unwrap();
    directory.commit().unwrap();
    assert_eq!(listing(root.path()), ["a=new", "theirs=old"]);
}

#[test]
fn a_failed_write_or_commit_changes_nothing() {
    let root = directory_with(&["a", "theirs"]);
    let mut directory = NewDirectory::replacing(&root, &["a"]).unwrap();
    directory.write("a", "new").unwrap();
    assert!(
        directory
            .write_with("b", |_| Err(io::ErrorKind::StorageFull.into()))
            .is_err()
    );
    directory.write("theirs", "new").unwrap();
    assert!(directory.commit().is_err());
    assert_eq!(listing(root.path()), ["a=old", "theirs=old"]);
}

#[test]
fn tables_keep_numbers_exact_and_text_inert() -> io::Result<()> {
    let mut bytes = Vec::new();
    let mut table = Tsv::new(&mut bytes, ["a", "b", "c"])?;
    table.numbers([0.1 + 0.2, -3.0, f64::INFINITY])?.end_row()?;
    table
        .text("")?
        .text("=1+1")?
        .text("two\tlines\n")?
        .end_row()?;
    let expected = "a\tb\tc\n0.30000000000000004\t-3\tinf\n\t'=1+1\ttwo lines \n";
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
    Ok(())
}
