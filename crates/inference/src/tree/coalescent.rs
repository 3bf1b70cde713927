//! The coalescent density of a tree whose times change one at a time.
//!
//! With k(t) lineages, log p = -Σ log Ne(coalescences) - ∫ k(k-1)/2 / Ne. Moving one event adds a
//! lineage between its two times, which raises the integrand by k / Ne, or removes one, which
//! lowers it by (k - 1) / Ne. So a move needs only ∫ k over the stretch that it crosses.
//!
//! The steps of k are kept in bins of about √n, each inside one cell and each knowing its own ∫ k.
//! A move reads the steps of its two end bins, and one sum from each bin between. Unlike prefix
//! sums, this loses no precision to a distant cell of tiny Ne.

use skyshoe_genealogy::{CellCounts, Grid};

use super::BinaryTree;

/// What happens at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A lineage enters.
    Sample,
    /// Two lineages become one.
    Coalescence,
}

impl Event {
    fn change(self) -> f64 {
        match self {
            Self::Sample => 1.0,
            Self::Coalescence => -1.0,
        }
    }
}

/// The density of a tree under a size that is constant in each cell, kept up to date as times move.
///
/// It knows only the times, so a move that changes none need not tell it.
#[derive(Debug, Clone)]
pub struct Coalescent {
    /// The older end of each bin, apart from the rest so that searching is quick.
    ends: Vec<f64>,
    bins: Vec<Bin>,
    /// The most steps that a bin has when cut.
    capacity: usize,
    cells: Vec<Cell>,
}

#[derive(Debug, Clone)]
struct Cell {
    reach: f64,
    coalescences: f64,
    log_ne: f64,
    inverse_ne: f64,
}

#[derive(Debug, Clone)]
struct Bin {
    cell: usize,
    /// The lineages at the bin's younger end.
    lineages: f64,
    /// What the steps add to ∫ k over the bin. It is not finite in the last, which no move crosses.
    gain: f64,
    /// In order of time, with no two at the same time.
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    time: f64,
    change: f64,
}

/// Bins are cut afresh when one grows to this many times their capacity.
const OVERFULL: usize = 3;

impl Coalescent {
    /// The density of `tree` given log Ne in each cell of `grid`.
    pub fn new(tree: &BinaryTree, grid: &Grid, log_ne: &[f64]) -> Self {
        let empty = |cell| Cell {
            reach: grid.reach(cell),
            coalescences: 0.0,
            log_ne: 0.0,
            inverse_ne: 1.0,
        };
        let mut density = Self {
            ends: Vec::new(),
            bins: Vec::new(),
            capacity: (tree.node_count().isqrt() / 3).max(4),
            cells: (0..grid.cells()).map(empty).collect(),
        };
        let mut steps = Vec::with_capacity(tree.node_count());
        for node in 0..tree.node_count() {
            let time = tree.age(node);
            let change = if tree.is_tip(node) {
                Event::Sample.change()
            } else {
                density.cells[grid.cell_of(time)].coalescences += 1.0;
                Event::Coalescence.change()
            };
            steps.push(Step { time, change });
        }
        steps.sort_unstable_by(|a, b| a.time.total_cmp(&b.time));
        steps.dedup_by(|step, kept| {
            let tied = step.time == kept.time;
            if tied {
                kept.change += step.change;
            }
            tied
        });
        density.cut(&steps);
        density.set_log_ne(log_ne);
        density
    }

    /// Replaces the sizes, in time proportional to the number of cells.
    ///
    /// # Panics
    /// If `log_ne` does not have one value for each cell.
    pub fn set_log_ne(&mut self, log_ne: &[f64]) {
        assert_eq!(log_ne.len(), self.cells.len(), "one log Ne for each cell");
        for (cell, &log_ne) in self.cells.iter_mut().zip(log_ne) {
            cell.log_ne = log_ne;
            // An empty stretch must cost nothing, and 0 × ∞ is NaN.
            cell.inverse_ne = (-log_ne).exp().min(f64::MAX);
        }
    }

    /// The coalescences and exposure in each cell.
    pub fn counts(&self) -> CellCounts {
        let mut exposure = vec![0.0; self.cells.len()];
        let mut steps = self.bins.iter().flat_map(|bin| &bin.steps);
        // Nothing is exposed before the first step, or after the last.
        let mut now = steps.next().map_or(0.0, |step| step.time);
        for (bin, &end) in self.bins.iter().zip(&self.ends) {
            let (mut lineages, mut twice) = (bin.lineages, 0.0);
            for step in &bin.steps {
                twice += lineages * (lineages - 1.0) * (step.time - now);
                (lineages, now) = (lineages + step.change, step.time);
            }
            if lineages > 1.0 {
                twice += lineages * (lineages - 1.0) * (end - now);
                now = end;
            }
            exposure[bin.cell] += 0.5 * twice;
        }
        CellCounts {
            coalescences: self.cells.iter().map(|cell| cell.coalescences).collect(),
            exposure,
        }
    }

    /// The log density of the tree, computed afresh.
    pub fn log_density(&self) -> f64 {
        let log_ne: Vec<f64> = self.cells.iter().map(|cell| cell.log_ne).collect();
        self.counts().log_likelihood(&log_ne)
    }

    /// How the log density would change if the event at time `from` moved to time `to`.
    #[inline]
    pub fn log_ratio(&self, event: Event, from: f64, to: f64) -> f64 {
        if from == to {
            return 0.0;
        }
        let (origin, destination) = (self.bin_of(from), self.bin_of(to));
        let added = event.change() * (from - to).signum();
        let (young, old) = (from.min(to), from.max(to));
        let (first, last) = (origin.min(destination), origin.max(destination));
        // A lineage that leaves is not its own partner.
        let own = added.min(0.0);
        let within = |index: usize, start: f64, end: f64| {
            let bin = &self.bins[index];
            let gain = |step: &Step| step.change * (end - step.time.max(start).min(end));
            let gain: f64 = bin.steps.iter().map(gain).sum();
            ((bin.lineages + own) * (end - start) + gain) * self.cells[bin.cell].inverse_ne
        };
        let mut hazard = within(first, young, old.min(self.ends[first]));
        if last > first {
            let spans = self.ends[first..last].windows(2);
            for (bin, span) in self.bins[first + 1..last].iter().zip(spans) {
                let partners = (bin.lineages + own) * (span[1] - span[0]) + bin.gain;
                hazard += partners * self.cells[bin.cell].inverse_ne;
            }
            hazard += within(last, self.ends[last - 1], old);
        }
        let log_ne = |index: usize| self.cells[self.bins[index].cell].log_ne;
        match event {
            Event::Sample => -added * hazard,
            Event::Coalescence => log_ne(origin) - log_ne(destination) - added * hazard,
        }
    }

    /// Moves the event at exactly the time `from` to the time `to`.
    #[inline]
    pub fn shift(&mut self, event: Event, from: f64, to: f64) {
        if from == to {
            return;
        }
        let (origin, destination) = (self.bin_of(from), self.bin_of(to));
        self.add(origin, from, -event.change());
        self.add(destination, to, event.change());
        let added = event.change() * (from - to).signum();
        for bin in &mut self.bins[origin.min(destination) + 1..=origin.max(destination)] {
            bin.lineages += added;
        }
        if event == Event::Coalescence {
            self.cells[self.bins[origin].cell].coalescences -= 1.0;
            self.cells[self.bins[destination].cell].coalescences += 1.0;
        }
        if self.bins[destination].steps.len() > OVERFULL * self.capacity {
            let steps: Vec<Step> = self.bins.drain(..).flat_map(|bin| bin.steps).collect();
            self.cut(&steps);
        }
    }

    #[inline]
    fn bin_of(&self, time: f64) -> usize {
        self.ends.partition_point(|&end| end < time)
    }

    #[inline]
    fn add(&mut self, index: usize, time: f64, change: f64) {
        let bin = &mut self.bins[index];
        bin.gain += change * (self.ends[index] - time);
        let place = bin.steps.partition_point(|step| step.time < time);
        match bin.steps.get_mut(place).filter(|step| step.time == time) {
            Some(step) if step.change == -change => drop(bin.steps.remove(place)),
            Some(step) => step.change += change,
            None => bin.steps.insert(place, Step { time, change }),
        }
    }

    /// Divides sorted steps among new bins.
    #[cold]
    fn cut(&mut self, mut steps: &[Step]) {
        self.bins.clear();
        self.ends.clear();
        let mut lineages = 0.0;
        for (cell, &Cell { reach, .. }) in self.cells.iter().enumerate() {
            let mut left = steps.partition_point(|step| step.time <= reach);
            for remaining in (1..=left.div_ceil(self.capacity).max(1)).rev() {
                let (taken, rest) = steps.split_at(left / remaining);
                (steps, left) = (rest, left - taken.len());
                let last = taken.last().filter(|_| remaining > 1);
                let end = last.map_or(reach, |step| step.time);
                let gain = |step: &Step| step.change * (end - step.time);
                self.ends.push(end);
                self.bins.push(Bin {
                    cell,
                    lineages,
                    gain: taken.iter().map(gain).sum(),
                    steps: taken.to_vec(),
                });
                lineages += taken.iter().map(|step| step.change).sum::<f64>();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;
    use rand::RngExt;
    use skyshoe_stats::Seed;

    use super::*;
    use crate::tree::testing::{properties, simulate};

    proptest! {
        #![proptest_config(properties())]

        /// Times on a lattice tie with each other and with the grid's boundaries.
        #[test]
        fn follows_a_recount_through_any_moves(
            seed: u64, tips in 2..120_usize, cells in 1..9_usize, lattice: bool,
        ) {
            let rng = &mut Seed::new(seed).rng();
            let snap = |time: f64| if lattice { (time * 4.0).round() / 4.0 } else { time };
            let grid = Grid::equal(cells, cells as f64).unwrap();
            let log_ne: Vec<f64> = (0..cells).map(|_| rng.random_range(-1.0..3.0)).collect();
            let samples: Vec<f64> = (0..tips).map(|_| rng.random_range(0.0..4.0)).collect();
            let mut tree = simulate(&samples, &grid, &log_ne, rng);
            (0..tree.node_count()).for_each(|node| tree.set_age(node, snap(tree.age(node))));
            let recount = |tree: &BinaryTree| CellCounts::new(&tree.events().unwrap(), &grid);

            let mut density = Coalescent::new(&tree, &grid, &log_ne);
            let mut before = recount(&tree).log_likelihood(&log_ne);
            for _ in 0..400 {
                let node = rng.random_range(0..tree.node_count());
                let (event, lower) = if tree.is_tip(node) {
                    (Event::Sample, 0.0)
                } else {
                    let [left, right] = tree.children(node);
                    (Event::Coalescence, tree.age(left).max(tree.age(right)))
                };
                let upper = tree.parent(node).map_or(lower + 5.0, |parent| tree.age(parent));
                // Crowding towards time 0 overfills bins.
                let to = snap(lower + (upper - lower) * rng.random::<f64>().powi(4));
                let predicted = density.log_ratio(event, tree.age(node), to);
                density.shift(event, tree.age(node), to);
                tree.set_age(node, to);

                let after = recount(&tree).log_likelihood(&log_ne);
                assert_relative_eq!(predicted, after - before, epsilon = 1e-8);
                assert_relative_eq!(density.log_density(), after, epsilon = 1e-8);
                before = after;
            }
            prop_assert_eq!(density.counts().coalescences, recount(&tree).coalescences);
        }
    }

    #[test]
    fn a_tiny_size_elsewhere_costs_no_precision() {
        let ages = vec![0.0, 2.0, 2.0, 2.5, 4.0];
        let tree = BinaryTree::new(ages, vec![[1, 2], [0, 3]]);
        let grid = Grid::equal(4, 4.0).unwrap();
        let density = Coalescent::new(&tree, &grid, &[-800.0, -40.0, 0.0, 0.0]);
        // A third lineage for 0.75 longer has two partners.
        assert_eq!(density.log_ratio(Event::Coalescence, 2.5, 3.25), -1.5);
    }
}
