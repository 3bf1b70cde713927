use jiff::civil;
use serde::{Deserialize, Serialize};

use super::Notation;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Which of the first two numbers in a date such as 01/02/2020 is the day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 31/01/2020.
    DayFirst,
    /// 01/31/2020.
    MonthFirst,
}

/// A date in decimal years, with the interval that its text leaves open.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Date {
    /// The start of the day, month or year, or the least that rounds to the number.
    pub earliest: f64,
    /// A number as it was written, or the middle of a day, a month or a range.
    pub value: f64,
    /// The end of the day, month or year, or the most that rounds to the number.
    pub latest: f64,
}

impl Date {
    /// Reads `2016-06-20`, `2016/06/20`, `20160620`, `20/06/2016`, `20 Jun 2016`, `2016-06`,
    /// `2016-06-XX`, `2016`, `2016.47`, or a range such as `[2016.2:2016.8]`.
    ///
    /// A time of day is ignored. An age gives its negative. Anything impossible gives `None`.
    pub fn parse(text: &str, notation: Notation) -> Option<Self> {
        let text = text.trim();
        let single = |text: &str| match notation {
            Notation::Age => Some(Self::number(text.trim())?.negated()),
            Notation::Calendar(order) => Self::calendar(text.trim(), order),
        };
        let range = || {
            let bare = text.strip_prefix("b(").unwrap_or(text);
            let bare = bare.trim_matches(['[', ']', ')']);
            // Outside brackets a comma belongs to a number, as in 1.727,5.
            let by_comma = || bare.split_once(',').filter(|_| bare != text);
            let (from, to) = bare.split_once(':').or_else(by_comma)?;
            let (from, to) = (single(from)?, single(to)?);
            let ends = (from.earliest.min(to.earliest), from.latest.max(to.latest));
            Some(Self::spanning(ends.0, ends.1))
        };
        single(text).or_else(range)
    }

    /// Whether text is one of the usual ways to say that there is no date.
    pub fn is_missing(text: &str) -> bool {
        let words = ["na", "n/a", "nan", "none", "null", "unknown", "missing"];
        text.chars().all(|letter| "?-/Xx. ".contains(letter))
            || words.iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    fn spanning(earliest: f64, latest: f64) -> Self {
        Self {
            earliest,
            value: 0.5 * earliest + 0.5 * latest,
            latest,
        }
    }

    fn negated(self) -> Self {
        Self {
            earliest: -self.latest,
            value: -self.value,
            latest: -self.earliest,
        }
    }

    fn number(text: &str) -> Option<Self> {
        if text.contains(',') {
            return Self::number(&text.replace(',', "."));
        }
        let value = text.parse().ok().filter(|x: &f64| x.abs() < 1e15)?;
        let rounding = 0.5 * 10f64.powi(-printed_digits(text).0.max(0));
        Some(Self {
            earliest: value - rounding,
            value,
            latest: value + rounding,
        })
    }

    fn calendar(text: &str, order: DateOrder) -> Option<Self> {
        let all_digits = text.bytes().all(|byte| byte.is_ascii_digit());
        if all_digits && text.len() == 8 {
            return Self::from_parts(&text[..4], &text[4..6], &text[6..]);
        }
        if let Some(number) = Self::number(text) {
            let whole_year = Self {
                earliest: number.value,
                latest: number.value + 1.0,
                ..number
            };
            return Some(if all_digits { whole_year } else { number });
        }
        let parts = without_time(text).split(['-', '/', '.', '_', ' ', ',']);
        let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).take(4).collect();
        let is_year =
            |part: &str| part.len() == 4 && part.starts_with(|c: char| c.is_ascii_digit());
        match parts[..] {
            [year] if is_year(year) => Self::from_parts(year, "X", "X"),
            [year, month] | [month, year] if is_year(year) => Self::from_parts(year, month, "X"),
            [year, month, day] if is_year(year) => Self::from_parts(year, month, day),
            [first, second, year] if is_year(year) => {
                let day_first = month_name(second).is_some()
                    || (order == DateOrder::DayFirst && month_name(first).is_none());
                match day_first {
                    true => Self::from_parts(year, second, first),
                    false => Self::from_parts(year, first, second),
                }
            }
            _ => None,
        }
    }

    fn from_parts(year: &str, month: &str, day: &str) -> Option<Self> {
        // Only the last digits of a year can be unknown, as in 201X.
        let year_with = |digit| year.replace(['X', 'x'], digit).parse::<i16>().ok();
        let (first, last) = match year.parse() {
            Ok(year) => (year, year),
            Err(_) => (year_with("0")?, year_with("9")?),
        };
        let small = |part: &str| part.parse::<i8>().ok().filter(|_| part.len() <= 2);
        let (start, end) = if is_unknown(month) {
            if !is_unknown(day) {
                small(day).filter(|day| (1..=31).contains(day))?;
            }
            (
                civil::Date::new(first, 1, 1),
                civil::Date::new(last, 12, 31),
            )
        } else {
            let month = month_name(month).or_else(|| small(month))?;
            match is_unknown(day) {
                true => (
                    civil::Date::new(first, month, 1),
                    civil::Date::new(last, month, 1).map(civil::Date::last_of_month),
                ),
                false => (
                    civil::Date::new(first, month, small(day)?),
                    civil::Date::new(last, month, small(day)?),
                ),
            }
        };
        let year_at = |date: civil::Date, part: f64| {
            let days = f64::from(date.day_of_year() - 1) + part;
            f64::from(date.year()) + days / f64::from(date.days_in_year())
        };
        let (start, end) = (start.ok()?, end.ok()?);
        Some(Self::spanning(year_at(start, 0.0), year_at(end, 1.0)))
    }
}

/// Databases write an unknown month or day as `XX`, `??` or `00`.
pub(super) fn is_unknown(part: &str) -> bool {
    ["X", "XX", "xx", "??", "00"].contains(&part)
}

pub(super) fn month_name(word: &str) -> Option<i8> {
    let abbreviates = |month: &&str| {
        let start = month.get(..word.len());
        word.len() >= 3 && start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    MONTHS.iter().position(abbreviates).map(|at| at as i8 + 1)
}

/// Cuts `T12:30:00Z` or ` 0:00` from the end of a date.
fn without_time(text: &str) -> &str {
    let date = text.split_once(':').and_then(|(before, _)| {
        let (date, hour) = before.rsplit_once(['T', ' '])?;
        (hour.len() <= 2 && hour.parse::<u8>().is_ok()).then_some(date)
    });
    date.unwrap_or(text)
}

/// The decimal places and the significant digits of a number as it is written.
pub(crate) fn printed_digits(number: &str) -> (i32, i32) {
    let bytes = number.as_bytes();
    let end = bytes.iter().rposition(|byte| byte | 0x20 == b'e');
    let exponent = end.map_or(0, |end| number[end + 1..].parse::<i16>().unwrap_or(0));
    let mantissa = &bytes[..end.unwrap_or(bytes.len()).min(1000)];
    let point = mantissa.iter().position(|&byte| byte == b'.');
    let decimals = point.map_or(0, |point| mantissa.len() - point - 1);
    let leading = mantissa.iter().position(|byte| matches!(byte, b'1'..=b'9'));
    let significant = leading.map_or(0, |first| {
        mantissa.len() - first - usize::from(point > Some(first))
    });
    (decimals as i32 - i32::from(exponent), significant as i32)
}
