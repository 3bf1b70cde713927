//! Finding the part of each label that may be its date.

use std::ops::Range;

use foldhash::HashSet;

use super::date::{is_unknown, month_name};
use super::{Date, DateOrder, Notation};

/// Labels examined to decide which fields exist.
const SAMPLE: usize = 128;
/// How many dates or numbers from either end of a label are tried.
const PLACES: usize = 3;

/// How surely a field is a date, from its form alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Numbers that could as well be serial numbers or coordinates.
    Possible,
    /// Recent years, whole or decimal, that do not look like a series.
    Likely,
    /// Dates with a month and a day, which can be nothing else.
    Certain,
}

/// A place where most labels have something that could be a date or an age.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LabelField {
    kind: Kind,
    place: Place,
    certainty: Certainty,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Date,
    Number,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Place {
    /// The longest date, and of several the last, but a recent year before an earlier one.
    Fullest,
    FromEnd(usize),
    FromStart(usize),
}

impl LabelField {
    /// The different fields that at least half the labels have, the most certain first.
    pub fn find(labels: &[&str]) -> Vec<Self> {
        let stride = labels.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<&str> = labels.iter().copied().step_by(stride).collect();
        let mut fields = Vec::new();
        let mut known = Vec::new();
        for kind in [Kind::Date, Kind::Number] {
            let parts: Vec<Vec<&str>> = sample.iter().map(|label| kind.parts(label)).collect();
            let ends = (0..PLACES).flat_map(|n| [Place::FromEnd(n), Place::FromStart(n)]);
            let fullest = (kind == Kind::Date).then_some(Place::Fullest);
            for place in fullest.into_iter().chain(ends) {
                let texts: Vec<&str> = parts.iter().filter_map(|parts| place.of(parts)).collect();
                let candidate = (kind, texts);
                if 2 * candidate.1.len() >= sample.len().max(1) && !known.contains(&candidate) {
                    fields.push(Self {
                        kind,
                        place,
                        certainty: kind.certainty(&candidate.1),
                    });
                    known.push(candidate);
                }
            }
        }
        fields.sort_by_key(|field| std::cmp::Reverse(field.certainty));
        fields
    }

    /// This field of a label, if it has one.
    pub fn text<'a>(&self, label: &'a str) -> Option<&'a str> {
        self.place.of(&self.kind.parts(label))
    }

    /// How surely the field is a date.
    pub fn certainty(&self) -> Certainty {
        self.certainty
    }

    /// The ways in which the field may be meant.
    pub fn notations(&self, order: Option<DateOrder>) -> Vec<Notation> {
        match self.kind {
            Kind::Date => Notation::calendars(order),
            Kind::Number => vec![Notation::Age],
        }
    }
}

impl Place {
    fn of<'a>(self, parts: &[&'a str]) -> Option<&'a str> {
        match self {
            // Beside a year alone, a position such as 1409 is as long, and often later in the label.
            Self::Fullest => parts.iter().max_by_key(|part| {
                (
                    part.len(),
                    ("1900".."2100").contains(*part) || part.len() > 4,
                )
            }),
            Self::FromEnd(n) => parts.iter().nth_back(n),
            Self::FromStart(n) => parts.get(n),
        }
        .copied()
    }
}

impl Kind {
    /// The stretches of a label that have this form, in order.
    fn parts(self, label: &str) -> Vec<&str> {
        let words = Words::of(label);
        let mut parts = Vec::new();
        let mut at = 0;
        while at < words.spans.len() {
            let length = match self {
                Self::Date => words.date_at(at),
                Self::Number => words.number_at(at),
            };
            if length > 0 {
                parts.push(&label[words.spans[at].start..words.spans[at + length - 1].end]);
            }
            at += length.max(1);
        }
        parts
    }

    fn certainty(self, texts: &[&str]) -> Certainty {
        if self == Self::Number {
            return Certainty::Possible;
        }
        let share = |test: &dyn Fn(&str) -> bool| {
            texts.iter().filter(|text| test(text)).count() as f64 / texts.len() as f64
        };
        let is_recent = |text: &str| {
            let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
            let date = orders
                .iter()
                .find_map(|&order| Date::parse(text, Notation::Calendar(order)));
            date.is_some_and(|date| (1800.0..2100.0).contains(&date.value))
        };
        let has_day = |text: &str| Words::of(text).spans.len() == 3 || is_compact_date(text);
        let distinct = texts.iter().collect::<HashSet<_>>().len();
        let is_series = 2 * distinct > texts.len() && share(&is_digits) >= 0.5;
        // Eight-digit serial numbers pass for dates now and then, but not all of them.
        let are_serials = share(&is_compact_date) >= 0.5 && share(&is_recent) < 0.95;
        if are_serials {
            Certainty::Possible
        } else if share(&|text| has_day(text) && is_recent(text)) >= 0.5 {
            Certainty::Certain
        } else if !is_series && share(&is_recent) > 0.9 {
            Certainty::Likely
        } else {
            Certainty::Possible
        }
    }
}

/// A label's runs of letters and digits.
struct Words<'a> {
    label: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    fn of(label: &'a str) -> Self {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let (mut spans, mut start) = (Vec::with_capacity(16), 0);
        for word in label.as_bytes().split(|byte| !in_word(byte)) {
            if !word.is_empty() {
                spans.push(start..start + word.len());
            }
            start += word.len() + 1;
        }
        Self { label, spans }
    }

    fn word(&self, at: usize) -> &'a str {
        self.spans.get(at).map_or("", |s| &self.label[s.clone()])
    }

    /// What stands between a word and the next.
    fn joint(&self, at: usize) -> &'a str {
        let next = self.spans.get(at + 1);
        next.map_or("", |next| &self.label[self.spans[at].end..next.start])
    }

    /// The number of words in the number that starts here.
    fn number_at(&self, at: usize) -> usize {
        match is_digits(self.word(at)) {
            true => 1 + usize::from(self.joint(at) == "." && is_digits(self.word(at + 1))),
            false => 0,
        }
    }

    /// The number of words in the date that starts here. Its form is tested, not its values.
    fn date_at(&self, at: usize) -> usize {
        let [first, second, third] = [0, 1, 2].map(|ahead| self.word(at + ahead));
        let joint = self.joint(at);
        let is_month = |word| is_small(word) || month_name(word).is_some();
        let in_three = ["-", "/", ".", "_", " "].contains(&joint)
            && joint == self.joint(at + 1)
            && is_month(second);
        // Underscores, slashes and spaces also separate the serial numbers in strain names.
        let padded = |word: &str| word.len() >= 2 || ["-", "."].contains(&joint);
        let is_day = |word| is_small(word) && (padded(word) && padded(second) || joint == "/");
        if is_year(first) {
            match joint {
                _ if in_three && is_day(third) => 3,
                "-" if in_three && is_digits(third) => 3,
                "-" | "/" if is_month(second) && second.len() >= 2 => 2,
                _ => self.number_at(at),
            }
        } else if in_three && is_day(first) && is_year(third) {
            let is_plain = ["_", " "].contains(&joint) && month_name(second).is_none();
            if is_plain { 0 } else { 3 }
        } else if month_name(first).is_some() && joint == "-" && is_year(second) {
            2
        } else {
            usize::from(is_compact_date(first))
        }
    }
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_small(word: &str) -> bool {
    word.len() <= 2 && (is_digits(word) || is_unknown(word))
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && is_digits(word) && ("1000".."2200").contains(&word)
}

fn is_compact_date(word: &str) -> bool {
    word.len() == 8 && is_digits(word) && is_year(&word[..4])
}
