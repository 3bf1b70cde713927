//! Trends in words and in a figure.

use skyshoe_report::{Figure, Page, SeriesPlot, significant};

use super::{Change, Estimate, Trends};

/// How many abrupt changes are named after the largest.
const OTHER_CHANGES: usize = 4;

impl Trends<'_> {
    /// The peak, any abrupt changes and then each window, a sentence or two an item.
    pub fn describe(&self) -> Vec<String> {
        let windows = self
            .windows
            .iter()
            .map(|change| self.describe_change(change));
        [self.describe_peak(), self.describe_abrupt()]
            .into_iter()
            .chain(windows)
            .chain(self.describe_reach())
            .collect()
    }

    /// The growth rate, the reproduction number if there is one, and the probability of an abrupt change.
    pub fn figure(&self) -> Figure {
        let scale = self.run.timescale();
        let series = |quantity: &str, value: &dyn Fn(&Change) -> Option<[f64; 3]>| {
            let plot = SeriesPlot::new(quantity, scale.axis());
            self.through_time
                .iter()
                .try_fold(plot, |plot, (age, change)| {
                    let [median, lower, upper] = value(change)?;
                    Some(plot.point(*age, median, lower, upper))
                })
        };
        let growth = series(&format!("1 / {}", scale.unit_name()), &|change| {
            Some(change.growth_rate.values())
        });
        let reproduction = series("R", &|change| {
            self.reproduction_number(change).map(Estimate::values)
        });
        let abrupt = series("Probability", &|change| Some([change.p_abrupt; 3]));
        let panels = [
            ("Growth rate", growth.map(|plot| plot.reference(0.0))),
            (
                "Reproduction number",
                reproduction.map(|plot| plot.reference(1.0)),
            ),
            (
                "Abrupt change nearby",
                abrupt.map(|plot| plot.range(0.0, 1.0)),
            ),
        ];
        let caveat = if self.run.fit().converged() {
            ""
        } else {
            " (not converged)"
        };
        let panels = panels
            .into_iter()
            .filter_map(|(title, plot)| Some((format!("{title}{caveat}"), plot?)));
        panels.fold(Figure::grid(1), |figure, (title, plot)| {
            figure.panel(title, plot)
        })
    }

    /// Adds the section on trends to a report.
    pub(crate) fn report(&self, page: Page) -> Page {
        let mut caption = format!(
            "Medians and 95% bands. Each point looks up to {} cells to either side, so a sudden \
             change is spread over that time. Abrupt means at least {}-fold between adjacent cells.",
            self.options.span, self.options.abrupt_fold,
        );
        if let Some(generation) = self.options.generation_time {
            caption += &format!(
                " R assumes that Ne is proportional to the number infected, and a gamma generation \
                 time with mean {} and standard deviation {} {}.",
                generation.mean,
                generation.sd,
                self.run.timescale().unit_name(),
            );
        }
        page.heading("Trends")
            .list(self.describe())
            .figure(&self.figure(), caption)
    }

    fn describe_peak(&self) -> String {
        let [median, latest, earliest] = self.peak.age.values().map(|age| self.run.moment(age));
        format!(
            "Ne was greatest around {median} (95% interval {earliest} to {latest}). The probability that it is greatest in the latest cell is {}.",
            chance(self.peak.p_latest),
        )
    }

    fn describe_abrupt(&self) -> String {
        let fold = self.options.abrupt_fold;
        let Some(((age, change), others)) = self.abrupt.split_first() else {
            return format!(
                "In no period is an abrupt change, of {fold}-fold or more between adjacent cells, more likely than not."
            );
        };
        let mut text = format!(
            "The largest abrupt change, of {fold}-fold or more between adjacent cells, is around {}; the probability of one from {} is {}.",
            self.run.moment(*age),
            self.period(change),
            chance(change.p_abrupt),
        );
        if !others.is_empty() {
            let named = others.iter().take(OTHER_CHANGES);
            let named: Vec<String> = named.map(|(age, _)| self.run.moment(*age)).collect();
            let more = if others.len() > OTHER_CHANGES {
                "; and elsewhere"
            } else {
                ""
            };
            text += &format!(
                " Smaller ones are more likely than not around {}{more}.",
                named.join("; ")
            );
        }
        text
    }

    /// What the other sentences leave out, if the grid stops short of the data.
    fn describe_reach(&self) -> Option<String> {
        let (fit, last) = (self.run.fit(), self.run.fit().grid().cells() - 1);
        (fit.grid().is_open() && fit.counts().coalescences[last] >= 1.0).then(|| {
            let cutoff = self.run.moment(fit.grid().start(last));
            format!("These trends go back only to {cutoff}, as all earlier times share one cell.")
        })
    }

    fn describe_change(&self, change: &Change) -> String {
        let mut text = format!(
            "From {}, Ne was multiplied by {}; the probability of decline is {}, and of an abrupt change {}.",
            self.period(change),
            quote(change.fold()),
            chance(change.p_decline),
            chance(change.p_abrupt),
        );
        if let Some(time) = change.doubling_time() {
            let verb = if time.median > 0.0 {
                "doubled"
            } else {
                "halved"
            };
            let unit = self.run.timescale().unit_name();
            text += &format!(
                " On average it {verb} every {} {unit}.",
                quote(time.map(f64::abs))
            );
        }
        if let Some(number) = self.reproduction_number(change) {
            text += &format!(" R was {}.", quote(number));
        }
        text
    }

    fn period(&self, change: &Change) -> String {
        format!(
            "{} to {}",
            self.run.moment(change.end),
            self.run.moment(change.start)
        )
    }
}

fn quote(estimate: Estimate) -> String {
    let [median, lower, upper] = estimate.values().map(significant);
    format!("{median} ({lower} to {upper})")
}

/// A share of the draws, which cannot show certainty.
fn chance(p: f64) -> String {
    match p {
        ..0.01 => "under 0.01".to_owned(),
        ..=0.99 => format!("{p:.2}"),
        _ => "over 0.99".to_owned(),
    }
}
