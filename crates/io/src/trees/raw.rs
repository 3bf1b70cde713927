use crate::limits::MAX_NODES;

/// A tree as its file has it. Node 0 is the root, and every parent comes before its children.
#[derive(Debug, Default)]
pub(crate) struct RawTree {
    pub(super) parents: Vec<usize>,
    /// NaN where the file gives none.
    pub(super) lengths: Vec<f64>,
    pub(super) labels: Vec<String>,
    /// The nodes that are annotated with a date, and its text.
    pub(super) dates: Vec<(usize, String)>,
    pub(super) precision: Precision,
    pub(super) marked_unrooted: bool,
    /// Substitutions per unit of time, if the lengths are in substitutions and the file says so.
    pub(super) clock_rate: Option<f64>,
    /// The date of the root, if the lengths were computed from the dates of the nodes.
    pub(super) root_date: Option<f64>,
    /// Why the format itself shows that this is not a time tree.
    pub(super) untimed: Option<&'static str>,
}

impl RawTree {
    /// Adds a node and returns its number. The first is the root, and its own parent.
    pub(super) fn push(&mut self, parent: usize) -> Result<usize, String> {
        if self.parents.len() == MAX_NODES {
            return Err(format!(
                "the tree has more than {MAX_NODES} nodes, the limit; subsample it"
            ));
        }
        self.parents.push(parent);
        self.lengths.push(f64::NAN);
        self.labels.push(String::new());
        Ok(self.parents.len() - 1)
    }

    /// Makes each branch the difference between the positions of its ends.
    pub(super) fn set_positions(&mut self, positions: &[f64]) {
        let branches = self.parents.iter().zip(positions);
        self.lengths = branches.map(|(&up, own)| own - positions[up]).collect();
        self.precision = Precision::default();
        self.clock_rate = None;
        self.dates.clear();
    }

    /// Takes the nodes' times from their decimal years.
    pub(super) fn set_dates(&mut self, years: &[f64]) {
        self.set_positions(years);
        self.root_date = Some(years[0]);
    }

    pub(super) fn is_tip(&self, node: usize) -> bool {
        // A first child directly follows its parent.
        self.parents.get(node + 1) != Some(&node)
    }
}

/// The most digits with which any branch length of a tree is printed.
///
/// Programs print a fixed number of decimals or of significant digits, and may drop trailing
/// zeros, so one length alone does not show how it was rounded.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Precision {
    /// `None` until a length has a decimal point.
    decimals: Option<i32>,
    significant: i32,
}

impl Precision {
    pub(super) fn observe(&mut self, number: &str) {
        let (decimals, significant) = crate::dates::printed_digits(number);
        if decimals > 0 || number.contains('.') {
            self.decimals = self.decimals.max(Some(decimals));
        }
        self.significant = self.significant.max(significant);
    }

    /// The most that rounding can have changed a length. Whole numbers throughout are exact.
    pub(super) fn error(self) -> impl Fn(f64) -> f64 {
        let half_digit = |place: i32| 0.5 * 10f64.powi(-place);
        let (absolute, relative) = match self.decimals {
            Some(decimals) => (half_digit(decimals), half_digit(self.significant - 1)),
            None => (0.0, 0.0),
        };
        move |length| absolute.max(relative * 10f64.powi(length.abs().log10().floor() as i32))
    }
}
