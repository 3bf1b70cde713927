use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skyshoe_io::{Genealogy, Input, Options, Result, Source, inspect_alignment, write_fasta};
use skyshoe_sequence::Alignment;

fn read_with(text: &str, options: &Options) -> Result<Input> {
    inspect_alignment(&mut Source::from_bytes("in", text), options)?.verdict
}

fn sequences(text: &str, options: &Options) -> (Alignment, Vec<[f64; 2]>) {
    match read_with(text, options).unwrap().genealogy {
        Genealogy::Sequences(alignment, ages) => (alignment, ages),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_refused(text: &str, options: &Options, cause: &str) {
    let message = read_with(text, options).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

fn nexus(format: &str, matrix: &str) -> String {
    format!(
        "#NEXUS\nbegin data;\ndimensions ntax=3 nchar = 8;\nformat {format};\nmatrix\n{matrix}\n;\nend;\n"
    )
}

fn named(names: [&str; 3]) -> String {
    names.map(|name| format!(">{name}\nACGT\n")).concat()
}

#[test]
fn every_layout_gives_the_same_alignment() {
    let expected = Alignment::from_text([
        ("one", "ACGTACGT"),
        ("two", "ACGTNNGA"),
        ("three", "RCGTACGT"),
    ])
    .unwrap();
    for text in [
        "\u{feff}>one\r\nacgu\r\nacgu\r\n\r\n>two \r\nACGT--GA\r\n>three\r\nRCGT ACGT".to_owned(),
        ">one\rACGTACGT\r>two\rACGT??GA\r>three\rRCGTACGT\r".to_owned(),
        " 3 8\none ACGT\ntwo ACGT\nthree RCGT\n\nAC GT\n--GA\nACGT\n".to_owned(),
        "3 8\none ACGT\nACGT\ntwo ....\n--.A\nthree\nRCGTACGT\n".to_owned(),
        "3 8\none       ACGTACGT\ntwo       ACGT--GA\nthree     RCGTACGT\n".to_owned(),
        nexus(
            "datatype=DNA",
            "one ACGTACGT\n'two' ACGT--GA [note]\nthree {AG}CGTACGT",
        ),
        nexus(
            "interleave gap= ~",
            "one ACGT\ntwo ACGT\nthree (A,G)CGT\n[5]\none ACGT\ntwo ~~GA\nthree ACGT",
        ),
        nexus(
            "matchchar=. interleave=no",
            "one\nACGT\nACGT\ntwo ....??.A\nthree R...\n....",
        ),
    ] {
        assert_eq!(
            sequences(&text, &Options::default()),
            (expected.clone(), vec![[0.0; 2]; 3]),
            "{text}"
        );
    }
    let (strict, _) = sequences("2 4\nHomo sapieACGT\nPan       ACGA\n", &Options::default());
    assert_eq!(strict.names(), ["Homo sapie", "Pan"]);
}

#[test]
fn faults_name_their_cause() {
    let complete = nexus("", "a ACGTACGT\nb ACGTACGT\nc ACGTACGT");
    for (text, cause) in [
        (">a\nACGT\n>b\nACG\n>c\nACGT\n", "\"b\" has 3 sites"),
        (">a\nACGT\n>a\nACGT\n", "two sequences are named \"a\""),
        (">a\nMKLLIEFQ\n>b\nMKLLIEFQ\n", "looks like protein"),
        (">a\nACGT\n>b\nAC*T\n", "'*' at site 3"),
        ("3 4\na ACGT\nb ACGT\n", "declares 3 sequences, but holds 2"),
        (
            &nexus("datatype=protein", "a M"),
            "line 5: the data type is \"protein\"",
        ),
        (
            &nexus("", "a ACGTACGT\nb ACGTACG\nc ACGTACGT"),
            "\"b\" has 7 sites",
        ),
        (
            &nexus("interleave", "a ACGTACGT\na ACGTACGT\nc ACGTACGT"),
            "two sequences are named",
        ),
        (&complete[..complete.len() - 12], "cut short"),
        (
            &named(["a|2016-01-31", "b|2016-03-01", "c"]),
            "no date in the names (such as \"2016-01-31\") for \"c\"",
        ),
        (
            &named(["a|01/02/2016", "b|03/04/2016", "c|05/06/2016"]),
            "--date-order",
        ),
    ] {
        assert_refused(text, &Options::default(), cause);
    }
}

#[test]
fn days_are_exact_and_months_and_years_are_ranges() {
    let text = named(["a|2017-07-02", "b|2016", "c|2017-01"]);
    let ranged = named(["a|2017-07-02|1-1409", "b|2016|1-1409", "c|2017-01|1-1409"]);
    assert_eq!(
        sequences(&ranged, &Options::default()).1,
        sequences(&text, &Options::default()).1
    );
    let (_, ages) = sequences(&text, &Options::default());
    let expected = [0.0, 0.0, 0.5, 1.5, 0.5 - 31.0 / 365.0, 0.5];
    approx::assert_abs_diff_eq!(ages.as_flattened(), &expected[..], epsilon = 1e-9);
    assert_eq!(
        read_with(&text, &Options::default())
            .unwrap()
            .calendar
            .unwrap()
            .last_date(),
        2017.5
    );

    let (_, ages) = sequences(
        &named(["a_2005.25", "b_2004.75", "c_2001.5"]),
        &Options::default(),
    );
    assert_eq!(ages, [[0.0; 2], [0.5; 2], [3.75; 2]]);
}

#[test]
fn ages_are_used_only_when_said_to_be_ages() {
    let text = named(["a_100_5", "b_2500_40", "c_100_5"]);
    assert_eq!(sequences(&text, &Options::default()).1, [[0.0; 2]; 3]);
    let by_field = Options {
        age_field: Some(-2),
        ..Options::default()
    };
    assert_eq!(
        sequences(&text, &by_field).1,
        [[0.0; 2], [2400.0; 2], [0.0; 2]]
    );
    assert_eq!(
        read_with(&text, &by_field).unwrap().youngest_age,
        Some(100.0)
    );

    let folder = tempfile::tempdir().unwrap();
    let table = |contents: &str| {
        std::fs::write(folder.path().join("dates"), contents).unwrap();
        Options {
            dates: Some(folder.path().join("dates")),
            ..Options::default()
        }
    };
    let text = named(["a first", "b second", "c third"]);
    assert_eq!(
        sequences(&text, &table("name,age\nc,7\na,0\nb,2.5\n")).1,
        [[0.0; 2], [2.5; 2], [7.0; 2]]
    );
    assert_refused(
        &text,
        &table("name,time\nc,7\na,0\nb,2.5\n"),
        "could run either way",
    );
    assert_refused(
        &text,
        &table("name,age\nc,7\na,0\nx,2.5\n"),
        "for \"b second\"",
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn fasta_reads_back(rows in prop::collection::btree_map("[!-~]([ -~]{0,6}[!-~])?", "[ACGTRYKMSWBDHVN]{9}", 2..5)) {
        let (alignment, mut text) = (Alignment::from_text(rows).unwrap(), Vec::new());
        write_fasta(&alignment, &mut text).unwrap();
        let undated = Options { ignore_dates: true, ..Options::default() };
        prop_assert_eq!(sequences(str::from_utf8(&text).unwrap(), &undated).0, alignment);
    }

    #[test]
    fn any_matrix_is_read_whole_or_refused(matrix in "[abAC.{}()\\[\\]' \né]{0,60}") {
        for text in [nexus("interleave matchchar=.", &matrix), nexus("", &matrix), format!("3 8\n{matrix}")] {
            if let Ok(inspection) = inspect_alignment(&mut Source::from_bytes("in", text), &Options::default()) {
                prop_assert_eq!((inspection.alignment.tips(), inspection.alignment.sites()), (3, 8));
            }
        }
    }
}

#[test]
fn the_last_date_is_that_of_a_dropped_sequence_too() {
    let text = ">a|2019-06-30\nAC\n>b|2018-06-30\nAC\n>c|2017-06-30\nAC\n>d|2016-06-30\nAC\n";
    let input = crate::support::read(text, "drop_matching = ['2019']\nlast_date = 2019-06-30");
    assert_eq!(crate::support::last_day(input), "2018-06-30");
}

#[test]
fn only_sampling_dates_are_taken_from_metadata_and_names() {
    let with_table = |header: &str, rest: &str| {
        let table = format!("strain,{header}\na,2019,{rest}\nb,2018,{rest}\nc,2017,{rest}\n");
        crate::support::read_with_file(&named(["a", "b", "c"]), "dates", table)
    };
    for (header, rest) in [
        ("collected,patient age", "40"),
        ("collection_year,date_submitted", "2021-01-05"),
        ("sampled,date of birth", "1980-01-05"),
        ("date,age", "40"),
    ] {
        let input = with_table(header, rest).unwrap();
        let column = header.split(',').next().unwrap();
        crate::support::assert_notice(&input, &format!("column {column:?}"));
        assert_eq!(input.calendar.unwrap().last_date(), 2020.0, "{header}");
    }
    crate::support::assert_refused(with_table("year,age", "40"), "any of the columns");
    crate::support::assert_refused(
        with_table("host_age,sex", "F"),
        "not named as sampling dates",
    );

    let twice = named([
        "a|2019-01-02|2021-09-15",
        "b|2018-01-02|2021-09-16",
        "c|2017-01-02|2021-09-17",
    ]);
    assert_refused(&twice, &Options::default(), "two dates each");
}
