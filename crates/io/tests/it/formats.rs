use std::io::{Cursor, Write};

use niffler::compression::Format as Compression;
use skyshoe_io::{Format, Options, Source};

use crate::support::*;

const AUSPICE: &str = r#"{"meta": {"tree": 1}, "version": "v2", "tree": {"name": "r", "children": [
    {"children": [
        {"name": "a", "node_attrs": {"num_date": {"confidence": [1, 2], "value": 2019.5}}},
        {"name": "b", "children": [], "node_attrs": {"div": 0.1, "num_date": {"value": 2020.5}}}
    ], "node_attrs": {"num_date": {"value": 2018.5}}},
    {"name": "c", "node_attrs": {"num_date": {"value": 2018.5}}}
], "node_attrs": {"num_date": {"value": 2017.5}}}}"#;

const NODE_DATA: &str = r#"{"clock": {"rate": 0.001}, "nodes": {"a": {"numdate": 2019.5},
    "b": {"numdate": 2020.5}, "c": {"num_date": 2018.5}, "n": {"numdate": 2018.5},
    "r": {"numdate": 2017.5}}}"#;

#[test]
fn every_programs_style_gives_the_same_tree() {
    let styles = [
        ("no semicolon", "((a:1,b:2):1,c:1)"),
        (
            "spaces",
            "[a; [nested] note]\r\n( (a : 1.0,\r\n b:2E0) 95/0.9 :+1, c:.1e1 ) root:7;\r\n",
        ),
        (
            "BEAST 1",
            "#NEXUS\nBegin taxa; Dimensions ntax=3; Taxlabels a b c; End;\nBegin trees;\nTranslate 1 'a', 2 b, 3 c\n;\ntree STATE_0 [&lnP=-1.5,joint=-2] = [&R] ((1[&set={\"x\",\"y\"}]:[&rate=1]1.0,2:[&rate=1]2.0):1.0,3:1.0);\nEnd;",
        ),
        (
            "BEAST 2",
            "#NEXUS\nBegin trees;\nTranslate\n1 \"a\",\n2 b,\n3 c\n;\ntree STATE_0 = ((1:1,2:2)3:1,3:1):0.0;\nEnd;",
        ),
        (
            "FigTree",
            "#nexus\nbegin trees;\ntree 'tree (1)' = [&R] (('a'[&!color=#ff0000]:1,b:2):1,c:1);\nend;\nbegin figtree;\nset a.b=\"x;y\";\nend;",
        ),
        (
            "MrBayes",
            "#NEXUS\n[ID: 1]\n[Param: tree{all}]\nbegin trees;\ntree gen.0[&B Igrbrlens{all}] = [&R] [&clockrate=2.5e-01] ((a:2.5e-01[&B Igrbrlens{all} 1e-1],b:5.0e-01):2.5e-01,c:2.5e-01);\nend;",
        ),
        (
            "MCMCtree",
            "#NEXUS\nBEGIN TREES;\nUTREE 1 = ((a: 1, b: 2) [&95%HPD={1, 3}]: 1, c: 1) [&95%HPD={2, 4}];\nEND;",
        ),
        (
            "taxon numbers",
            "#NEXUS\nbegin taxa; taxlabels a b c; end; begin trees; tree * t = ((1:1,2:2):1,3:1); end;",
        ),
        (
            "RevBayes",
            "Iteration\tpsi\tlast\r\n0\t((a[&index=1]:1,b:2):1,c:1):0.0;\t3\r\n",
        ),
        ("Auspice", AUSPICE),
    ];
    for (style, text) in styles {
        let tree = tree(read(text, ""));
        assert_eq!(tips(&tree), [("a", 1.0), ("b", 0.0), ("c", 2.0)], "{style}");
        assert_eq!(tree.root_height(), 3.0, "{style}");
    }
}

#[test]
fn labels_keep_their_characters() {
    let tree = tree(read(
        r"(Cote_d'Ivoire:1,'it''s; (x)':1,a\b|c/d@1:1,Homo sapiens:1,=1+1:1);",
        "",
    ));
    let labels: Vec<&str> = tips(&tree).into_iter().map(|tip| tip.0).collect();
    assert_eq!(
        labels,
        [
            "Cote_d'Ivoire",
            "it's; (x)",
            r"a\b|c/d@1",
            "Homo sapiens",
            "=1+1"
        ]
    );
}

#[test]
fn quotes_and_comments_may_straddle_the_buffer() {
    for padding in 65_520..65_540 {
        let text = format!("({}'a'';':1[;[;];],b's:1);", " ".repeat(padding));
        assert_eq!(tips(&tree(read(text, ""))), [("a';", 0.0), ("b's", 0.0)]);
    }
}

#[test]
fn nextstrain_files_bring_their_calendar() {
    assert_eq!(last_day(read(AUSPICE, "")), "2020-07-02");
    let files = [NODE_DATA, "((a:0.3,b:0.1)n:0.2,c:0.5)r:0.001;"];
    let input = inspect(&files, &Options::default()).unwrap().verdict;
    assert_eq!(input.as_ref().unwrap().hash, read(PLAIN, "").unwrap().hash);
    assert_eq!(last_day(input), "2020-07-02");

    assert_refused(read(NODE_DATA, ""), "give its Newick tree");
    assert_refused(
        read_with_file("((a:1,x:1)n:1,c:1)r;", "node_data", NODE_DATA),
        "nodes \"x\"",
    );
    let divergence = r#"{"tree": {"node_attrs": {"div": 0}, "children": [
        {"node_attrs": {"div": 1}}, {"node_attrs": {"div": 2}}]}}"#;
    assert_refused(read(divergence, ""), "divergence tree");
}

#[test]
fn compression_encoding_and_pipes_change_nothing() {
    let expected = read(PLAIN, "").unwrap();
    let utf16 = "\u{feff}".encode_utf16().chain(PLAIN.encode_utf16());
    let mut forms = vec![
        format!("\u{feff}{PLAIN}").into_bytes(),
        utf16.flat_map(u16::to_le_bytes).collect(),
    ];
    for format in [
        Compression::Gzip,
        Compression::Bzip,
        Compression::Lzma,
        Compression::Zstd,
    ] {
        let mut packed = Vec::new();
        let mut writer =
            niffler::get_writer(Box::new(&mut packed), format, niffler::Level::One).unwrap();
        writer.write_all(PLAIN.as_bytes()).unwrap();
        drop(writer);
        assert_refused(read(&packed[..packed.len() - 9], ""), "cannot read input");
        forms.push(packed);
    }
    for bytes in forms {
        let pipe = Source::from_reader("pipe", Cursor::new(bytes));
        let input = skyshoe_io::inspect(vec![pipe], &Options::default()).unwrap();
        assert_eq!(input.verdict.unwrap(), expected);
    }
}

#[test]
fn alignments_are_told_from_trees() {
    let format = |text: &str| Format::of(&mut Source::from_bytes("input", text)).unwrap();
    let matrix = "#NEXUS\nbegin data; matrix a ACGT b ACGT; end;";
    assert_eq!(format(">a\nACGT\n"), Format::Fasta);
    assert_eq!(format(" 2 4\na ACGT\nb ACGT\n"), Format::Phylip);
    assert_eq!(format(matrix), Format::NexusAlignment);
    assert_eq!(
        format(&format!("{matrix} begin trees; tree t = {PLAIN} end;")),
        Format::Nexus
    );
}

#[test]
fn faults_are_named_with_their_place() {
    let faults = [
        ("", "empty"),
        ("      \n", "blank"),
        ("\x7fELF\0\0\0\0", "not a text file"),
        ("some notes\n", "not a tree"),
        ("((a:1,b:2):1,c", "ends in the middle of a tree"),
        ("((a:1,'b:2):1,c:1);", "never closed"),
        ("((a:1,b:2):1,c:1;", "still open"),
        ("(a:1,b:2)):1,c:1);", "`(` is missing"),
        ("(a:1,b:2)\n(a:1,b:2);", "line 2: a `;` is missing"),
        ("(a:1,\n\nb:NaN);", "line 3: the branch length \"NaN\""),
        ("(a:1,b:1e999);", "not a finite number"),
        ("((a:1e308,b:1e308):1e308,c:1);", "finite"),
        ("(a:1,b:);", "no branch length"),
        ("(a:1 b:1);", "comma is missing"),
        ("(a:1,5,b:2,5);", "decimal point"),
        ("((a,b),c);", "no branch lengths"),
        ("(a:1);", "at least 2 samples"),
        ("(a:0,b:0);", "no two lineages"),
        ("#NEXUS\nbegin trees; translate 1 a,", "there is no tree"),
        (&AUSPICE[..200], "cut short"),
    ];
    for (text, cause) in faults {
        assert_refused(read(text, ""), cause);
    }
}

#[test]
fn depth_is_no_limit() {
    let depth = 50_000;
    let rungs: String = (1..=depth).map(|rung| format!(",t:{rung}):1")).collect();
    let newick = format!("{}t:1{rungs};", "(".repeat(depth));
    let node = |year| format!(r#"{{"node_attrs":{{"num_date":{{"value":{year}}}}}"#);
    let down = |year| format!(r#"{},"children":[{}}},"#, node(year), node(depth));
    let down: String = (0..depth).map(down).collect();
    let auspice = format!(
        r#"{{"tree":{down}{}}}{}}}"#,
        node(depth),
        "]}".repeat(depth)
    );
    for text in [newick, auspice] {
        let tree = tree(read(text, ""));
        assert_eq!(
            (tree.tip_count(), tree.root_height()),
            (depth + 1, depth as f64)
        );
    }
}
