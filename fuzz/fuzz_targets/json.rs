//! Auspice data sets, and node data for a fixed tree.

#![no_main]

use skyshoe_io::{Options, Source, inspect};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let json = || Source::from_bytes("json", [b"{", bytes].concat());
    let tree = Source::from_bytes("tree", "((a:1,b:1)n:1,c:2)r;");
    let _ = inspect(vec![json()], &Options::default());
    let _ = inspect(vec![tree, json()], &Options::default());
});
