use proptest::prelude::*;
use skyshoe_genealogy::{Error, Events};

use crate::support::{events, pairs_at, seeded, tied_events};

#[test]
fn samples_enter_before_a_tied_coalescence() {
    let events = events(&[1.0, 0.0, 0.0, 4.0], &[6.0, 1.0, 3.0]);
    let intervals: Vec<_> = events
        .intervals()
        .map(|i| (i.start, i.end, i.lineages, i.ends_in_coalescence))
        .collect();
    let expected = [
        (0.0, 1.0, 2, false),
        (1.0, 1.0, 3, true),
        (1.0, 3.0, 2, true),
        (3.0, 4.0, 1, false),
        (4.0, 6.0, 2, true),
    ];
    assert_eq!(intervals, expected);
    assert_eq!(events.skyline(), [1.0, 2.0, 2.0]);
    assert_eq!((events.root_height(), events.total_length()), (6.0, 11.0));
}

#[test]
fn tied_coalescences_keep_their_zeros() {
    assert_eq!(events(&[0.0; 4], &[2.0; 3]).skyline(), [12.0, 0.0, 0.0]);
}

#[test]
fn impossible_events_say_what_is_wrong() {
    let refusal = |samples: &[f64], coalescences: &[f64]| {
        Events::new(samples.to_vec(), coalescences.to_vec()).unwrap_err()
    };
    assert_eq!(refusal(&[0.0], &[]), Error::TooFewSamples(1));
    assert_eq!(
        refusal(&[0.0, 0.0, 5.0], &[1.0, 2.5]),
        Error::NoLineages { time: 2.5 }
    );
    for (error, words) in [
        (refusal(&[0.0; 3], &[1.0]), "3 samples need exactly 2"),
        (refusal(&[0.0, f64::NAN], &[1.0]), "sample has the time NaN"),
        (refusal(&[0.0, -1.0], &[1.0]), "sample has the time -1"),
        (
            refusal(&[0.0; 2], &[f64::INFINITY]),
            "coalescence has the time inf",
        ),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn deserializing_validates() {
    let valid = events(&[0.0, 1.0], &[2.0]);
    let text = serde_json::to_string(&valid).unwrap();
    assert_eq!(serde_json::from_str::<Events>(&text).unwrap(), valid);
    assert!(serde_json::from_str::<Events>(&text.replace("2.0", "0.5")).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn intervals_tile_time_with_the_right_lineages(events in tied_events()) {
        let (mut now, mut length, mut joins) = (0.0, 0.0, Vec::new());
        for interval in events.intervals() {
            prop_assert_eq!(interval.start, now);
            if interval.end > now {
                prop_assert_eq!(interval.pairs(), pairs_at(&events, now + 0.5));
            }
            if interval.ends_in_coalescence {
                prop_assert!(interval.lineages >= 2);
                joins.push(interval.end);
            }
            length += interval.lineages as f64 * (interval.end - now);
            now = interval.end;
        }
        prop_assert_eq!(joins, events.coalescences());
        prop_assert_eq!(length, events.total_length());
        prop_assert_eq!(events.shifted(7.0).unwrap().total_length(), length);
    }
}
