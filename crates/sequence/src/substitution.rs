use crate::Result;
use crate::error::{require, require_positive};

/// A 4 by 4 matrix over the states A, C, G, T, by rows.
pub(crate) type Matrix = [[f64; 4]; 4];

pub(crate) const IDENTITY: Matrix = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// The pairs of states, in the order of GTR's exchange rates.
const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// A reversible substitution process, scaled to one expected substitution per unit of distance.
#[derive(Debug, Clone, PartialEq)]
pub struct Substitution {
    frequencies: [f64; 4],
    generator: Matrix,
    /// The generator's three non-zero eigenvalues, each with the projector on its eigenvector.
    modes: [(f64, Matrix); 3],
    classes: Option<Classes>,
}

/// A process with one transversion rate, as redrawings of a base by the frequencies.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Classes {
    /// The rate of redrawing from all four bases.
    pub anywhere: f64,
    /// For the purines, A and G, and for the pyrimidines, C and T.
    pub within: [ClassRates; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClassRates {
    /// The rate of redrawing, from the class or from all four.
    pub redrawing: f64,
    /// The first base's share of the class.
    pub first_share: f64,
    /// The frequency of the second base over that of the first.
    pub odds: f64,
}

impl Substitution {
    /// Jukes and Cantor's model: every change is equally likely.
    pub fn jc() -> Self {
        Self::reversible([1.0; 6], [0.25; 4])
    }

    /// Hasegawa, Kishino and Yano's model: transitions are `kappa` times as fast as transversions.
    pub fn hky(kappa: f64, frequencies: [f64; 4]) -> Result<Self> {
        require_positive("kappa", kappa)?;
        Self::gtr([1.0, kappa, 1.0, 1.0, kappa, 1.0], frequencies)
    }

    /// The general reversible model, with relative exchange rates for AC, AG, AT, CG, CT and GT,
    /// and frequencies for A, C, G and T.
    pub fn gtr(exchange_rates: [f64; 6], frequencies: [f64; 4]) -> Result<Self> {
        exchange_rates
            .iter()
            .try_for_each(|&rate| require_positive("an exchange rate", rate))?;
        frequencies
            .iter()
            .try_for_each(|&share| require_positive("a base frequency", share))?;
        let total: f64 = frequencies.iter().sum();
        require(
            (total - 1.0).abs() < 1e-6,
            "the sum of the base frequencies",
            "1",
            total,
        )?;
        Ok(Self::reversible(
            exchange_rates,
            frequencies.map(|share| share / total),
        ))
    }

    fn reversible(exchange_rates: [f64; 6], frequencies: [f64; 4]) -> Self {
        let pairs = || PAIRS.into_iter().zip(exchange_rates);
        let flux: f64 = pairs()
            .map(|((i, j), rate)| 2.0 * rate * frequencies[i] * frequencies[j])
            .sum();
        let mut generator = [[0.0; 4]; 4];
        for ((i, j), rate) in pairs() {
            for (from, to) in [(i, j), (j, i)] {
                let intensity = rate * frequencies[to] / flux;
                generator[from][to] = intensity;
                generator[from][from] -= intensity;
            }
        }

        // Reversibility makes the generator similar to a symmetric matrix.
        let roots = frequencies.map(f64::sqrt);
        let (values, vectors) =
            symmetric_eigen(matrix(|i, j| generator[i][j] * roots[i] / roots[j]));
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let modes = [order[0], order[1], order[2]].map(|k| {
            (
                values[k],
                matrix(|i, j| vectors[i][k] * vectors[j][k] * roots[j] / roots[i]),
            )
        });
        let [ac, ag, at, cg, ct, gt] = exchange_rates.map(|rate| rate / flux);
        let class = |first: f64, second: f64, transition: f64| ClassRates {
            redrawing: ac + (first + second) * (transition - ac),
            first_share: first / (first + second),
            odds: second / first,
        };
        let [a, c, g, t] = frequencies;
        Self {
            frequencies,
            generator,
            modes,
            classes: ([at, cg, gt] == [ac; 3]).then(|| Classes {
                anywhere: ac,
                within: [class(a, g, ag), class(c, t, ct)],
            }),
        }
    }

    /// The stationary frequencies of A, C, G and T.
    pub fn frequencies(&self) -> [f64; 4] {
        self.frequencies
    }

    /// The least share of any state's changes that lead to one other state.
    pub fn rarest_change(&self) -> f64 {
        let pairs = PAIRS.into_iter().flat_map(|(i, j)| [(i, j), (j, i)]);
        let share =
            |(from, to): (usize, usize)| self.generator[from][to] / -self.generator[from][from];
        pairs.map(share).fold(1.0, f64::min)
    }

    /// `Some` if all changes between a purine and a pyrimidine have one exchange rate.
    pub(crate) fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// The rate matrix.
    pub(crate) fn generator(&self) -> &Matrix {
        &self.generator
    }

    /// The probability of each state (column) after a distance, given the state before (row).
    ///
    /// Written as the identity plus a change, which keeps short branches' small entries accurate.
    #[inline(always)]
    pub(crate) fn transition(&self, distance: f64) -> Matrix {
        let mut probabilities = IDENTITY;
        for (value, projector) in &self.modes {
            let change = exp_m1(value * distance);
            for (entry, part) in probabilities
                .as_flattened_mut()
                .iter_mut()
                .zip(projector.as_flattened())
            {
                *entry += change * part;
            }
        }
        for entry in probabilities.as_flattened_mut() {
            *entry = if *entry > 0.0 { *entry } else { 0.0 };
        }
        probabilities
    }
}

/// `exp(x) - 1` to 1e-14, several times as fast as the standard library on short branches.
#[inline(always)]
pub(crate) fn exp_m1(x: f64) -> f64 {
    if x.abs() > 0.03 {
        return x.exp() - 1.0;
    }
    [720.0, 120.0, 24.0, 6.0, 2.0, 1.0]
        .iter()
        .fold(x / 5040.0, |sum, factorial| (sum + 1.0 / factorial) * x)
}

pub(crate) fn matrix(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)))
}

/// Eigenvalues, and eigenvectors by column, from Jacobi's rotations.
fn symmetric_eigen(mut a: Matrix) -> ([f64; 4], Matrix) {
    // Convergence is quadratic: a 4 by 4 matrix takes about five sweeps.
    const MAX_SWEEPS: usize = 30;
    let mut vectors = IDENTITY;
    for (p, q) in PAIRS.into_iter().cycle().take(MAX_SWEEPS * PAIRS.len()) {
        if a[p][q].abs() <= 1e-18 * (a[p][p].abs() + a[q][q].abs()) {
            continue;
        }
        let (sin, cos) = (0.5 * (2.0 * a[p][q] / (a[q][q] - a[p][p])).atan()).sin_cos();
        let rotate = |x: f64, y: f64| (cos * x - sin * y, sin * x + cos * y);
        for row in a.iter_mut().chain(&mut vectors) {
            (row[p], row[q]) = rotate(row[p], row[q]);
        }
        (a[p], a[q]) = (
            std::array::from_fn(|k| rotate(a[p][k], a[q][k]).0),
            std::array::from_fn(|k| rotate(a[p][k], a[q][k]).1),
        );
        (a[p][q], a[q][p]) = (0.0, 0.0);
    }
    (std::array::from_fn(|k| a[k][k]), vectors)
}
