//! A likelihood for near-identical genomes, in which the ancestors' sequences are sampled.

mod attachment;
mod observed;
mod whole;

use std::sync::Arc;

use rand::Rng;
use serde::{Deserialize, Serialize};

use self::attachment::Transitions;
use self::observed::Observed;

use crate::{Alignment, Phylogeny, SiteModel};

/// The likelihood of an alignment together with a sampled sequence at every node.
///
/// Summing over ancestral states, as [`Pruner`](crate::Pruner) does, costs every pattern at every
/// move. Here each node keeps only its differences from the consensus, so a move costs about as much
/// as those few differences, however long the genome. Each method either sums over or redraws the
/// states that it touches, so a sampler built from them has exactly the same posterior for the
/// tree and the model. It mixes well when few sites change on any one branch.
///
/// To move a subtree, compare values of [`attachment`](Self::attachment), and if the tree changed,
/// call [`redraw_joint`](Self::redraw_joint). To change the model or many ages, compare values of
/// [`evaluate`](Self::evaluate), and then call [`reset`](Self::reset). Clones share the data.
#[derive(Debug, Clone)]
pub struct Ancestry {
    data: Arc<Observed>,
    model: SiteModel,
    /// Each category's probability and its substitutions per unit of time. Invariant sites come last.
    categories: Vec<(f64, f64)>,
    history: History,
    /// The sites in each category with each consensus state.
    classes: Vec<[f64; 4]>,
    /// The same for each tip, without the sites that it lacks.
    tip_classes: Vec<Vec<[f64; 4]>>,
    /// Room for the transitions around a joint, by category.
    transitions: Vec<Transitions>,
}

/// All that an [`Ancestry`] has sampled: each site's rate category and each node's sequence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    categories: Vec<u8>,
    /// By node, in order of site. The tips' unknown cells are filled in too.
    differences: Vec<Vec<Difference>>,
}

/// A site at which a sequence is not the consensus, and the states that it allows there as bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Difference(u32, u8);

impl Ancestry {
    /// Draws a first history on a tree whose branches all have positive lengths.
    pub fn new(
        alignment: &Alignment,
        tree: &impl Phylogeny,
        model: SiteModel,
        rng: &mut impl Rng,
    ) -> Self {
        let variable = model.rates().rates().len() as u8;
        let history = History {
            // The fastest category can explain any site.
            categories: vec![variable - 1; alignment.sites()],
            differences: vec![Vec::new(); 2 * alignment.tips() - 1],
        };
        let mut ancestry = Self {
            data: Arc::new(Observed::new(alignment)),
            categories: categories(&model),
            model: model.clone(),
            history,
            classes: Vec::new(),
            tip_classes: Vec::new(),
            transitions: Vec::new(),
        };
        ancestry.redraw_sites(tree, &ancestry.data.unsettled.clone(), rng);
        ancestry.reset(tree, model, rng);
        ancestry
    }

    /// What has been sampled, for saving.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Returns to a saved history of the same alignment, and the model that went with it.
    pub fn restore(&mut self, history: History, model: SiteModel) {
        self.history = history;
        self.set_model(model);
        self.count_classes();
    }

    /// Takes a model, and keeps all that has been sampled.
    pub fn set_model(&mut self, model: SiteModel) {
        self.categories = categories(&model);
        self.model = model;
    }

    fn count_classes(&mut self) {
        let class = |site: usize| {
            (
                usize::from(self.history.categories[site]),
                usize::from(self.data.consensus[site]),
            )
        };
        let mut classes = vec![[0.0; 4]; self.categories.len()];
        for (category, state) in (0..self.data.consensus.len()).map(class) {
            classes[category][state] += 1.0;
        }
        let without = |missing: &Vec<u32>| {
            let mut known = classes.clone();
            for (category, state) in missing.iter().map(|&site| class(site as usize)) {
                known[category][state] -= 1.0;
            }
            known
        };
        self.tip_classes = self.data.missing.iter().map(without).collect();
        self.classes = classes;
    }
}

fn categories(model: &SiteModel) -> Vec<(f64, f64)> {
    let variable = model
        .distances(1.0)
        .map(|rate| (model.rates().category_share(), rate));
    let invariant = Some((model.rates().invariant_share(), 0.0)).filter(|&(share, _)| share > 0.0);
    variable.chain(invariant).collect()
}

/// Calls `visit` with each site that is in any of the lists, and each list's state bits there.
#[inline]
fn merge<const N: usize>(
    mut lists: [&[Difference]; N],
    consensus: &[u8],
    mut visit: impl FnMut(usize, [u8; N]),
) {
    loop {
        let heads = lists.map(|list| list.first().copied().unwrap_or(Difference(u32::MAX, 0)));
        let site = heads.iter().fold(u32::MAX, |first, head| first.min(head.0));
        let Some(&usual) = consensus.get(site as usize) else {
            return;
        };
        for (list, head) in lists.iter_mut().zip(heads) {
            *list = &list[usize::from(head.0 == site)..];
        }
        visit(
            site as usize,
            heads.map(|head| if head.0 == site { head.1 } else { 1 << usual }),
        );
    }
}

/// The state in a set of one.
#[inline]
fn state_of(bits: u8) -> usize {
    bits.trailing_zeros() as usize & 3
}
