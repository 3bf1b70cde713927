use crate::Alignment;
use crate::alignment::distinct;

/// A summary of an alignment, for comparing data with replicates.
///
/// All but [`Multinomial`](Self::Multinomial) leave out ambiguous and missing cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    /// Goldman's (1993) multinomial log-likelihood of the site patterns. Each ambiguity code
    /// counts as a symbol of its own, so compare alignments only after [`Alignment::masked_by`].
    Multinomial,
    /// The mean number of distinct bases at a site.
    BiochemicalDiversity,
    /// The share of sites with a single base.
    InvariantSites,
    /// Tajima's (1989) D; 0 where it is undefined, with no variable site or under four sequences.
    /// A pair of sequences does not differ at a site where either is ambiguous.
    TajimasD,
    /// The number of sites with two bases, one of which is seen once.
    Singletons,
}

impl Statistic {
    /// Every statistic.
    pub const ALL: [Self; 5] = [
        Self::Multinomial,
        Self::BiochemicalDiversity,
        Self::InvariantSites,
        Self::TajimasD,
        Self::Singletons,
    ];

    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Multinomial => "multinomial",
            Self::BiochemicalDiversity => "biochemical_diversity",
            Self::InvariantSites => "invariant_sites",
            Self::TajimasD => "tajimas_d",
            Self::Singletons => "singletons",
        }
    }

    /// The statistic's value on an alignment.
    pub fn of(self, alignment: &Alignment) -> f64 {
        let sites = alignment.sites() as f64;
        let sum_over_sites = |term: fn(&[usize; 4]) -> usize| {
            alignment.state_counts().iter().map(term).sum::<usize>() as f64
        };
        match self {
            Self::Multinomial => {
                let counts = alignment
                    .distinct_columns()
                    .into_iter()
                    .map(|(_, sites)| sites as f64);
                counts.map(|count| count * (count / sites).ln()).sum()
            }
            Self::BiochemicalDiversity => sum_over_sites(distinct) / sites,
            Self::InvariantSites => sum_over_sites(|counts| (distinct(counts) == 1).into()) / sites,
            Self::TajimasD => tajimas_d(alignment),
            Self::Singletons => {
                sum_over_sites(|counts| (distinct(counts) == 2 && counts.contains(&1)).into())
            }
        }
    }
}

fn tajimas_d(alignment: &Alignment) -> f64 {
    let (mut segregating, mut diversity) = (0.0, 0.0);
    for counts in alignment
        .state_counts()
        .iter()
        .filter(|counts| distinct(counts) > 1)
    {
        let pairs = |count: usize| (count * count.saturating_sub(1)) as f64;
        segregating += 1.0;
        let differing = pairs(counts.iter().sum()) - counts.map(pairs).iter().sum::<f64>();
        diversity += differing / pairs(alignment.tips());
    }
    if segregating == 0.0 || alignment.tips() < 4 {
        return 0.0;
    }
    // Tajima's own symbols.
    let n = alignment.tips() as f64;
    let harmonic = |power| {
        (1..alignment.tips())
            .map(|i| (i as f64).powi(power))
            .sum::<f64>()
    };
    let (a1, a2) = (harmonic(-1), harmonic(-2));
    let c1 = (n + 1.0) / (3.0 * (n - 1.0)) - 1.0 / a1;
    let c2 =
        2.0 * (n * n + n + 3.0) / (9.0 * n * (n - 1.0)) - (n + 2.0) / (a1 * n) + a2 / (a1 * a1);
    let variance = c1 / a1 * segregating + c2 / (a1 * a1 + a2) * segregating * (segregating - 1.0);
    (diversity - segregating / a1) / variance.sqrt()
}
