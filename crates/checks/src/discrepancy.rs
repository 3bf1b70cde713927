//! Measures on which observed and replicated genealogies are compared.

use crate::{Case, Window};

/// A number computed from a genealogy and, if it likes, the population size drawn with it.
pub trait Discrepancy: Sync {
    /// A short name for tables, such as `tree_length`.
    fn name(&self) -> &str;

    /// The period that it looks at.
    fn window(&self) -> Window {
        Window::ALL
    }

    /// Its value, which must not be NaN.
    fn measure(&self, case: &Case) -> f64;
}

/// The four overall discrepancies, then `nll` and `pcoal` on each window.
pub fn standard_discrepancies(windows: &[Window]) -> Vec<Box<dyn Discrepancy>> {
    let mut all: Vec<Box<dyn Discrepancy>> = vec![
        Box::new(Nll(Window::ALL)),
        Box::new(Ks),
        Box::new(Tmrca),
        Box::new(TreeLength),
    ];
    for &window in windows {
        all.push(Box::new(Nll(window)));
        all.push(Box::new(Pcoal(window)));
    }
    all
}

/// Minus the log density of the coalescent times in a window: 0 if no two lineages reach it.
#[derive(Debug, Clone, Copy)]
pub struct Nll(pub Window);

impl Discrepancy for Nll {
    fn name(&self) -> &str {
        "nll"
    }

    fn window(&self) -> Window {
        self.0
    }

    fn measure(&self, case: &Case) -> f64 {
        // Plain negation would print an empty window's value as -0.
        0.0 - case.log_density(self.0)
    }
}

/// The coalescences in a window per lineage that enters it or is sampled in it: 0 if none does.
#[derive(Debug, Clone, Copy)]
pub struct Pcoal(pub Window);

impl Discrepancy for Pcoal {
    fn name(&self) -> &str {
        "pcoal"
    }

    fn window(&self) -> Window {
        self.0
    }

    fn measure(&self, case: &Case) -> f64 {
        let (window, events) = (self.0, case.events());
        let by_end = |ages: &[f64]| ages.partition_point(|&age| age <= window.end());
        let coalescences = events.coalescences();
        let earlier = coalescences.partition_point(|&age| window.starts_after(age));
        let lineages = by_end(events.samples()) - earlier;
        (by_end(coalescences) - earlier) as f64 / lineages.max(1) as f64
    }
}

/// The Kolmogorov-Smirnov distance of the waits' hazards from the unit exponential.
#[derive(Debug, Clone, Copy)]
pub struct Ks;

impl Discrepancy for Ks {
    fn name(&self) -> &str {
        "ks"
    }

    /// Counts in bins show where the distance can be greatest, and only the values there are sorted.
    fn measure(&self, case: &Case) -> f64 {
        let count = case.waits().len();
        // In units of one value, the distance is about √count, so few bins of this width come near it.
        let (n, width) = (count as f64, (count.isqrt() / 16).max(1) as f64);
        let scaled = case.waits().iter().map(|wait| n * (-wait.hazard).exp());
        let scaled: Vec<f64> = scaled.collect();
        let bin_of = |value: f64| (value * width.recip()) as u32 as usize;
        let mut below = vec![0_u32; bin_of(n) + 2];
        scaled
            .iter()
            .for_each(|&value| below[bin_of(value) + 1] += 1);
        let mut least = 0.0_f64;
        for bin in 1..below.len() {
            below[bin] += below[bin - 1];
            least = least.max((f64::from(below[bin]) - n.min(bin as f64 * width)).abs());
        }

        let could_beat = |(bin, ranks): (usize, &[u32])| {
            let (start, end) = (bin as f64 * width, (bin + 1) as f64 * width);
            (f64::from(ranks[1]) - start).max(end - f64::from(ranks[0])) >= least
        };
        let is_open: Vec<bool> = below.windows(2).enumerate().map(could_beat).collect();
        let mut open: Vec<f64> = scaled
            .into_iter()
            .filter(|&value| is_open[bin_of(value)])
            .collect();
        open.sort_unstable_by(f64::total_cmp);
        let distance = |value: f64| {
            let rank = &mut below[bin_of(value)];
            *rank += 1;
            (f64::from(*rank) - value).max(value - f64::from(*rank - 1))
        };
        open.into_iter().map(distance).fold(least, f64::max) / n
    }
}

/// The age of the root.
#[derive(Debug, Clone, Copy)]
pub struct Tmrca;

impl Discrepancy for Tmrca {
    fn name(&self) -> &str {
        "tmrca"
    }

    fn measure(&self, case: &Case) -> f64 {
        case.events().root_height()
    }
}

/// The total branch length.
#[derive(Debug, Clone, Copy)]
pub struct TreeLength;

impl Discrepancy for TreeLength {
    fn name(&self) -> &str {
        "tree_length"
    }

    fn measure(&self, case: &Case) -> f64 {
        case.events().total_length()
    }
}
