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

    /// Needs no sort. With as many equal bins as values, the empirical distribution function is
    /// farthest from the uniform one at the least or the greatest value of some bin.
    fn measure(&self, case: &Case) -> f64 {
        let waits = case.waits();
        let n = waits.len() as f64;
        // An empty bin keeps its own ends, at which the two functions may be compared as well.
        let mut bins: Vec<_> = (0..waits.len())
            .map(|bin| (0.0, bin as f64 + 1.0, bin as f64))
            .collect();
        for wait in waits {
            let scaled = n * (-wait.hazard).exp();
            let (count, least, greatest) = &mut bins[(scaled as usize).min(waits.len() - 1)];
            *count += 1.0;
            *least = scaled.min(*least);
            *greatest = scaled.max(*greatest);
        }
        let (mut below, mut distance) = (0.0, 0.0_f64);
        for (count, least, greatest) in bins {
            distance = distance.max((least - below).max(below + count - greatest));
            below += count;
        }
        distance / n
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
