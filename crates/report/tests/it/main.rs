//! Figures and pages, read back as XML.

mod figures;
mod files;
mod pages;
mod support;
