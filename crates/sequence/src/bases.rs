/// The symbol of each set, indexed by its bits.
const SYMBOLS: &[u8; 16] = b"!ACMGRSVTWYHKDBN";

/// One cell of an alignment: the set of bases that an IUPAC code allows.
///
/// States are numbered A, C, G, T. Gaps and missing data allow all four.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bases(u8);

impl Bases {
    /// Any base: `N`, a gap, or missing data.
    pub const ANY: Self = Self(0b1111);

    /// Reads an IUPAC code in either case. `U` is `T`, and `-`, `?` and `X` are `N`.
    pub fn from_symbol(symbol: char) -> Option<Self> {
        let symbol = match symbol.to_ascii_uppercase() {
            'U' => 'T',
            '-' | '?' | 'X' => 'N',
            other => other,
        };
        (1..16)
            .find(|&bits| char::from(SYMBOLS[usize::from(bits)]) == symbol)
            .map(Self)
    }

    /// The set of one state.
    pub(crate) fn from_state(state: usize) -> Self {
        Self(1 << state)
    }

    /// The upper-case IUPAC code.
    pub fn symbol(self) -> char {
        SYMBOLS[usize::from(self.0)].into()
    }

    /// The state, unless the code is ambiguous.
    pub fn state(self) -> Option<usize> {
        self.0
            .is_power_of_two()
            .then(|| self.0.trailing_zeros() as usize)
    }

    /// Whether the code allows a state.
    pub fn allows(self, state: usize) -> bool {
        self.0 >> state & 1 == 1
    }

    /// The bases that either code allows.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The set, with state `s` as bit `s`.
    pub fn bits(self) -> u8 {
        self.0
    }
}
