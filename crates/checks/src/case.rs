//! What a discrepancy measures.

use std::cell::OnceCell;

use skyshoe_genealogy::{Events, Grid};

use crate::Window;
use crate::pieces::{for_each_piece, log_pairs, pair_rate};

/// A genealogy, observed or replicated, together with one posterior draw of the population size.
#[derive(Debug)]
pub struct Case<'a> {
    events: &'a Events,
    grid: &'a Grid,
    log_ne: &'a [f64],
    pair_rates: Vec<f64>,
    waits: OnceCell<Vec<Wait>>,
}

/// The wait for one coalescence since the previous one, or since the youngest sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wait {
    /// The integral of k(k-1)/(2 Ne) over the wait. Under the model it is a unit exponential.
    pub hazard: f64,
    /// The log of k(k-1)/(2 Ne) at the coalescence.
    pub log_rate: f64,
}

impl<'a> Case<'a> {
    /// Pairs a genealogy with log Ne in each cell of a grid.
    ///
    /// # Panics
    /// If `log_ne` does not have one value for each cell.
    pub fn new(events: &'a Events, grid: &'a Grid, log_ne: &'a [f64]) -> Self {
        assert_eq!(log_ne.len(), grid.cells(), "one log Ne for each cell");
        Self {
            events,
            grid,
            log_ne,
            pair_rates: log_ne.iter().copied().map(pair_rate).collect(),
            waits: OnceCell::new(),
        }
    }

    /// The sampling and coalescent times.
    pub fn events(&self) -> &'a Events {
        self.events
    }

    /// The cells in which the size is constant.
    pub fn grid(&self) -> &'a Grid {
        self.grid
    }

    /// Log Ne in each cell.
    pub fn log_ne(&self) -> &'a [f64] {
        self.log_ne
    }

    /// The wait for each coalescence, youngest first. Computed once for all discrepancies.
    pub fn waits(&self) -> &[Wait] {
        self.waits.get_or_init(|| {
            let mut waits = Vec::with_capacity(self.events.coalescences().len());
            let mut hazard = 0.0;
            for_each_piece(self.events, self.grid, f64::INFINITY, |cell, piece| {
                hazard += piece.exposure() * self.pair_rates[cell];
                if piece.ends_in_coalescence {
                    let log_rate = log_pairs(&piece) - self.log_ne[cell];
                    waits.push(Wait { hazard, log_rate });
                    hazard = 0.0;
                }
            });
            waits
        })
    }

    /// The log density of the coalescent times in a window, given the lineages that enter it.
    pub fn log_density(&self, window: Window) -> f64 {
        if window == Window::ALL {
            let waits = self.waits().iter();
            return waits.map(|wait| wait.log_rate - wait.hazard).sum();
        }
        let mut total = 0.0;
        for_each_piece(self.events, self.grid, window.end(), |cell, piece| {
            if window.starts_after(piece.end) || piece.start > window.end() {
                return;
            }
            let inside = piece.end.min(window.end()) - piece.start.max(window.start());
            total -= piece.pairs() * inside * self.pair_rates[cell];
            if piece.ends_in_coalescence && piece.end <= window.end() {
                total += log_pairs(&piece) - self.log_ne[cell];
            }
        });
        total
    }
}
