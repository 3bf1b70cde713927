//! Covariates and preferential sampling, in words.

use skyshoe_inference::{Explains, Preferential};
use skyshoe_report::significant;
use skyshoe_stats::Summary;

use super::Run;

impl Run {
    /// A sentence on each covariate's effect, and one on the power of Ne that sampling follows.
    pub(super) fn effects(&self) -> impl Iterator<Item = String> {
        let covariates = self
            .fit
            .settings()
            .covariates
            .iter()
            .filter_map(|covariate| {
                let effect = quote(self.fit.summary(&covariate.column())?);
                Some(format!(
                    "Each unit of {} goes with a change in {} of {effect}.",
                    covariate.name(),
                    response(covariate.explains())
                ))
            });
        let exponent = self.fit.summary("sampling_exponent").map(quote);
        covariates.chain(exponent.map(|power| format!("Sampling follows Ne to the power {power}.")))
    }

    /// The sentences that these terms add to the methods.
    pub(super) fn terms_in_words(&self) -> impl Iterator<Item = String> {
        let settings = self.fit.settings();
        let sampling = settings.preferential.map(|form| {
            let intensity = match form {
                Preferential::Plain => "an unknown power of the size",
                Preferential::Adaptive => "the size times an effort with a random field prior of its own",
            };
            format!("Sampling times were modelled as a Poisson process with intensity proportional to {intensity}.")
        });
        let covariates = [Explains::Size, Explains::Sampling]
            .into_iter()
            .filter_map(|role| {
                let covariates = settings
                    .covariates
                    .iter()
                    .filter(|covariate| covariate.explains() == role);
                let names: Vec<&str> = covariates.map(|covariate| covariate.name()).collect();
                (!names.is_empty()).then(|| {
                    format!(
                        "We added to {} a linear effect of {}, averaged over each cell.",
                        response(role),
                        names.join(", ")
                    )
                })
            });
        sampling.into_iter().chain(covariates)
    }
}

fn response(role: Explains) -> &'static str {
    match role {
        Explains::Size => "log Ne",
        Explains::Sampling => "the log sampling rate",
    }
}

fn quote(effect: &Summary) -> String {
    let [median, lower, upper] = [effect.median, effect.lower95, effect.upper95].map(significant);
    let doubt = if effect.lower95 <= 0.0 && effect.upper95 >= 0.0 {
        ", which includes no effect"
    } else {
        ""
    };
    format!("{median} ({lower} to {upper}{doubt})")
}
