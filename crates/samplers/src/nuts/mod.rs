//! The No-U-Turn sampler of nuts-rs.

mod density;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::{collections::VecDeque, fmt::Display, thread};

use nuts_rs::{Chain, CpuMath, DiagNutsSettings, LowRankNutsSettings, Settings};
use skyshoe_priors::{Field, FieldPrior};
use skyshoe_stats::Random;

use crate::{Chains, Effort, Error, FieldSampler, Start};
use density::Density;

const MAX_DEPTH: u64 = 12;

/// Longer steps diverge in the funnel between the field and its scales.
const TARGET_ACCEPTANCE: f64 = 0.95;

/// Each low-rank update is an eigendecomposition, and more frequent ones would outlast the sampling.
const LOW_RANK_UPDATES_EVERY: u64 = 200;

/// Draws made per request, so that waking the chain's thread costs nothing to speak of.
const BATCH: usize = 50;

/// How nuts-rs learns the posterior's shape in warm-up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Adaptation {
    /// A scale for each parameter.
    #[default]
    Diagonal,
    /// Scales, and a few directions of correlation.
    LowRank,
}

/// Hamiltonian Monte Carlo on the non-centred model. It needs data that do not change.
#[derive(Debug, Clone, Copy, Default)]
pub struct Nuts {
    /// How the mass matrix adapts.
    pub adaptation: Adaptation,
}

impl FieldSampler for Nuts {
    fn name(&self) -> &str {
        "nuts"
    }

    fn effort(&self, _prior: &FieldPrior) -> Effort {
        Effort {
            warmup: 1000,
            thin: 1,
            cap: 16_000,
        }
    }

    fn start(&self, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        let (num_tune, maxdepth) = (start.warmup as u64, MAX_DEPTH);
        match self.adaptation {
            Adaptation::Diagonal => {
                let mut settings = DiagNutsSettings {
                    num_tune,
                    maxdepth,
                    ..Default::default()
                };
                settings.adapt_options.step_size_settings.target_accept = TARGET_ACCEPTANCE;
                Remote::start(settings, start)
            }
            Adaptation::LowRank => {
                let mut settings = LowRankNutsSettings {
                    num_tune,
                    maxdepth,
                    ..Default::default()
                };
                settings.adapt_options.step_size_settings.target_accept = TARGET_ACCEPTANCE;
                settings.adapt_options.mass_matrix_update_freq = LOW_RANK_UPDATES_EVERY;
                Remote::start(settings, start)
            }
        }
    }
}

/// A draw, and whether it diverged after warm-up.
type Draw = (Field, bool);

/// A nuts-rs chain cannot move between threads, so it lives on its own. That thread works only
/// while the caller waits for it, which keeps the work within the caller's pool.
struct Remote {
    requests: Sender<()>,
    batches: Receiver<Result<VecDeque<Draw>, Error>>,
    waiting: VecDeque<Draw>,
    current: Field,
    divergences: usize,
}

fn failed(error: impl Display) -> Error {
    Error::Failed(format!("nuts-rs: {error:#}"))
}

impl Remote {
    fn start(settings: impl Settings, start: Start<'_>) -> Result<Box<dyn Chains>, Error> {
        let mut rng = start.seeds[0].rng();
        let mut density = Density::new(start.prior, start.likelihood);
        let position = density.dispersed_position(&start, &mut rng);
        let current = density.field(&position);
        let ((requests, inbox), (outbox, batches)) = (channel(), channel());
        let work = move || {
            if let Err(error) = serve(settings, density, &position, rng, &inbox, &outbox) {
                // If the caller has gone, there is nobody to tell.
                outbox.send(Err(error)).ok();
            }
        };
        thread::Builder::new().spawn(work).map_err(failed)?;
        Ok(Box::new(Self {
            requests,
            batches,
            waiting: VecDeque::new(),
            current,
            divergences: 0,
        }))
    }
}

/// Answers each request with a batch of draws, until the caller hangs up.
fn serve(
    settings: impl Settings,
    mut density: Density,
    position: &[f64],
    mut rng: Random,
    requests: &Receiver<()>,
    batches: &Sender<Result<VecDeque<Draw>, Error>>,
) -> Result<(), Error> {
    let mut chain = settings
        .new_chain(0, CpuMath::new(density.clone()), &mut rng)
        .map_err(failed)?;
    chain.set_position(position).map_err(failed)?;
    for () in requests {
        let draw = |_| {
            let (position, progress) = chain.draw().map_err(failed)?;
            Ok((
                density.field(&position),
                progress.diverging && !progress.tuning,
            ))
        };
        batches
            .send((0..BATCH).map(draw).collect())
            .map_err(failed)?;
    }
    Ok(())
}

impl Chains for Remote {
    fn sweep(&mut self) -> Result<(), Error> {
        if self.waiting.is_empty() {
            // A thread that has stopped leaves its reason among the batches.
            self.requests.send(()).ok();
            self.waiting = self.batches.recv().map_err(failed)??;
        }
        if let Some((field, diverged)) = self.waiting.pop_front() {
            self.current = field;
            self.divergences += usize::from(diverged);
        }
        Ok(())
    }

    fn read(&self, _chain: usize, log_ne: &mut [f64]) -> f64 {
        log_ne.copy_from_slice(&self.current.log_ne);
        self.current.global_scale
    }

    fn divergences(&self) -> usize {
        self.divergences
    }
}
