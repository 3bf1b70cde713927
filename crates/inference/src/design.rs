//! The grid and the prior, which are chosen from the data and then frozen.

use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_priors::{Family, FieldPrior, Level, Order, calibrate_zeta};
use skyshoe_samplers::{Extensions, Likelihood, Target, field_names};

use skyshoe_stats::quantile;

use crate::terms::{self, SamplingTimes};
use crate::{Error, Result, Settings, Spacing};

const DEFAULT_CELLS: usize = 100;

/// The first of the log-spaced cells is at least this share of the grid.
const NARROWEST_FIRST_CELL: f64 = 1e-4;

/// The default cells widen with age if nine tenths of the coalescences are in this share of the root's
/// age. Equal ones would blur the period that the tree says most about, and miss the truth there.
const CROWDED: f64 = 0.05;

/// A grid with the prior on it.
#[derive(Debug, Clone)]
pub(crate) struct Design {
    pub grid: Grid,
    pub prior: FieldPrior,
    /// The Skygrid has none.
    pub zeta: Option<f64>,
    pub extensions: Extensions,
    pub sampling_times: Option<SamplingTimes>,
}

impl Design {
    /// Fills in from `events` whatever `settings` leave open, on a grid that by default ends at the root.
    pub fn new(settings: &Settings, events: &Events) -> Result<Self> {
        Self::on(
            grid(settings, events.coalescences(), events.root_height())?,
            settings,
            events,
        )
    }

    /// Calibrates the prior on a grid that is already chosen.
    pub fn on(grid: Grid, settings: &Settings, events: &Events) -> Result<Self> {
        let counts = CellCounts::new(events, &grid);
        Self::calibrated(grid, settings, counts, &events.skyline(), events.samples())
    }

    /// As [`on`](Self::on), from what it reads of the data.
    pub fn calibrated(
        grid: Grid,
        settings: &Settings,
        counts: CellCounts,
        skyline: &[f64],
        samples: &[f64],
    ) -> Result<Self> {
        let level_mean = match settings.level_mean {
            Some(mean) => mean,
            None => likelihood(counts)?.0.pooled_estimate(),
        };
        let zeta = settings
            .zeta
            .unwrap_or_else(|| calibrate_zeta(skyline, grid.cells(), settings.order));
        let sampling_times = SamplingTimes::new(settings, &grid, samples)?;
        Ok(Self {
            prior: field_prior(settings, &grid, level_mean, zeta)?,
            extensions: terms::extensions(settings, &grid, level_mean, sampling_times.as_ref())?,
            sampling_times,
            grid,
            zeta: (settings.prior != Family::Skygrid).then_some(zeta),
        })
    }

    /// What the user should know about the grid and the terms.
    pub fn notices(&self, settings: &Settings) -> Vec<String> {
        let equal = Grid::equal(self.grid.cells(), self.grid.end(self.grid.cells() - 1));
        let widened = (leaves_grid_open(settings) && equal.is_ok_and(|equal| equal != self.grid)).then(|| {
            "nine tenths of the coalescences are in the youngest twentieth of the tree, so the cells widen with age; \
             `plot --cutoff` shows that period closely, and --spacing equal gives equal cells".to_owned()
        });
        let terms = terms::notices(settings, &self.grid, self.sampling_times.as_ref());
        widened.into_iter().chain(terms).collect()
    }

    /// The posterior given these counts.
    pub fn target<'a>(&'a self, likelihood: &'a Likelihood) -> Target<'a> {
        Target::new(&self.prior, likelihood).with(&self.extensions)
    }

    /// The columns of the draws, before any that a sampled tree adds.
    pub fn names(&self) -> Vec<String> {
        [field_names(self.grid.cells()), self.extensions.names()].concat()
    }

    /// Refuses settings that no data could make valid.
    pub fn check(settings: &Settings) -> Result<()> {
        let spaced = settings.cells.is_some()
            || settings.cutoff.is_some()
            || settings.spacing == Some(Spacing::Log);
        if settings.boundaries.is_some() && spaced {
            return Err(Error::Settings("boundaries fix the whole grid; give them, or cells, cutoff and spacing, but not both".into()));
        }
        if settings.prior == Family::Skygrid && settings.zeta.is_some() {
            return Err(Error::Settings(
                "the skygrid prior has no zeta; leave it out, or choose the gmrf prior".into(),
            ));
        }
        if settings.prior == Family::Skygrid && settings.cells == Some(1) {
            return Err(Error::Settings(
        "on one cell nothing informs the skygrid's scale; use more cells, or the gmrf prior".into(),
    ));
        }
        terms::check(settings)?;
        let field_only = Settings {
            preferential: None,
            covariates: Vec::new(),
            ..settings.clone()
        };
        Self::new(&field_only, &Events::new(vec![0.0; 2], vec![1.0])?).map(drop)
    }
}

pub(crate) fn field_prior(
    settings: &Settings,
    grid: &Grid,
    level_mean: f64,
    zeta: f64,
) -> Result<FieldPrior> {
    let level = Level::new(level_mean, settings.level_sd)?;
    Ok(FieldPrior::new(
        settings.prior,
        settings.order,
        &grid.midpoints(),
        level,
        zeta,
    )?)
}

fn leaves_grid_open(settings: &Settings) -> bool {
    let Settings {
        cells,
        cutoff,
        spacing,
        boundaries,
        ..
    } = settings;
    cells.is_none() && cutoff.is_none() && spacing.is_none() && boundaries.is_none()
}

/// The grid that `settings` ask for, given sorted times. Without a cutoff or boundaries, it stops at `root`.
pub(crate) fn grid(settings: &Settings, coalescences: &[f64], root: f64) -> Result<Grid> {
    if root <= 0.0 {
        return Err(skyshoe_genealogy::Error::NoExposure.into());
    }
    let (cells, end) = (
        settings.cells.unwrap_or(DEFAULT_CELLS),
        settings.cutoff.unwrap_or(root),
    );
    let is_crowded = quantile(coalescences, 0.9) <= CROWDED * root;
    let spacing = match settings.spacing {
        Some(spacing) => spacing,
        // At order 2, the scale that lets narrow cells bend lets wide ones run wild.
        None if leaves_grid_open(settings) && is_crowded && settings.order == Order::First => {
            Spacing::Log
        }
        None => Spacing::Equal,
    };
    Ok(match (&settings.boundaries, spacing, settings.cutoff) {
        (Some(boundaries), ..) => Grid::from_boundaries(boundaries.clone(), true),
        (None, Spacing::Equal, None) => Grid::equal(cells, end),
        (None, Spacing::Equal, Some(_)) => Grid::open_ended(cells, end),
        (None, Spacing::Log, cutoff) => {
            // Narrower cells than the wait for the first coalescence would stay empty.
            let first = coalescences[0]
                .max(end * NARROWEST_FIRST_CELL)
                .min(end / cells as f64);
            Grid::log_spaced(cells, first, end, cutoff.is_some())
        }
    }?)
}

/// The counts as the field sees them, and how many coalescences had to be moved to a cell with exposure.
pub(crate) fn likelihood(mut counts: CellCounts) -> Result<(Likelihood, usize)> {
    let moved = counts.move_unexposed()?;
    Ok((
        Likelihood::new(counts.coalescences, counts.exposure)?,
        moved,
    ))
}
