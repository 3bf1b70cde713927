use std::assert_matches;

use skyshoe_io::{Genealogy, spreadsheet_text};

use crate::support::*;

const EVENTS: &str = "time\tevent\tcount\n0\tsample\t2\n0.5\tsample\t1\n1.25\tcoalescence\t2\n";
const DATES: &str = "name\tdate\na\t2019-07-20\nb\t2020-07-20\nc\t2018-07-20\n";

/// A tab-separated table as people and spreadsheets also save it.
fn variants(table: &str) -> Vec<String> {
    let quoted = |line: &str| format!("\"{}\"", line.replace('\t', "\" \""));
    let numbered = table
        .lines()
        .enumerate()
        .map(|(number, line)| match number {
            0 => format!("{}\n", quoted(line)),
            _ => format!("\"{number}\" {}\n", quoted(line)),
        });
    let mut variants = vec![
        table.replace('\t', ";").replace('.', ","),
        numbered.collect(),
    ];
    variants.push(table.replace('\t', "   ").replacen("   ", "\t", 1));
    for separator in ["\t", ",", ", ", ";", " ", "    "] {
        let plain = table.replace('\t', separator);
        variants.extend([
            plain.replace('\n', "\r\n"),
            plain.replace('\n', "\r"),
            plain.replace('\n', "\n\n  \n"),
            plain.replace('\n', &format!("{separator}\n")),
            plain.to_uppercase(),
            format!("\u{feff}{plain}"),
            format!("Dates and times, by sample; final\n\n{plain}"),
            format!("# exported 2024-01-31\n#{plain}# the end\n"),
            plain,
        ]);
    }
    variants
}

#[test]
fn event_tables_read_the_same_however_they_are_saved() {
    let expected = read(EVENTS, "").unwrap();
    let Genealogy::Events(events) = &expected.genealogy else {
        panic!()
    };
    assert_eq!(events.samples(), [0.0, 0.0, 0.5]);
    assert_eq!(events.coalescences(), [1.25, 1.25]);
    for text in variants(EVENTS) {
        let input = read(&text, "").map_err(|error| error.to_string());
        assert_eq!(input.as_ref(), Ok(&expected), "{text:?}");
    }
}

#[test]
fn date_tables_read_the_same_however_they_are_saved() {
    let others = [
        "3\na 2019.55\nb b(2020.1,2020.9)\nc 2018.55\n",
        "3\na 2019.55\nb 2020.55\nc 2018.55\n",
        "Dates of the samples\n2019-07-20\ta\n2020-07-20\tb\n2018-07-20\tc\n",
        "age,date_submitted,strain,Collection Date\n31,2021-01-01,a,2019-07-20\n5,2021-01-01,b,2020-XX-XX\n70,2021-01-01,c,20 Jul 2018\n",
        "id,date\na,2019-07-20 00:00:00\nb,[2020.1:2020.9]\nc,2018-07-20T10:00Z\n",
    ];
    for text in variants(DATES).into_iter().chain(others.map(String::from)) {
        let input = read_with_file(PLAIN, "dates", &text);
        assert!(input.is_ok(), "{text:?}: {input:?}");
        assert_eq!(last_day(input), "2020-07-20", "{text:?}");
    }
}

#[test]
fn dates_that_are_all_alike_give_no_unit() {
    let input = read_with_file("(a:5,b:5);", "dates", "a,1993\nb,1993\n").unwrap();
    assert_notice(&input, "give --time-unit");
    assert_eq!((input.calendar, input.time_unit), (None, None));
    let told = read("(a_2020-07-20:5,b_2020-07-20:5);", "time_unit = 'days'");
    assert_eq!(last_day(told), "2020-07-20");
}

#[test]
fn numbers_may_be_ages() {
    for table in ["taxon age\na 11\nb 10\nc 12\n", "a,11\nb,10\nc,12\n"] {
        let input = read_with_file(PLAIN, "dates", table).unwrap();
        assert_eq!(input.youngest_age, Some(10.0));
    }
}

#[test]
fn unmatched_and_repeated_names_are_listed() {
    let table = "name,date\na,2019-07-20\na,2019-07-20\nb,2020-07-20\nc,NA\nz,2000-01-01\n";
    let input = read_with_file(PLAIN, "dates", table).unwrap();
    assert_notice(&input, "no date for the tips \"c\"");
    assert_notice(&input, "match no tip: \"z\"");
    assert_notice(&input, "with the same date, \"a\"");
}

#[test]
fn faults_in_date_tables_are_named() {
    let faults = [
        ("name;age\na;1.727,5\n", "\"1.727,5\" is not a number"),
        ("name,date\nx,2019\n", "the rows begin with \"x\""),
        ("a,2019\nb,2020\na,2018\n", "line 3: \"a\" has two dates"),
        (
            "name,date\n\na,2019-07-20\n\nb,2016-06-2016\n",
            "line 5: \"2016-06-2016\" is not a possible",
        ),
        ("a,20/07/2019\nb,07/20/2020\n", "same order"),
        ("a,01/02/2019\nb,01/02/2020\n", "--date-order"),
        (
            "a,2019-07-20\nb,2018-07-20\nc,2020-07-20\n",
            "not a time tree",
        ),
        ("name,date\na,43666\nb,44032\nc,43301\n", "spreadsheet"),
        (
            "name,x,y\na,2019,1\nb,2020,1\n",
            "no header names the columns \"date\"",
        ),
        (
            "name,start date,end date\na,2019,2019\n",
            "any of the columns",
        ),
    ];
    for (table, cause) in faults {
        assert_refused(read_with_file(PLAIN, "dates", table), cause);
    }
}

#[test]
fn impossible_event_tables_are_refused() {
    let faults = [
        ("0,sample,3\n1,coalescence,1", "need exactly 2 coalescences"),
        (
            "0,sample,1\n2,sample,1\n1,coalescence,1",
            "fewer than two lineages",
        ),
        ("0,sample,2\n0,coalescence,1", "no two lineages"),
        ("0,sample,2\nNaN,coalescence,1", "line 3: the time \"NaN\""),
        ("0,sample,2\n#N/A,sample,1", "line 3: the time \"#N/A\""),
        ("-1,sample,2", "negative"),
        ("0,sample,1.5", "whole number"),
        ("0,sample,1e12", "limit"),
        ("0,birth,1", "\"birth\""),
        ("0,sample,2\n1,5,coalescence,1", "4 cells under 3"),
        (
            "0,sample,2\n\"1,500\",coalescence,1",
            "decimals or thousands",
        ),
        ("", "at least 2 samples"),
    ];
    for (rows, cause) in faults {
        assert_refused(read(format!("time,event,count\n{rows}\n"), ""), cause);
    }
}

#[test]
fn event_times_count_from_the_youngest_sample() {
    let input = read("event,time\nsample,10\nsample,11\ncoalescence,13\n", "").unwrap();
    assert_eq!(input.youngest_age, Some(10.0));
    assert_matches!(input.genealogy, Genealogy::Events(events) if events.root_height() == 3.0);
}

#[test]
fn formulas_stay_text_in_spreadsheets() {
    let cells = [
        ("=1+1", "'=1+1"),
        ("\t@x", "' @x"),
        ("a\n-1", "a -1"),
        ("\"=1\"", "\"\"\"=1\"\"\""),
        ("a,=1", "\"a,=1\""),
        ("<script>", "<script>"),
    ];
    for (text, cell) in cells {
        assert_eq!(spreadsheet_text(text), cell);
    }
}

#[test]
fn the_count_column_has_other_names() {
    for name in ["counts", "N"] {
        let input = read(
            format!("time,event,{name}\n0,sample,3\n1,sample,1\n2,coalescence,3\n"),
            "",
        );
        assert!(
            matches!(input.unwrap().genealogy, Genealogy::Events(events) if events.tips() == 4)
        );
    }
}
