//! Series of dated values that may explain log Ne or the intensity of sampling.

use serde::{Deserialize, Serialize};
use skyshoe_genealogy::Grid;
use skyshoe_stats::{mean, variance};

use super::normal;
use crate::{Error, Result, Settings};

/// What a covariate has an effect on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Explains {
    /// Log Ne.
    Size,
    /// The log intensity of sampling.
    Sampling,
}

/// A named series of values at known ages.
///
/// Straight lines join the points, so they bridge any gap, and the series is held level beyond its
/// ends. A cell's value is the mean of that curve over the cell.
///
/// ```
/// use skyshoe_genealogy::Grid;
/// use skyshoe_inference::{Covariate, Explains};
///
/// let rain = Covariate::new("rain", Explains::Size, vec![(2.0, 30.0), (0.0, 10.0)])?;
/// assert_eq!(rain.cell_means(&Grid::equal(3, 3.0)?), [15.0, 25.0, 30.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Covariate {
    name: String,
    explains: Explains,
    points: Vec<(f64, f64)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    name: String,
    explains: Explains,
    points: Vec<(f64, f64)>,
}

impl TryFrom<Unchecked> for Covariate {
    type Error = Error;

    fn try_from(
        Unchecked {
            name,
            explains,
            points,
        }: Unchecked,
    ) -> Result<Self> {
        Self::new(name, explains, points)
    }
}

impl Covariate {
    /// A series from (age, value) pairs in any order. Ages after the youngest sample are negative.
    pub fn new(
        name: impl Into<String>,
        explains: Explains,
        mut points: Vec<(f64, f64)>,
    ) -> Result<Self> {
        // A spreadsheet's header may wrap, and a column of the draws cannot.
        let name = name.into().replace(char::is_control, " ");
        let refuse =
            |problem: String| Err(Error::Settings(format!("the covariate `{name}` {problem}")));
        if let Some((age, value)) = points
            .iter()
            .find(|(age, value)| !(age + value).is_finite())
        {
            return refuse(format!(
                "has the value {value} at age {age}; give finite numbers, and leave out missing ones"
            ));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup();
        if let Some([(age, first), (_, second)]) = points.array_windows().find(|[a, b]| a.0 == b.0)
        {
            return refuse(format!(
                "is both {first} and {second} at age {age}; give one value for each time"
            ));
        }
        if points.len() < 2 {
            return refuse("needs values at two times or more".into());
        }
        Ok(Self {
            name,
            explains,
            points,
        })
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it has an effect on.
    pub fn explains(&self) -> Explains {
        self.explains
    }

    /// The column of the draws that holds its effect: the change in the log per unit of the covariate.
    pub fn column(&self) -> String {
        match self.explains {
            Explains::Size => format!("effect_{}", self.name),
            Explains::Sampling => format!("sampling_effect_{}", self.name),
        }
    }

    /// Its value in each cell. An open cell counts as wide as its neighbour.
    pub fn cell_means(&self, grid: &Grid) -> Vec<f64> {
        let mean = |(cell, width)| self.mean_over(grid.start(cell), grid.start(cell) + width);
        grid.widths().into_iter().enumerate().map(mean).collect()
    }

    fn mean_over(&self, start: f64, end: f64) -> f64 {
        let after = |age| self.points.partition_point(|point| point.0 <= age);
        let at = |age: f64| {
            let next = after(age).clamp(1, self.points.len() - 1);
            let ((young, from), (old, to)) = (self.points[next - 1], self.points[next]);
            (
                age,
                from + (to - from) * ((age - young) / (old - young)).clamp(0.0, 1.0),
            )
        };
        let corners = [
            &[at(start)],
            &self.points[after(start)..after(end)],
            &[at(end)],
        ]
        .concat();
        let areas = corners
            .array_windows()
            .map(|[(from, first), (to, second)]| 0.5 * (first + second) * (to - from));
        areas.sum::<f64>() / (end - start)
    }

    /// Says so if any of the youngest `cells` lie wholly outside the series.
    pub(super) fn notice(&self, grid: &Grid, cells: usize) -> Option<String> {
        let (first, last) = (self.points[0].0, self.points[self.points.len() - 1].0);
        let outside = (0..cells)
            .filter(|&cell| grid.end(cell) <= first || grid.start(cell) >= last)
            .count();
        (outside > 0).then(|| {
            format!(
                "the covariate `{}` does not reach {outside} of the {cells} cells; there it is held at its nearest value, and explains no change",
                self.name
            )
        })
    }
}

/// The covariates with this role, on the youngest `cells` of the grid.
pub(super) fn terms(
    settings: &Settings,
    role: Explains,
    grid: &Grid,
    cells: usize,
) -> Result<Vec<skyshoe_samplers::Covariate>> {
    let term = |covariate: &Covariate| {
        let means = &covariate.cell_means(grid)[..cells];
        let spread = variance(means).sqrt();
        if spread.is_nan() || spread <= 1e-12 * mean(means).abs() {
            return Err(Error::Settings(format!(
                "the covariate `{}` has the same value in every cell, so it can have no effect; check that its times overlap the tree's, or leave it out",
                covariate.name
            )));
        }
        Ok(skyshoe_samplers::Covariate {
            name: covariate.column(),
            // Measured from the youngest cell, it leaves the prior on that cell as it was.
            values: means.iter().map(|value| value - means[0]).collect(),
            prior: normal(0.0, settings.term_priors.effect_sd / spread)?,
        })
    };
    settings
        .covariates
        .iter()
        .filter(|covariate| covariate.explains == role)
        .map(term)
        .collect()
}
