//! The files of `skyshoe compare`.

use std::io::{self, Write};
use std::path::Path;

use super::Comparison;
use crate::Error;
use crate::assess::{Evidence, Score};
use crate::files::{NewDirectory, Tsv};

const TABLE: &str = "comparison.tsv";
const FIGURE: &str = "comparison.svg";
const REPORT: &str = "comparison.html";

impl Comparison<'_> {
    /// Writes `comparison.tsv`, `comparison.svg` and `comparison.html`, in place of earlier ones.
    pub fn save(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        let mut directory = NewDirectory::replacing(directory, &[TABLE, FIGURE, REPORT])?;
        directory.write(FIGURE, self.figure().to_svg())?;
        directory.write(REPORT, self.report().to_html())?;
        directory.write_with(TABLE, |file| self.write_table(file))?;
        directory.commit()
    }

    fn write_table(&self, out: impl Write) -> io::Result<()> {
        const RUN: &str = "run model converged scan_p_value";
        const STANDING: &str = "waic waic_se p_waic waic_difference waic_difference_se waic_weight \
            loo loo_se p_loo loo_difference loo_difference_se loo_weight \
            p_eff max_pareto_k high_pareto_k";
        const EVIDENCE: &str =
            "log_marginal log_marginal_se probability probability_se marginal_converged";
        let mut table = Tsv::new(out, [RUN, STANDING, EVIDENCE].join(" ").split(' '))?;
        for (index, assessment) in self.assessments.iter().enumerate() {
            let (run, fit) = (assessment.run(), assessment.run().fit());
            table.text(self.labels[index])?.text(&fit.name())?;
            table.text(&fit.converged().to_string())?;
            table.number(run.scan().map_or(f64::NAN, |scan| scan.p_value))?;
            if let Some(standing) = self.standings().map(|all| all[index]) {
                for Score {
                    criterion,
                    penalty,
                    difference,
                    weight,
                } in [standing.waic, standing.loo]
                {
                    table.numbers([criterion.value, criterion.se, penalty])?;
                    table.numbers([difference.value, difference.se, weight])?;
                }
                let high = standing.high_pareto_k as f64;
                table.numbers([standing.p_eff, standing.max_pareto_k, high])?;
            } else {
                STANDING
                    .split(' ')
                    .try_fold(&mut table, |table, _| table.text(""))?;
            }
            match self.evidence().map(|all| all[index]) {
                Some(Evidence {
                    marginal,
                    probability,
                    probability_se,
                    ..
                }) => table
                    .numbers([marginal.log, marginal.se, probability, probability_se])?
                    .text(&marginal.converged.to_string())?,
                None => EVIDENCE
                    .split(' ')
                    .try_fold(&mut table, |table, _| table.text(""))?,
            };
            table.end_row()?;
        }
        Ok(())
    }
}
