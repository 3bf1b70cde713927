//! The draws that one chain has kept so far.

/// Rows of numbers, some of which have an attachment such as a tree.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Trace<A> {
    width: usize,
    rows: Vec<f64>,
    /// Every `stride`th row has an attachment. It is a power of two.
    stride: usize,
    most_attachments: usize,
    attachments: Vec<A>,
}

impl<A> Trace<A> {
    pub fn new(width: usize, most_attachments: usize) -> Self {
        Self {
            width,
            rows: Vec::new(),
            stride: 1,
            most_attachments,
            attachments: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len() / self.width
    }

    /// Adds the row that `fill` writes, and an attachment if it is this row's turn.
    pub fn push(&mut self, fill: impl FnOnce(&mut [f64]), attach: impl FnOnce() -> A) {
        let start = self.rows.len();
        self.rows.resize(start + self.width, 0.0);
        fill(&mut self.rows[start..]);
        if self.most_attachments > 0 && self.len().is_multiple_of(self.stride) {
            self.attachments.push(attach());
            if self.attachments.len() > self.most_attachments {
                self.halve_attachments();
            }
        }
    }

    fn halve_attachments(&mut self) {
        self.attachments = self.attachments.drain(..).skip(1).step_by(2).collect();
        self.stride *= 2;
    }

    /// Keeps the second of each two rows, as if the chain had been thinned twice as much.
    pub fn halve(&mut self) {
        let kept = self.len() / 2;
        for row in 0..kept {
            let from = (2 * row + 1) * self.width;
            self.rows
                .copy_within(from..from + self.width, row * self.width);
        }
        self.rows.truncate(kept * self.width);
        if self.stride == 1 {
            self.halve_attachments();
        }
        self.stride /= 2;
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.rows.chunks_exact(self.width)
    }

    pub fn attachments(&self) -> &[A] {
        &self.attachments
    }

    /// Each attachment with the index of its row.
    pub fn into_attachments(self) -> impl Iterator<Item = (usize, A)> {
        let rows = move |(index, kept)| ((index + 1) * self.stride - 1, kept);
        self.attachments.into_iter().enumerate().map(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attachments_stay_with_their_rows_through_halving() {
        let mut trace = Trace::new(1, 6);
        for sweep in (1..=20).chain((22..=40).step_by(2)) {
            trace.push(|row| row[0] = f64::from(sweep), || f64::from(sweep));
            if sweep == 20 {
                trace.halve();
            }
        }
        let rows: Vec<f64> = trace.rows().map(|row| row[0]).collect();
        assert_eq!(
            rows,
            (1..=20).map(|draw| f64::from(2 * draw)).collect::<Vec<_>>()
        );
        let attachments: Vec<_> = trace.into_attachments().collect();
        assert_eq!(attachments.len(), 5);
        assert!(attachments.iter().all(|&(row, sweep)| rows[row] == sweep));
    }
}
