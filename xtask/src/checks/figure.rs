//! The rejoinder's Figure 1, from the data set of the tutorial.

use anyhow::Result;
use skyshoe::checks::Posterior;
use skyshoe::inference::MODELS;
use skyshoe::report::{Figure, ReplicatePlot, TimeAxis, TrajectoryPlot};
use skyshoe::scenarios::Scenario;
use skyshoe::stats::Seed;

use super::{CHECK_NAMES, CUTOFF, DRAWS, STEP, checks, fit};

pub fn draw() -> Result<()> {
    let (scenario, seed) = (Scenario::named(STEP)?, Seed::new(1));
    let events = scenario.simulate(scenario.replicate_seed(1, 1))?;
    let mut figure = Figure::grid(MODELS.len()).share_rows();
    let mut columns = Vec::new();
    for model in MODELS {
        let fit = fit(events.clone(), model, CUTOFF, seed)?;
        let plot = TrajectoryPlot::new(TimeAxis::ages())
            .curve(skyshoe::curve(&fit))
            .truth(scenario.truth(8.0, 400))
            .until(8.0);
        figure = figure.panel(fit.name(), plot);
        let draws = fit.paired_draws(DRAWS);
        columns.push(checks(&Posterior::new(fit.grid(), &draws)?, seed)?);
    }
    for (row, &title) in CHECK_NAMES[..3].iter().enumerate() {
        for check in columns.iter().map(|column| &column[row]) {
            let (observed, replicated) = (check.observed(), check.replicated());
            let plot = ReplicatePlot::new(check.name(), observed, replicated, check.p_value());
            figure = figure.panel(title, plot);
        }
    }
    let path = crate::workspace::root().join("docs/figures/local-checks.svg");
    figure.save(&path)?;
    println!("Wrote {}", path.display());
    Ok(())
}
