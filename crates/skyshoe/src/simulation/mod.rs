//! Simulated data sets and simulation studies as files: tables, figures and a report.

mod data_set;
mod page;
mod tables;

pub use self::data_set::{replace_data_set, write_data_set};
pub use self::page::{overview, trajectories};
use crate::Error;
use crate::files::NewDirectory;
use crate::scenarios::{Group, Results};

const STUDY_FILES: [&str; 6] = [
    "results.tsv",
    "summary.tsv",
    "differences.tsv",
    "metrics.svg",
    "trajectories.svg",
    "report.html",
];

/// Writes the tables, figures and report of a study's finished fits into its directory, in place of
/// any earlier ones.
///
/// Returns each scenario's summary, with only its differences from the first method.
pub fn collect(results: &Results) -> Result<Vec<Group>, Error> {
    let mut directory = NewDirectory::replacing(results.directory(), &STUDY_FILES)?;
    let [rows, summary, differences, metrics, examples, report] = STUDY_FILES;
    let mut groups = Vec::new();
    directory.write_with(differences, |file| {
        groups = tables::write_differences(results, file)?;
        Ok(())
    })?;
    directory.write_with(summary, |file| {
        tables::write_summary(results, &groups, file)
    })?;
    directory.write_with(rows, |file| tables::write_rows(results, &groups, file))?;

    let (means, fits) = (page::means(&groups), trajectories(results, &groups)?);
    directory.write(metrics, means.to_svg())?;
    directory.write(examples, fits.to_svg())?;
    directory.write(
        report,
        page::report(results, &groups, &means, &fits).to_html(),
    )?;
    directory.commit()?;
    Ok(groups)
}
