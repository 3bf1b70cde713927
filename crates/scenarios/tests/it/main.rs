//! Tests through the public interface.

mod design;
mod metrics;
mod scenario;
mod study;
