//! Event tables, tables of dates for a fixed tree, and options that take a time.

#![no_main]

use std::sync::LazyLock;

use skyshoe_io::{Options, Source, Time, inspect};
use tempfile::NamedTempFile;

static DATES: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = inspect(
        vec![Source::from_bytes("events", bytes)],
        &Options::default(),
    );
    let _ = String::from_utf8_lossy(bytes).parse::<Time>();

    std::fs::write(DATES.path(), bytes).unwrap();
    let options = Options {
        dates: Some(DATES.path().to_owned()),
        ..Options::default()
    };
    let tree = Source::from_bytes("tree", "((a:1,b:2):1,c:1);");
    let _ = inspect(vec![tree], &options);
});
