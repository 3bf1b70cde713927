use super::Difference;
use crate::{Alignment, Bases};

/// An alignment, indexed by its departures from the consensus.
#[derive(Debug)]
pub(super) struct Observed {
    pub sequences: Vec<Vec<Bases>>,
    /// The commonest state at each site.
    pub consensus: Vec<u8>,
    /// Each tip's cells that are neither the consensus nor missing.
    pub differences: Vec<Vec<Difference>>,
    /// Each tip's missing sites.
    pub missing: Vec<Vec<u32>>,
    /// The sites where any tip has a difference.
    pub unsettled: Vec<u32>,
    /// The sites where several tips have one, so that rival histories may explain them.
    pub contested: Vec<u32>,
}

impl Observed {
    pub fn new(alignment: &Alignment) -> Self {
        let consensus: Vec<u8> = alignment
            .consensus()
            .into_iter()
            .map(|state| state as u8)
            .collect();
        let mut departures = vec![0; alignment.sites()];
        let (mut differences, mut missing) = (
            vec![Vec::new(); alignment.tips()],
            vec![Vec::new(); alignment.tips()],
        );
        for (tip, sequence) in alignment.sequences().iter().enumerate() {
            for ((site, &cell), &usual) in (0..).zip(sequence).zip(&consensus) {
                if cell == Bases::ANY {
                    missing[tip].push(site);
                } else if cell.bits() != 1 << usual {
                    differences[tip].push(Difference(site, cell.bits()));
                    departures[site as usize] += 1;
                }
            }
        }
        let with_at_least = |tips| {
            (0..)
                .zip(&departures)
                .filter(|&(_, &count)| count >= tips)
                .map(|(site, _)| site)
                .collect()
        };
        Self {
            sequences: alignment.sequences().to_vec(),
            consensus,
            differences,
            missing,
            unsettled: with_at_least(1),
            contested: with_at_least(2),
        }
    }
}
