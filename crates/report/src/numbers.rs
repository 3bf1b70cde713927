//! Numbers as people read them.

/// A number to three significant digits, such as `0.0123`, `45.6`, `13,100` or `1.20e-7`.
pub fn significant(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if !value.is_finite() {
        return value.to_string();
    }
    let scientific = format!("{value:.2e}");
    // The magnitude is taken after rounding, which can carry: 99.97 is 100.
    let rounded: f64 = scientific.parse().unwrap_or(value);
    match rounded.abs().log10().floor() as i32 {
        magnitude @ -4..=8 => grouped(rounded, (2 - magnitude).max(0) as usize),
        _ => scientific,
    }
}

/// A p-value with its relation, such as `p = 0.31`, `p = 0.004` or `p < 0.001`.
pub fn probability(p: f64) -> String {
    match p {
        ..0.001 => "p < 0.001".into(),
        0.1..=0.9 => format!("p = {p:.2}"),
        _ if p > 0.999 => "p > 0.999".into(),
        _ => format!("p = {p:.3}"),
    }
}

/// A finite number with fixed decimals, and commas between thousands from 10,000 up.
pub(crate) fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let digits = text.find('.').unwrap_or(text.len());
    if digits > 4 {
        for position in (1..digits - 2).rev().step_by(3) {
            text.insert(position, ',');
        }
    }
    if value < 0.0 {
        text.insert(0, '-');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_digits_at_every_magnitude() {
        let values = [0.012345, -45.64, 99.97, 1234.0, 13_149.0, 2.5e6, 1.2e-7];
        let expected = [
            "0.0123",
            "-45.6",
            "100",
            "1230",
            "13,100",
            "2,500,000",
            "1.20e-7",
        ];
        assert_eq!(values.map(significant), expected);
    }

    #[test]
    fn extreme_p_values_are_never_shown_as_certain() {
        let expected = ["p < 0.001", "p = 0.048", "p = 0.50", "p > 0.999"];
        assert_eq!([0.0, 0.048, 0.5, 1.0].map(probability), expected);
    }
}
