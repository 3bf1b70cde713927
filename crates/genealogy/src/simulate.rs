use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::events::{pairs, sorted_samples};
use crate::{Demography, Epoch, Events, Result, Tree};

/// Draws coalescent times exactly, for tips sampled at the ages `samples`.
///
/// Lineages that the demography never brings together coalesce at `f64::MAX`.
pub fn simulate_events<D, R>(samples: &[f64], demography: &D, rng: &mut R) -> Result<Events>
where
    D: Demography + ?Sized,
    R: Rng + ?Sized,
{
    let samples = sorted_samples(samples.to_vec())?;
    let coalescences = coalescent_times(&samples, demography, rng);
    Ok(Events::from_valid(samples, coalescences))
}

/// Draws a binary tree exactly: the times of [`simulate_events`], joined by [`Events::random_tree`].
pub fn simulate_tree<D, R>(samples: &[f64], demography: &D, rng: &mut R) -> Result<Tree>
where
    D: Demography + ?Sized,
    R: Rng + ?Sized,
{
    Ok(simulate_events(samples, demography, rng)?.random_tree(rng))
}

impl Events {
    /// Draws new coalescent times for the same samples, as [`simulate_events`] does.
    pub fn replicate<D, R>(&self, demography: &D, rng: &mut R) -> Self
    where
        D: Demography + ?Sized,
        R: Rng + ?Sized,
    {
        let coalescences = coalescent_times(self.samples(), demography, rng);
        Self::from_valid(self.samples().to_vec(), coalescences)
    }

    /// A binary tree with these times, in which each coalescence joins a uniformly random pair.
    ///
    /// The tips come first, youngest first, labelled `t1`, `t2` and so on. As in any [`Tree`], ages
    /// count from the youngest tip.
    pub fn random_tree<R: Rng + ?Sized>(&self, rng: &mut R) -> Tree {
        let tips = self.tips();
        let mut parents = vec![None; 2 * tips - 1];
        let mut lineages = Vec::new();
        let mut waiting = self.samples().iter().enumerate().peekable();
        for (node, time) in (tips..).zip(self.coalescences()) {
            while let Some((tip, _)) = waiting.next_if(|&(_, sample)| sample <= time) {
                lineages.push(tip);
            }
            for _ in 0..2 {
                let child = lineages.swap_remove(rng.random_range(0..lineages.len()));
                parents[child] = Some(node);
            }
            lineages.push(node);
        }
        let ages = [self.samples(), self.coalescences()].concat();
        let mut labels: Vec<String> = (1..=tips).map(|tip| format!("t{tip}")).collect();
        labels.resize(parents.len(), String::new());
        Tree::new(parents, ages, labels).expect("valid events join into one tree")
    }
}

/// Inverts the intensity for each waiting time. The exponential has no memory, so a wait that
/// passes the next sample, or the end of an epoch, is simply drawn again from there.
fn coalescent_times<D, R>(samples: &[f64], demography: &D, rng: &mut R) -> Vec<f64>
where
    D: Demography + ?Sized,
    R: Rng + ?Sized,
{
    let mut times = Vec::with_capacity(samples.len() - 1);
    let mut entered = 1;
    let mut now = samples[0];
    let mut epoch: Option<Epoch> = None;
    while times.len() < samples.len() - 1 {
        let lineages = entered - times.len();
        let next_sample = samples.get(entered).copied().unwrap_or(f64::INFINITY);
        if lineages < 2 || next_sample <= now {
            now = next_sample;
            entered += 1;
            continue;
        }
        epoch = epoch
            .filter(|epoch| epoch.end > now)
            .or_else(|| demography.epoch(now).filter(|epoch| epoch.end > now));
        let amount = rng.sample::<f64, _>(Exp1) / pairs(lineages);
        let (time, horizon) = match epoch {
            Some(epoch) => (now + amount * epoch.size, next_sample.min(epoch.end)),
            None => (demography.advance(now, amount), next_sample),
        };
        // A wait too short to represent must still fall after `now`, in the cell that caused it.
        let time = if time > now { time } else { now.next_up() }.min(f64::MAX);
        if time < horizon {
            times.push(time);
            now = time;
        } else {
            now = horizon;
        }
    }
    times
}
