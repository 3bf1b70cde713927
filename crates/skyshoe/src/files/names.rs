//! The files that `check` and `trends` add to a run, and the report that they share with it.

pub const REPORT: &str = "report.html";
pub const CHECKS: &str = "checks.tsv";
pub const CHECKS_FIGURE: &str = "checks.svg";
pub const TRENDS: &str = "trends.tsv";
pub const TRENDS_FIGURE: &str = "trends.svg";
pub const PEAK: &str = "peak.tsv";

/// Those that are derived from a run, and that go when it is replaced.
pub const DERIVED: &[&str] = &[CHECKS, CHECKS_FIGURE, TRENDS, TRENDS_FIGURE, PEAK];
