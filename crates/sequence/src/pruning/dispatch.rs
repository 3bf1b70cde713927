//! The entry to the kernels. It is not generic, so they are compiled once, with this crate's options.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::crossing::{ByClass, Crossing};
use super::kernel::{self, Source};
use super::packed::{Lanes, Packed};
use crate::SiteModel;
use crate::substitution::Matrix;

/// The kernels, with the crossings of the branches at some nodes. A node's are kept in a *slot*.
#[derive(Debug, Clone)]
pub(super) struct Kernels {
    level: Level,
    /// By slot, then rate category, then branch. A model uses only one of the two.
    matrices: Vec<[Matrix; 3]>,
    by_class: Vec<[ByClass; 3]>,
}

/// Runs `$work` under SIMD, with the table of crossings that suits the model.
macro_rules! with_table {
    ($kernels:ident, $model:ident, |$simd:pat_param, $table:ident| $work:expr) => {
        if $model.substitution().classes().is_some() {
            let $table = &mut $kernels.by_class;
            dispatch!($kernels.level, $simd => $work)
        } else {
            let $table = &mut $kernels.matrices;
            dispatch!($kernels.level, $simd => $work)
        }
    };
}

impl Kernels {
    pub fn new() -> Self {
        Self {
            level: Level::new(),
            matrices: Vec::new(),
            by_class: Vec::new(),
        }
    }

    /// Fills a slot for up to three branches of these durations.
    #[inline(never)]
    pub fn prepare(&mut self, model: &SiteModel, slot: usize, times: &[f64]) {
        with_table!(self, model, |_, table| fill(table, model, slot, times));
    }

    /// Writes the partial likelihood of some blocks, at the node where two branches meet.
    #[inline(never)]
    pub fn join(
        &mut self,
        model: &SiteModel,
        slot: usize,
        blocks: usize,
        sources: [Source; 2],
        out: &mut Vec<Lanes>,
    ) {
        let (rows, size) = (rows(model, slot), blocks * kernel::block_size(model));
        if out.len() < size {
            out.resize(size, Lanes::default());
        }
        with_table!(self, model, |simd, table| kernel::join(
            simd,
            model,
            sources,
            &table[rows],
            &mut out[..size]
        ));
    }

    /// The log-likelihood of some blocks, from the three branches that meet at a node.
    #[inline(never)]
    pub fn close(
        &mut self,
        model: &SiteModel,
        slot: usize,
        data: &Packed,
        blocks: Range<usize>,
        sources: [Source; 3],
    ) -> f64 {
        let rows = rows(model, slot);
        with_table!(self, model, |simd, table| kernel::close(
            simd,
            model,
            data,
            blocks,
            sources,
            &table[rows]
        ))
    }
}

fn rows(model: &SiteModel, slot: usize) -> Range<usize> {
    let categories = model.rates().rates().len();
    slot * categories..(slot + 1) * categories
}

#[inline(always)]
fn fill<C: Crossing>(table: &mut Vec<[C; 3]>, model: &SiteModel, slot: usize, times: &[f64]) {
    let rows = rows(model, slot);
    if table.len() < rows.end {
        table.resize(rows.end, Default::default());
    }
    for (branch, &time) in times.iter().enumerate() {
        for (row, distance) in table[rows.clone()].iter_mut().zip(model.distances(time)) {
            row[branch].set(model.substitution(), distance);
        }
    }
}
