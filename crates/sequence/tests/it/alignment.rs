use approx::assert_relative_eq;
use skyshoe_sequence::{Alignment, Bases, Error, Statistic};

use crate::support::fixture;

fn text(alignment: &Alignment, row: usize) -> String {
    alignment.sequences()[row]
        .iter()
        .map(|cell| cell.symbol())
        .collect()
}

#[test]
fn codes_are_read_in_either_case_with_gaps_as_unknown() {
    let alignment = Alignment::from_text([("a", "acgu RYKM swbdhv\r\nN-?x")]).unwrap();
    assert_eq!(text(&alignment, 0), "ACGTRYKMSWBDHVNNNN");
    let purine = Bases::from_symbol('R').unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|state| purine.allows(state)),
        [true, false, true, false]
    );
}

#[test]
fn faults_name_the_sequence() {
    let fault =
        |records: &[(&str, &str)]| Alignment::from_text(records.iter().copied()).unwrap_err();
    assert_eq!(fault(&[]), Error::Empty);
    assert_eq!(fault(&[("a", "AC"), ("", "AC")]), Error::Unnamed(2));
    assert_eq!(
        fault(&[("a", "AC"), ("a", "AC")]),
        Error::DuplicateName("a".into())
    );
    assert_eq!(
        fault(&[("a", "MKTIIALSYIFCLVLG")]),
        Error::Protein("a".into())
    );
    assert_eq!(
        fault(&[("a", "ACGT EA")]),
        Error::Symbol {
            name: "a".into(),
            site: 5,
            symbol: 'E'
        }
    );
    let ragged = fault(&[("a", "A"), ("b", "AC"), ("c", "AC")]);
    assert_eq!(
        ragged,
        Error::Ragged {
            name: "a".into(),
            sites: 1,
            other: "b".into(),
            expected: 2
        }
    );
}

#[test]
fn statistics_of_a_small_alignment() {
    let alignment = Alignment::from_text([
        ("a", "AAAAAA"),
        ("b", "AAAACC"),
        ("c", "AAACCG"),
        ("d", "AARNCG"),
    ])
    .unwrap();
    assert_eq!(
        (alignment.patterns().len(), alignment.variable_sites()),
        (5, 3)
    );
    assert_relative_eq!(
        Statistic::Multinomial.of(&alignment),
        -2.0 * 3_f64.ln() - 4.0 * 6_f64.ln()
    );
    assert_relative_eq!(Statistic::BiochemicalDiversity.of(&alignment), 10.0 / 6.0);
    assert_relative_eq!(Statistic::InvariantSites.of(&alignment), 0.5);
    assert_relative_eq!(Statistic::Singletons.of(&alignment), 2.0);
    assert_eq!(text(&alignment.masked_by(&alignment), 3), "AANNCG");
}

#[test]
fn tajimas_d_matches_dendropy() {
    let (_, alignment) = fixture();
    let counts = alignment.state_counts();
    let unambiguous = |sequence: &Vec<Bases>| {
        let sites = sequence.iter().zip(&counts);
        sites
            .filter(|(_, seen)| seen.iter().sum::<usize>() == alignment.tips())
            .map(|(&cell, _)| cell)
            .collect()
    };
    let records = alignment
        .names()
        .iter()
        .cloned()
        .zip(alignment.sequences().iter().map(unambiguous));
    // Printed by xtask/oracles/tajimas_d.py.
    let expected = 1.226_118_946_930_070_8;
    assert_relative_eq!(
        Statistic::TajimasD.of(&Alignment::new(records).unwrap()),
        expected,
        max_relative = 1e-12
    );
}
