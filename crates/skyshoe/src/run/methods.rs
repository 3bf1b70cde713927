//! A paragraph for the methods section of a paper.

use skyshoe_inference::{Family, FittedLoci, Genealogies, Order};
use skyshoe_report::significant;
use skyshoe_stats::Summary;

use super::Run;
use super::summary::{PROGRAM, VERSION};

impl Run {
    /// The data, the model and the sampling, in words that a paper can adapt.
    pub fn methods(&self) -> String {
        let fit = &self.fit;
        let (grid, draws, record) = (fit.grid(), fit.draws(), fit.record());
        let last = grid.cells() - 1;
        let (reach, rest) = match grid.is_open() {
            true => (grid.start(last), ", the last covering all time before"),
            false => (grid.end(last), ", reaching back to"),
        };
        let widths = grid.widths();
        let is_even = widths
            .iter()
            .all(|width| (width / widths[0] - 1.0).abs() < 1e-6);
        let uneven = if is_even { "" } else { " of unequal width" };
        let model = [
            format!(
                "We estimated effective population size through time from {} with {PROGRAM} {VERSION}, under the coalescent.",
                self.data_in_words(),
            ),
            format!(
                "Log size was constant within each of {} cells{uneven}{rest} {}, and had {}.",
                grid.cells(),
                self.moment(reach),
                self.prior_in_words(),
            ),
        ];
        let sampling = [
            format!(
                "We ran {} chains of the {} sampler with seed {}, discarded {} sweeps of each, and kept {} draws per chain, thinned by {}.",
                draws.chains(),
                record.sampler,
                fit.seed(),
                record.warmup,
                draws.per_chain(),
                record.thin,
            ),
            match fit.converged() {
                true => format!(
                    "For every reported parameter, rank-normalised split R-hat was at most {}, and bulk and tail effective sample sizes were at least {}.",
                    Summary::MAX_R_HAT,
                    Summary::MIN_ESS
                ),
                false => "The chains did not converge.".to_owned(),
            },
            "Estimates are posterior medians with equal-tailed 95% intervals.".to_owned(),
        ];
        let sentences = model
            .into_iter()
            .chain(self.terms_in_words())
            .chain(sampling);
        sentences.collect::<Vec<_>>().join(" ")
    }

    fn data_in_words(&self) -> String {
        let tips = self.fit.tips();
        if self.fit.phylogenies().is_some() {
            let model = self.fit.settings().substitution;
            return format!(
                "{tips} sequences, sampling their dated tree under the {model} model and a strict clock,"
            );
        }
        match (self.fit.record().pooled_trees, self.fit.genealogies()) {
            (Some(_), _) => {
                format!("posterior trees of {tips} tips, fitted one by one and pooled,")
            }
            (_, Genealogies::Loci(loci)) => loci_in_words(loci, tips),
            (_, Genealogies::Sampled(_)) => format!(
                "a dated tree of {tips} tips, sampling the coalescent times that it left unresolved,"
            ),
            _ => format!("a dated genealogy of {tips} tips"),
        }
    }

    fn prior_in_words(&self) -> String {
        let settings = self.fit.settings();
        let Some(zeta) = self.fit.zeta() else {
            return "the Skygrid prior: a first-order Gaussian Markov random field with a Gamma(0.001, 0.001) prior on its precision".to_owned();
        };
        let order = if settings.order == Order::First {
            "first"
        } else {
            "second"
        };
        let family = if settings.prior == Family::Hsmrf {
            "horseshoe"
        } else {
            "Gaussian"
        };
        let origin = settings.zeta.map_or(", calibrated on the data", |_| "");
        format!(
            "a {order}-order {family} Markov random field prior (Faulkner et al. 2020, Biometrics 76:677-690), \
             whose global scale had a half-Cauchy prior with scale {}{origin}",
            significant(zeta),
        )
    }
}

fn loci_in_words(loci: &FittedLoci, tips: usize) -> String {
    let mut words = match loci.events.len() {
        1 => format!("a dated tree of {tips} tips,"),
        count => format!("dated trees of {count} unlinked loci, with {tips} tips in all,"),
    };
    if loci.ploidy.iter().any(|&factor| factor != 1.0) {
        let factors: Vec<String> = loci.ploidy.iter().map(f64::to_string).collect();
        words += &format!(" scaled for ploidy ({}),", factors.join(", "));
    }
    if loci.sampled {
        words += " sampling the coalescent times left unresolved,";
    }
    words
}
