use crate::{Alignment, Bases};

/// The patterns that are processed together.
pub(super) const LANES: usize = 8;

/// One number for each pattern of a block, aligned for the widest vectors.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; LANES]);

/// A block's cells in one sequence: a byte of state bits for each pattern.
pub(super) type Cells = u64;

/// A block's cells when every base is possible.
pub(super) const UNKNOWN: Cells = 0x0f0f_0f0f_0f0f_0f0f;

/// An alignment's distinct columns, in blocks. The last is filled with unknown cells of no weight.
#[derive(Debug)]
pub(super) struct Packed {
    /// Each sequence, by block.
    pub tips: Vec<Vec<Cells>>,
    /// A sequence of unknown cells, which stands for what lies above the root.
    pub unknown: Vec<Cells>,
    /// The states that every sequence allows: those that an invariant site could have.
    pub shared: Vec<Cells>,
    /// How many sites have each pattern.
    pub weights: Vec<Lanes>,
}

impl Packed {
    pub fn new(alignment: &Alignment) -> Self {
        let patterns = alignment.patterns();
        let blocks = || patterns.chunks(LANES);
        let pack = |tip: usize| -> Vec<Cells> {
            let cell = |block: &[crate::Pattern], lane: usize| {
                block.get(lane).map_or(Bases::ANY, |p| p.column[tip])
            };
            blocks()
                .map(|block| {
                    Cells::from_le_bytes(std::array::from_fn(|lane| cell(block, lane).bits()))
                })
                .collect()
        };
        let tips: Vec<_> = (0..alignment.tips()).map(pack).collect();
        let shared = (0..blocks().len())
            .map(|block| tips.iter().fold(UNKNOWN, |all, tip| all & tip[block]))
            .collect();
        let weights = blocks()
            .map(|block| {
                Lanes(std::array::from_fn(|lane| {
                    block.get(lane).map_or(0.0, |p| p.sites as f64)
                }))
            })
            .collect();
        Self {
            tips,
            unknown: vec![UNKNOWN; blocks().len()],
            shared,
            weights,
        }
    }
}
