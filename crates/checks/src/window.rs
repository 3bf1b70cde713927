//! A period of time at which a check is aimed.

use crate::Error;

/// The ages `(start, end]`. As with grid cells, a window that starts at 0 includes 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    start: f64,
    end: f64,
}

impl Window {
    /// All of time.
    pub const ALL: Self = Self {
        start: 0.0,
        end: f64::INFINITY,
    };

    /// The window between two ages, which need not be grid boundaries. `end` may be infinite.
    ///
    /// # Errors
    /// Unless `0 <= start < end`.
    pub fn new(start: f64, end: f64) -> Result<Self, Error> {
        if !(start >= 0.0 && start.is_finite()) {
            Err(Error::WindowStart(start))
        } else if start < end {
            Ok(Self { start, end })
        } else if (0.0..start).contains(&end) {
            Err(Error::ReversedWindow { start, end })
        } else {
            Err(Error::EmptyWindow { start, end })
        }
    }

    /// The younger end.
    pub fn start(self) -> f64 {
        self.start
    }

    /// The older end.
    pub fn end(self) -> f64 {
        self.end
    }

    /// Whether an event at this age is too young to be in the window.
    pub(crate) fn starts_after(self, age: f64) -> bool {
        age <= self.start && self.start > 0.0
    }
}
