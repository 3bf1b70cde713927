//! Windows as people write them.

use std::str::FromStr;

use skyshoe_checks::Window;
use skyshoe_io::Time;

use crate::Error;

/// A period written `A:B`, as ages (`4:4.25`, `4:inf`) or as dates (`2014-06:2015-01`).
#[derive(Debug, Clone, PartialEq)]
pub struct Period {
    first: Time,
    /// `None` for a period that has no older end.
    second: Option<Time>,
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ends: Vec<&str> = text.split(':').map(str::trim).collect();
        match ends[..] {
            [first, second] if !first.is_empty() && !second.is_empty() => Ok(Self {
                first: first.parse()?,
                second: (!second.eq_ignore_ascii_case("inf"))
                    .then(|| second.parse())
                    .transpose()?,
            }),
            _ => Err(Error::Invalid(
                "write a window as two ages or dates with a colon between, such as 4:4.25, 4:inf \
                 or 2014-06:2015-01"
                    .into(),
            )),
        }
    }
}

impl Period {
    /// The ages that the period covers, given the age of a time, as from [`Dataset::age`]. Ages go
    /// younger first, and dates in either order.
    ///
    /// [`Dataset::age`]: crate::Dataset::age
    ///
    /// # Errors
    /// If it is reversed or empty, mixes an age with a date, or `age` fails.
    pub fn window(&self, age: impl Fn(&Time) -> Result<f64, Error>) -> Result<Window, Error> {
        let first = age(&self.first)?;
        let Some(other) = &self.second else {
            return Ok(Window::new(first, f64::INFINITY)?);
        };
        let second = age(other)?;
        let refuse = |problem: &str| {
            let message = format!("the window {}:{other} {problem}", self.first);
            Err(Error::Invalid(message))
        };
        // An age stands for itself, and a date for some other number.
        let dates = [
            first != self.first.decimal_year(),
            second != other.decimal_year(),
        ];
        match (dates, first.max(second)) {
            ([false, false], _) => Ok(Window::new(first, second)?),
            ([true, true], ..=0.0) => refuse("is empty, as it lies after the last sample"),
            ([true, true], older) => Ok(Window::new(first.min(second).max(0.0), older)?),
            _ => refuse(
                "reads as an age and a date; give two of a kind, and a distant year as 1900CE",
            ),
        }
    }
}
