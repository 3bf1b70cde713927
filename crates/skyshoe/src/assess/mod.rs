//! Checking runs against their data, and comparing them with each other.

mod assessment;
mod comparison;

mod period;
mod ranking;
mod scan;

pub use self::assessment::{Assessment, CheckOptions};
pub use self::comparison::Comparison;
pub use self::period::Period;
pub use self::ranking::{Score, Standing};
pub use skyshoe_inference::Evidence;

/// A p-value for a table, where the column's name says what it is.
fn p_value_cell(p: f64) -> String {
    format!("{p:.3}")
}
