//! Names and numbers as messages show them.

const NAMES_SHOWN: usize = 10;
const LETTERS_SHOWN: usize = 100;

/// Users' text for a message: quoted, shortened, and with control characters spelled out.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(LETTERS_SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few names, quoted, and how many more there are.
pub fn list_names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(NAMES_SHOWN);
    let shown: Vec<String> = shown.map(|name| quote(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number to six significant digits, with an exponent only if it is very large or very small.
pub fn six_digits(number: f64) -> String {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    match rounded == 0.0 || (1e-5..1e12).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:e}"),
    }
}
