//! The files of `skyshoe trends`.

use std::io::{self, Write};
use std::path::Path;

use super::{Change, Estimate, Trends};
use crate::Error;
use crate::files::names::{PEAK, REPORT, TRENDS, TRENDS_FIGURE};
use crate::files::{self, NewDirectory, Tsv};

const ESTIMATES: [&str; 4] = [
    "fold_change",
    "growth_rate",
    "doubling_time",
    "reproduction_number",
];

impl Trends<'_> {
    /// Writes `trends.tsv`, `peak.tsv`, `trends.svg` and `report.html`, in place of any earlier ones.
    pub fn save(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        let path = directory.as_ref();
        let mut directory = NewDirectory::replacing(path, &[TRENDS, PEAK, TRENDS_FIGURE])?;
        directory.write(TRENDS_FIGURE, self.figure().to_svg())?;
        directory.write_with(PEAK, |file| self.write_peak(file))?;
        directory.write_with(TRENDS, |file| self.write_changes(file))?;
        directory.commit()?;
        files::write(
            path.join(REPORT),
            self.run.report_with(Some(self)).to_html(),
        )
    }

    fn write_peak(&self, out: impl Write) -> io::Result<()> {
        let header = [
            "age",
            "age_lower",
            "age_upper",
            "year",
            "year_lower",
            "year_upper",
            "p_latest",
        ];
        let mut table = Tsv::new(out, header)?;
        let years = self.peak.age.map(|age| self.year(age));
        table
            .numbers(self.peak.age.values())?
            .numbers(years.values())?
            .number(self.peak.p_latest)?
            .end_row()
    }

    fn write_changes(&self, out: impl Write) -> io::Result<()> {
        let times = [
            "kind",
            "age",
            "year",
            "start",
            "end",
            "p_decline",
            "p_abrupt",
        ]
        .map(String::from);
        let estimates =
            ESTIMATES.map(|name| ["", "_lower", "_upper"].map(|end| format!("{name}{end}")));
        let mut table = Tsv::new(out, times.iter().chain(estimates.as_flattened()))?;
        let windows = self
            .windows
            .iter()
            .map(|change| ("window", f64::NAN, change));
        let boundaries = self
            .through_time
            .iter()
            .map(|(age, change)| ("boundary", *age, change));
        for (kind, age, change) in windows.chain(boundaries) {
            let Change {
                start,
                end,
                p_decline,
                p_abrupt,
                growth_rate,
            } = *change;
            table
                .text(kind)?
                .numbers([age, self.year(age), start, end, p_decline, p_abrupt])?;
            for estimate in [
                Some(change.fold()),
                Some(growth_rate),
                change.doubling_time(),
                self.reproduction_number(change),
            ] {
                table.numbers(estimate.map_or([f64::NAN; 3], Estimate::values))?;
            }
            table.end_row()?;
        }
        Ok(())
    }

    fn year(&self, age: f64) -> f64 {
        let calendar = self.run.timescale().calendar.as_ref();
        calendar.map_or(f64::NAN, |calendar| calendar.decimal_year(age))
    }
}
