//! Round values at which to mark an axis.

use std::f64::consts::LN_10;

use super::{Extent, Tick};
use crate::canvas::text_width;
use crate::numbers::grouped;

/// The least distance between labelled ticks, in pixels.
const SPACING: f64 = 36.0;

/// Whether the labels can stand side by side along `length` pixels.
pub fn fit(ticks: &[Tick], extent: Extent, length: f64) -> bool {
    ticks.array_windows().all(|[tick, next]| {
        let distance = (next.value - tick.value).abs() / extent.span() * length;
        let labels = (text_width(&tick.label) + text_width(&next.label)) / 2.0;
        distance >= SPACING.max(length / 11.0).max(labels + 10.0)
    })
}

/// The finest multiples of 1, 2 or 5 times a power of ten whose labels fit.
pub fn side_by_side(extent: Extent, length: f64) -> Vec<Tick> {
    linear(extent, |ticks, _| fit(ticks, extent, length))
}

/// The same, for labels that stand one above another.
pub fn stacked(extent: Extent, length: f64) -> Vec<Tick> {
    linear(extent, |_, step| {
        step / extent.span() * length >= (length / 9.0).max(22.0)
    })
}

fn linear(extent: Extent, fits: impl Fn(&[Tick], f64) -> bool) -> Vec<Tick> {
    let finest = (extent.span() / 10.0).log10().floor() as i32;
    let steps = (finest..finest + 3).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| (digit, power)));
    for (digit, power) in steps {
        let step = digit * 10f64.powi(power);
        let ticks: Vec<Tick> = multiples(extent, step)
            .map(|value| Tick {
                value,
                label: label(value, power),
            })
            .collect();
        if fits(&ticks, step) {
            return ticks;
        }
    }
    Vec::new()
}

/// Ticks for an extent of natural logarithms.
pub fn logarithmic(extent: Extent, length: f64) -> Vec<Tick> {
    // Past these powers of ten there are no floating-point numbers to label.
    let [low, high] = [extent.low, extent.high].map(|end| (end / LN_10).clamp(-330.0, 310.0));
    let decade = length * LN_10 / extent.span();
    let stride = (24.0 / decade).ceil().max(1.0) as i32;
    let plain = low > -5.0 && high < 6.0;
    let mut ticks = Vec::new();
    for power in low.floor() as i32..=high.ceil() as i32 {
        for digit in 1..10 {
            let (marked, labelled) = match digit {
                1 => (decade > 4.0 || power % stride == 0, power % stride == 0),
                2 | 5 => (decade > 36.0, decade > 70.0 && high - low < 3.0),
                _ => (decade > 36.0, false),
            };
            let value = f64::from(digit).ln() + f64::from(power) * LN_10;
            if marked && extent.contains(value) {
                let label = match (labelled, plain) {
                    (false, _) => String::new(),
                    (true, true) => label(f64::from(digit) * 10f64.powi(power), power),
                    (true, false) => power_of_ten(digit, power),
                };
                ticks.push(Tick { value, label });
            }
        }
    }
    ticks
}

fn multiples(extent: Extent, step: f64) -> impl Iterator<Item = f64> {
    // The slack keeps an end that is a multiple but for rounding.
    let first = (extent.low / step - 1e-9).ceil() as i64;
    let last = (extent.high / step + 1e-9).floor() as i64;
    (first..=last).map(move |multiple| multiple as f64 * step)
}

/// The label of a multiple of ten to the `power`.
fn label(value: f64, power: i32) -> String {
    let text = if value == 0.0 {
        "0".into()
    } else if (-5..6).contains(&power) {
        grouped(value, (-power).max(0) as usize)
    } else {
        let decimals = (value.abs().log10() + 1e-9).floor() as i32 - power;
        format!("{value:.*e}", decimals.max(0) as usize)
    };
    text.replace('-', "−")
}

fn power_of_ten(digit: i32, power: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |sign: char| {
        sign.to_digit(10)
            .map_or('⁻', |digit| RAISED[digit as usize])
    };
    let exponent: String = power.to_string().chars().map(raise).collect();
    match digit {
        1 => format!("10{exponent}"),
        _ => format!("{digit}×10{exponent}"),
    }
}
