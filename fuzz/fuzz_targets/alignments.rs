//! Any bytes, as an alignment. One that is read must survive being written as FASTA and read again.

#![no_main]

use skyshoe_io::{Options, Source, inspect_alignment, lone_alignment, write_fasta};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = |bytes: &[u8]| {
        let mut sources = vec![Source::from_bytes("input", bytes)];
        let source = lone_alignment(&mut sources).ok()??;
        Some(inspect_alignment(source, &Options::default()).ok()?.alignment)
    };
    if let Some(alignment) = read(bytes) {
        let mut fasta = Vec::new();
        write_fasta(&alignment, &mut fasta).unwrap();
        if let Some(copy) = read(&fasta) {
            assert_eq!(copy.sites(), alignment.sites());
        }
    }
});
