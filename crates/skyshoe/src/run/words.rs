//! A run in a few sentences.

use skyshoe_inference::Genealogies;
use skyshoe_inference::phylogeny::MOST_CLADE_SPREAD;
use skyshoe_report::significant;
use skyshoe_stats::{Summary, quantile};

use super::Run;
use super::diagnostics::Diagnostics;

impl Run {
    /// What was fitted, what it shows and whether the chains converged, a sentence an item.
    pub fn describe(&self) -> Vec<String> {
        let mut sentences = vec![self.setting()];
        // The numbers of an unconverged run must not be quoted as findings.
        if self.fit.converged() {
            sentences.extend(self.findings());
            sentences.extend(self.describe_scan());
        }
        sentences.push(self.convergence());
        sentences
    }

    pub(super) fn setting(&self) -> String {
        let (root, near) = match self.fit.genealogies() {
            Genealogies::Fixed(events) => (events.root_height(), "at"),
            Genealogies::Loci(loci) => {
                let near = if loci.sampled { "near" } else { "at" };
                (self.fit.events().root_height(), near)
            }
            Genealogies::Sampled(trees) => {
                let mut roots: Vec<f64> =
                    trees.iter().map(|(_, tree)| tree.root_height()).collect();
                roots.sort_by(f64::total_cmp);
                (quantile(&roots, 0.5), "near")
            }
        };
        let cells = self.fit.grid().cells();
        let (loci, oldest) = match self.fit.loci().len() {
            1 => (String::new(), ""),
            loci => (format!(" in {loci} loci"), "oldest "),
        };
        format!(
            "{} on {} tips{loci} and {cells} cell{}; the {oldest}root is {near} {}.",
            self.fit.name(),
            self.fit.tips(),
            if cells == 1 { "" } else { "s" },
            self.timescale().describe(root, root / 100.0),
        )
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let cells = self.fit.trajectory();
        let informed = || (0..cells.len()).filter(|&cell| self.fit.counts().exposure[cell] > 0.0);
        // Ranking by the bounds, not the medians, passes over cells that are extreme only by noise.
        let lowest = informed().min_by(|&a, &b| cells[a].upper95.total_cmp(&cells[b].upper95));
        let highest = informed().max_by(|&a, &b| cells[a].lower95.total_cmp(&cells[b].lower95));
        let (Some(latest), Some(lowest), Some(highest)) = (informed().next(), lowest, highest)
        else {
            return Vec::new();
        };
        let (grid, midpoints) = (self.fit.grid(), self.fit.grid().midpoints());
        let time = |cell: usize| match grid.end(cell).is_finite() {
            true => format!("around {}", self.moment(midpoints[cell])),
            false => format!(
                "over all times earlier than {}",
                self.moment(grid.start(cell))
            ),
        };
        let when = match latest {
            _ if cells.len() == 1 => "throughout".to_owned(),
            0 => "at the last sample".to_owned(),
            cell => format!("{}, the latest time with two lineages", time(cell)),
        };
        let unit = self.timescale().unit_name();
        let mut sentences = vec![format!(
            "Ne × generation time, in {unit}, is {} {when}.",
            estimate(&cells[latest], "95% interval ")
        )];
        if cells[highest].lower95 > cells[lowest].upper95 {
            let [low, high] = [lowest, highest]
                .map(|cell| format!("{} {}", estimate(&cells[cell], ""), time(cell)));
            sentences.push(format!(
                "Its clearest low is {low}, and its clearest high {high}."
            ));
        } else if cells.len() > 1 {
            sentences.push("A constant size would fit inside the 95% band throughout.".to_owned());
        }
        sentences.extend(self.fit.summary("clock_rate").map(|rate| {
            let [median, lower, upper] = [rate.median, rate.lower95, rate.upper95].map(|x| format!("{x:.2e}"));
            format!("The clock rate, with time in {unit}, is {median} ({lower} to {upper}) substitutions per site.")
        }));
        sentences.extend(self.effects());
        sentences
    }

    pub(super) fn convergence(&self) -> String {
        let Diagnostics {
            max_r_hat,
            min_ess_bulk,
            min_ess_tail,
            frozen,
            clade_spread,
        } = Diagnostics::of(&self.fit);
        let draws = self.fit.draws();
        let sample = format!("{} × {} draws", draws.chains(), draws.per_chain());
        let ess = min_ess_bulk.min(min_ess_tail).floor();
        // Rounded up, so that a failing R-hat is never shown as 1.010.
        let r_hat = (max_r_hat * 1000.0).ceil() / 1000.0;
        let worst =
            format!("the worst R-hat is {r_hat:.3} and the worst effective sample size {ess}");
        if self.fit.converged() {
            return format!("Converged: in {sample}, {worst}.");
        }
        let cause = if r_hat.is_nan() || ess.is_nan() {
            format!("{sample} cannot be diagnosed")
        } else if frozen {
            format!("in {sample}, a chain never moved")
        } else if let Some(name) = self.undiagnosed() {
            format!("in {sample}, {name} varies too little to be diagnosed")
        } else if let Some(spread) =
            clade_spread.filter(|_| self.fit.summaries().iter().all(Summary::converged))
        {
            format!(
                "the chains disagree on the tree: a clade's frequency has a standard deviation of {spread:.3} between them, where at most {MOST_CLADE_SPREAD} is needed"
            )
        } else {
            let (most, least) = (Summary::MAX_R_HAT, Summary::MIN_ESS);
            format!("in {sample}, {worst}, where at most {most} and at least {least} are needed")
        };
        let remedy = match self.fit.settings().draws {
            Some(_) => "Raise --draws, or leave it out to run until converged",
            None => "Run longer with --thin, or try fewer --cells",
        };
        format!("NOT CONVERGED: {cause}. Do not rely on these estimates. {remedy}.")
    }

    /// A parameter that fails although it has no R-hat or effective size to fail by.
    fn undiagnosed(&self) -> Option<&String> {
        let is_undefined = |one: &Summary| (one.r_hat + one.ess_bulk + one.ess_tail).is_nan();
        let mut named = self.fit.draws().names().iter().zip(self.fit.summaries());
        Some(
            named
                .find(|(_, one)| !one.converged() && is_undefined(one))?
                .0,
        )
    }

    /// An age in words, no more finely than the grid resolves it.
    pub(crate) fn moment(&self, age: f64) -> String {
        let grid = self.fit.grid();
        self.timescale()
            .describe(age, grid.widths()[grid.cell_of(age)])
    }
}

fn estimate(log_ne: &Summary, label: &str) -> String {
    let [median, lower, upper] = [log_ne.median, log_ne.lower95, log_ne.upper95].map(size);
    format!("{median} ({label}{lower} to {upper})")
}

/// Ne from its logarithm, which across a long gap in the data can be too large to exponentiate.
fn size(log_ne: f64) -> String {
    match log_ne {
        ..-700.0 => "under 1e-300".to_owned(),
        700.0.. => "over 1e300".to_owned(),
        _ => significant(log_ne.exp()),
    }
}
