//! Sizes beyond which input is refused, as soon as the reader passes them.

/// Tips in one tree, or samples in an event table.
pub const MAX_TIPS: usize = 5_000_000;
/// Nodes in one tree.
pub const MAX_NODES: usize = 2 * MAX_TIPS;
/// Tips in all the trees that are kept from a set.
pub const MAX_KEPT_TIPS: usize = 20_000_000;
/// Trees that are read as loci.
pub const MAX_LOCI: usize = 2000;
/// Bytes in one tree or one NEXUS command, annotations included.
pub const MAX_STATEMENT_BYTES: usize = 1 << 30;
/// Bytes in a table or a list of names.
pub const MAX_TABLE_BYTES: usize = 1 << 29;
