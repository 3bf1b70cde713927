//! The parameters of the substitution model and the clock, as unbounded coordinates.

use skyshoe_sequence::{SiteModel, SiteRates, Substitution};

use super::settings::{Distribution, Process};
use crate::Settings;

const FREQUENCIES: [&str; 4] = ["frequency_a", "frequency_c", "frequency_g", "frequency_t"];
const EXCHANGE_RATES: [&str; 6] = [
    "rate_ac", "rate_ag", "rate_at", "rate_cg", "rate_ct", "rate_gt",
];

/// A model's free parameters and their priors. Zero is the centre of each coordinate's prior.
#[derive(Debug, Clone)]
pub(super) struct Space {
    pub settings: Settings,
    pub clock: Distribution,
}

/// One value of every parameter.
#[derive(Debug, Clone)]
pub(super) struct Point {
    pub model: SiteModel,
    /// The log prior density of the coordinates, up to a constant.
    pub log_prior: f64,
    /// The free parameters, by name.
    pub columns: Vec<(&'static str, f64)>,
    /// How many coordinates there are.
    pub dimension: usize,
}

impl Space {
    /// Whether the clock rate is sampled. If so, its log is the first coordinate.
    pub fn has_free_clock(&self) -> bool {
        self.clock.fixed().is_none()
    }

    /// The point at some coordinates, unless the prior rules it out. Missing coordinates are zero.
    pub fn point(&self, coordinates: &[f64]) -> Option<Point> {
        let mut reader = Reader {
            coordinates,
            used: 0,
            log_prior: 0.0,
            columns: Vec::new(),
        };
        let model = site_model(&self.settings, self.clock, &mut reader)?;
        let Reader {
            used,
            log_prior,
            columns,
            ..
        } = reader;
        log_prior.is_finite().then_some(Point {
            model,
            log_prior,
            columns,
            dimension: used,
        })
    }
}

/// Where the values of the free parameters come from. Each is asked for once, in a fixed order.
pub(super) trait Values {
    fn positive(&mut self, name: &'static str, prior: Distribution) -> Option<f64>;
    /// A number between 0 and 1.
    fn share(&mut self, name: &'static str, prior: Distribution) -> Option<f64>;
    /// Shares that sum to 1.
    fn simplex<const N: usize>(
        &mut self,
        names: [&'static str; N],
        concentration: f64,
    ) -> Option<[f64; N]>;
}

/// The model that the settings describe, if the values are possible.
pub(super) fn site_model(
    settings: &Settings,
    clock: Distribution,
    values: &mut impl Values,
) -> Option<SiteModel> {
    let Settings {
        substitution,
        priors,
        gamma_rates,
        ..
    } = settings;
    let clock_rate = clock
        .fixed()
        .or_else(|| values.positive("clock_rate", clock))?;
    let mut rates = SiteRates::uniform();
    if let Some(count) = substitution.gamma_categories {
        let shape = (priors.gamma_shape.fixed())
            .or_else(|| values.positive("gamma_shape", priors.gamma_shape))?;
        rates = SiteRates::gamma(shape, count, *gamma_rates).ok()?;
    }
    if substitution.invariant_sites {
        let prior = priors.invariant_share;
        rates = rates
            .with_invariant(
                prior
                    .fixed()
                    .or_else(|| values.share("invariant_share", prior))?,
            )
            .ok()?;
    }
    let process = match substitution.process {
        Process::Jc => Ok(Substitution::jc()),
        Process::Hky => Substitution::hky(
            priors
                .kappa
                .fixed()
                .or_else(|| values.positive("kappa", priors.kappa))?,
            values.simplex(FREQUENCIES, priors.frequencies)?,
        ),
        Process::Gtr => Substitution::gtr(
            values.simplex(EXCHANGE_RATES, priors.exchange_rates)?,
            values.simplex(FREQUENCIES, priors.frequencies)?,
        ),
    };
    SiteModel::new(process.ok()?, rates, clock_rate).ok()
}

/// Values that were drawn already, by name.
impl<F: Fn(&str) -> Option<f64>> Values for F {
    fn positive(&mut self, name: &'static str, _: Distribution) -> Option<f64> {
        self(name)
    }

    fn share(&mut self, name: &'static str, _: Distribution) -> Option<f64> {
        self(name)
    }

    fn simplex<const N: usize>(&mut self, names: [&'static str; N], _: f64) -> Option<[f64; N]> {
        names
            .into_iter()
            .map(&*self)
            .collect::<Option<Vec<f64>>>()?
            .try_into()
            .ok()
    }
}

/// Turns coordinates into parameters in turn, adding up their priors and Jacobians.
struct Reader<'a> {
    coordinates: &'a [f64],
    used: usize,
    log_prior: f64,
    columns: Vec<(&'static str, f64)>,
}

impl Reader<'_> {
    /// The exponential of the next coordinate.
    fn factor(&mut self) -> f64 {
        self.used += 1;
        self.coordinates
            .get(self.used - 1)
            .map_or(1.0, |coordinate| coordinate.exp())
    }

    fn keep(&mut self, name: &'static str, prior: Distribution, value: f64) -> Option<f64> {
        self.log_prior += prior.log_density_of_log(value);
        self.columns.push((name, value));
        Some(value)
    }
}

impl Values for Reader<'_> {
    /// The coordinate is the value's log.
    fn positive(&mut self, name: &'static str, prior: Distribution) -> Option<f64> {
        let value = prior.centre()? * self.factor();
        self.keep(name, prior, value)
    }

    /// The coordinate is the log odds, in which the value's log has the derivative 1 - value.
    fn share(&mut self, name: &'static str, prior: Distribution) -> Option<f64> {
        let odds = self.factor() / (prior.centre()?.recip() - 1.0);
        self.log_prior -= odds.ln_1p();
        self.keep(name, prior, odds / (1.0 + odds))
    }

    /// The coordinates are the log ratios to the first share. The Jacobian is the product of the
    /// shares, which raises each power in the Dirichlet density by one.
    fn simplex<const N: usize>(
        &mut self,
        names: [&'static str; N],
        concentration: f64,
    ) -> Option<[f64; N]> {
        let weights: [f64; N] =
            std::array::from_fn(|index| if index == 0 { 1.0 } else { self.factor() });
        let total: f64 = weights.iter().sum();
        let shares = weights.map(|weight| weight / total);
        self.log_prior += concentration * shares.iter().map(|share| share.ln()).sum::<f64>();
        self.columns.extend(names.into_iter().zip(shares));
        Some(shares)
    }
}
