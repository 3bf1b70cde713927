use std::fmt;
use std::str::FromStr;

use crate::error::ensure;
use crate::{Error, Result};

/// One of several disjoint parts of a study, written `I/N`. Data sets are dealt out in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// The whole study.
    pub const ALL: Self = Self {
        number: 1,
        count: 1,
    };

    /// Shard `number` of `count`, counting from 1.
    pub fn new(number: usize, count: usize) -> Result<Self> {
        ensure!(
            (1..=count).contains(&number),
            "there is no shard {number} of {count}; shards count from 1"
        );
        Ok(Self { number, count })
    }

    /// The number of the shard, out of `count`, that fits a data set.
    pub(crate) fn owner(data_set: usize, count: usize) -> usize {
        data_set % count + 1
    }

    pub(crate) fn holds(self, data_set: usize) -> bool {
        Self::owner(data_set, self.count) == self.number
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn file_name(self) -> String {
        format!("{}-of-{}.jsonl", self.number, self.count)
    }

    pub(crate) fn from_file_name(name: &str) -> Option<Self> {
        name.strip_suffix(".jsonl")?
            .replace("-of-", "/")
            .parse()
            .ok()
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/');
        match parts.map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number), Ok(count))) => Self::new(number, count),
            _ => Err(Error::Invalid(format!(
                "a shard is written I/N, as in 3/20, not {text:?}"
            ))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
