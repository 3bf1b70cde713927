//! `trajectory.tsv`: the estimate, a row per cell.

use std::io::{self, Write};

use super::Run;
use crate::files::Tsv;

const COLUMNS: [&str; 12] = [
    "start",
    "end",
    "median",
    "lower",
    "upper",
    "lower50",
    "upper50",
    "coalescences",
    "exposure",
    "ess_bulk",
    "ess_tail",
    "r_hat",
];
const DATE_COLUMNS: [&str; 4] = ["start_year", "end_year", "start_date", "end_date"];

pub fn write(run: &Run, out: impl Write) -> io::Result<()> {
    let (fit, calendar) = (run.fit(), run.timescale().calendar.as_ref());
    let dates = calendar.map(|_| DATE_COLUMNS).into_iter().flatten();
    let mut table = Tsv::new(out, COLUMNS.into_iter().chain(dates))?;
    for (cell, log_ne) in fit.trajectory().iter().enumerate() {
        let ages = [fit.grid().start(cell), fit.grid().end(cell)];
        let quantiles = [
            log_ne.median,
            log_ne.lower95,
            log_ne.upper95,
            log_ne.lower50,
            log_ne.upper50,
        ];
        table
            .numbers(ages)?
            .numbers(quantiles.map(f64::exp))?
            .numbers([fit.counts().coalescences[cell], fit.counts().exposure[cell]])?
            .numbers([log_ne.ess_bulk, log_ne.ess_tail, log_ne.r_hat])?;
        if let Some(calendar) = calendar {
            table.numbers(ages.map(|age| calendar.decimal_year(age)))?;
            for age in ages {
                table.text(&calendar.iso_date(age).unwrap_or_default())?;
            }
        }
        table.end_row()?;
    }
    Ok(())
}
