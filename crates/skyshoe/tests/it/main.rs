//! The facade, used as a library user would.

mod files;
mod run;
