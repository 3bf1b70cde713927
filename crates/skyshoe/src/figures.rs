//! Fits as figures.

use skyshoe_genealogy::{CellCounts, Events, Grid};
use skyshoe_inference::Fit;
use skyshoe_io::Time;
use skyshoe_report::{Cell, Curve, Figure, Quantiles, TrajectoryPlot};
use skyshoe_stats::Summary;

use crate::{Error, Run, Timescale};

const NOT_CONVERGED: &str = "not converged";

/// A fit's estimate, labelled with its model's name, to draw in a [`TrajectoryPlot`].
pub fn curve(fit: &Fit) -> Curve {
    Curve::new(
        fit.name(),
        cells(fit.grid(), fit.counts(), fit.trajectory(), 0.0),
    )
}

/// The cells of a fit, with `offset` added to their ages.
pub(crate) fn cells(
    grid: &Grid,
    counts: &CellCounts,
    log_ne: &[Summary],
    offset: f64,
) -> impl Iterator<Item = Cell> {
    log_ne.iter().enumerate().map(move |(cell, log_ne)| Cell {
        start: grid.start(cell) + offset,
        end: grid.end(cell) + offset,
        log_ne: Quantiles {
            lower95: log_ne.lower95,
            lower50: log_ne.lower50,
            median: log_ne.median,
            upper50: log_ne.upper50,
            upper95: log_ne.upper95,
        },
        informed: counts.exposure[cell] > 0.0,
    })
}

impl Run {
    /// The estimate with its bands and rugs, as in `trajectory.svg`.
    pub fn figure(&self) -> Figure {
        Figure::single(self.plot())
    }

    /// The plot in [`figure`](Self::figure), to add to or to put in a grid.
    pub fn plot(&self) -> TrajectoryPlot {
        let plot = TrajectoryPlot::new(self.timescale().axis()).curve(curve(self.fit()));
        let plot = with_rugs(plot, self.fit());
        if self.fit().converged() {
            plot
        } else {
            plot.warning(NOT_CONVERGED)
        }
    }
}

/// Several labelled runs in one plot, aligned by date if all have dates, and back to `oldest` if given.
///
/// # Errors
/// If two runs are known to have different units of time, or `oldest` is not in their past.
pub fn overlay(runs: &[(&str, &Run)], oldest: Option<&Time>) -> Result<TrajectoryPlot, Error> {
    let mut units = runs
        .iter()
        .filter_map(|(label, run)| Some((label, run.timescale().unit.as_ref()?)));
    if let Some(first) = units.next()
        && let Some(other) = units.find(|other| other.1 != first.1)
    {
        let [first, other] = [first, other].map(|(label, unit)| format!("{label} is in {unit}"));
        return Err(Error::Units { first, other });
    }
    let scales: Vec<&Timescale> = runs.iter().map(|(_, run)| run.timescale()).collect();
    let (common, offsets) = Timescale::common(&scales);
    if let [(_, only)] = runs {
        return limited(only.plot(), runs, &common, oldest);
    }
    let mut plot = TrajectoryPlot::new(common.axis());
    for ((label, run), &offset) in runs.iter().zip(&offsets) {
        let fit = run.fit();
        let cells = cells(fit.grid(), fit.counts(), fit.trajectory(), offset);
        let label = if fit.converged() {
            label.to_string()
        } else {
            format!("{label} ({NOT_CONVERGED})")
        };
        plot = plot.curve(Curve::new(label, cells));
    }
    // Rugs belong to one data set.
    if let [(_, first), rest @ ..] = runs
        && rest
            .iter()
            .all(|(_, run)| run.provenance().hash == first.provenance().hash)
        && offsets.iter().all(|&offset| offset == 0.0)
    {
        plot = with_rugs(plot, first.fit());
    }
    limited(plot, runs, &common, oldest)
}

/// Adds the samples and coalescences of every locus.
fn with_rugs(plot: TrajectoryPlot, fit: &Fit) -> TrajectoryPlot {
    let all = |times: fn(&Events) -> &[f64]| {
        let mut all: Vec<f64> = fit.loci().iter().flat_map(times).copied().collect();
        all.sort_by(f64::total_cmp);
        all
    };
    plot.rugs(&all(Events::samples), &all(Events::coalescences))
}

fn limited(
    plot: TrajectoryPlot,
    runs: &[(&str, &Run)],
    scale: &Timescale,
    oldest: Option<&Time>,
) -> Result<TrajectoryPlot, Error> {
    let Some(oldest) = oldest else {
        return Ok(plot);
    };
    let roots = runs.iter().map(|(_, run)| run.fit().events().root_height());
    match scale.age(oldest, roots.fold(0.0, f64::max))? {
        ..=0.0 => Err(Error::NothingToDraw(oldest.to_string())),
        age => Ok(plot.until(age)),
    }
}
