//! Reads the files that `xtask/oracles/diagnostics.R` writes.

use std::collections::BTreeMap;

use approx::relative_eq;
use ndarray::Array2;

#[derive(Default)]
pub struct Case {
    name: &'static str,
    fields: BTreeMap<&'static str, Vec<f64>>,
}

pub fn cases(text: &'static str) -> BTreeMap<&'static str, Case> {
    let mut cases = BTreeMap::<_, Case>::new();
    for line in text.lines().skip(1) {
        let words: Vec<_> = line.split(' ').collect();
        let case = cases.entry(words[0]).or_default();
        case.name = words[0];
        let numbers = words[2..].iter().map(|word| word.parse().unwrap());
        case.fields.insert(words[1], numbers.collect());
    }
    cases
}

impl Case {
    pub fn values(&self) -> Array2<f64> {
        let (rows, values) = (self.fields["rows"][0] as usize, &self.fields["values"]);
        Array2::from_shape_vec((rows, values.len() / rows), values.clone()).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, field: &str, ours: &[f64]) {
        let theirs = &self.fields[field];
        let agree = |(a, b): (&f64, &f64)| {
            a.is_nan() && b.is_nan() || relative_eq!(a, b, max_relative = 1e-10)
        };
        assert!(
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(agree),
            "{} {field}: {ours:?}, but R gives {theirs:?}",
            self.name
        );
    }
}
