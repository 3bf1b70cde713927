//! The choices that name a prior.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// How the increments of log Ne are distributed.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Family {
    /// Gaussian: one scale for every increment, which suits smooth change.
    #[serde(alias = "GMRF")]
    Gmrf,
    /// Horseshoe: each increment has a heavy-tailed scale of its own, which allows abrupt change.
    #[default]
    #[serde(alias = "HSMRF")]
    Hsmrf,
    /// BEAST's Skygrid: Gaussian of order 1, with a flat level and a gamma prior on the precision.
    #[serde(alias = "Skygrid")]
    Skygrid,
}

impl Family {
    /// The model's usual short name.
    ///
    /// ```
    /// use skyshoe_priors::{Family, Order};
    /// assert_eq!(Family::Hsmrf.name(Order::Second), "HSMRF-2");
    /// ```
    pub fn name(self, order: Order) -> String {
        match self {
            Self::Gmrf => format!("GMRF-{order}"),
            Self::Hsmrf => format!("HSMRF-{order}"),
            Self::Skygrid => "Skygrid".to_owned(),
        }
    }
}

/// Which differences of log Ne are shrunk towards zero. Written as `1` or `2`.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(try_from = "i64", into = "i64")]
pub enum Order {
    /// Changes of level: the prior favours a constant population.
    #[default]
    First,
    /// Changes of slope: the prior favours steady growth or decline.
    Second,
}

impl From<Order> for i64 {
    fn from(order: Order) -> Self {
        match order {
            Order::First => 1,
            Order::Second => 2,
        }
    }
}

impl TryFrom<i64> for Order {
    type Error = Error;

    fn try_from(order: i64) -> Result<Self, Error> {
        order.to_string().parse()
    }
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "1" => Ok(Self::First),
            "2" => Ok(Self::Second),
            _ => Err(Error::Order(text.to_owned())),
        }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        i64::from(*self).fmt(formatter)
    }
}

/// The four models of Faulkner et al. (2020), in the paper's order.
pub const MODELS: [(Family, Order); 4] = [
    (Family::Gmrf, Order::First),
    (Family::Hsmrf, Order::First),
    (Family::Gmrf, Order::Second),
    (Family::Hsmrf, Order::Second),
];
