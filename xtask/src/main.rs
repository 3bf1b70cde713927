//! `cargo xtask`: validation, benchmarks and figures.

mod awkward;
mod calibration;
mod checks;
mod costs;
mod extensions;
mod grids;
mod inputs;
mod layers;
mod manual;
mod packaging;
mod scratch;

mod polytomies;
mod reference;
mod sequences;
mod speed;
mod stress;
mod studies;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Validation, benchmarks and figures
#[derive(Parser)]
enum Task {
    /// The quick form of every validation; needs the shared material
    Validate,
    Reference(reference::Args),
    Calibration(calibration::Args),
    Speed(speed::Args),
    Stress(stress::Args),
    Extensions(extensions::Args),
    Inputs(inputs::Args),
    Polytomies(polytomies::Args),
    Studies(studies::Args),
    Costs(costs::Args),
    /// Other default grids, where equal cells put nearly all coalescences in a few
    Grids,
    /// The commands of the README and the tutorials, and the snippets for Python, R and BEAST
    Manual,
    /// Package every crate, run its example alone, and install the command in two ways
    Packaging,
    Checks(checks::Args),
    Sequences(sequences::Args),
}

/// A name, and a check that takes seconds.
type Validation = (&'static str, fn() -> Result<()>);

const VALIDATIONS: &[Validation] = &[
    ("the crates' layers", layers::validate),
    ("reference values", reference::validate),
    ("simulation-based calibration", calibration::validate),
    ("calibration of the extensions", extensions::validate),
    ("real input files", inputs::validate),
    ("soft polytomies", polytomies::validate),
    ("the simulator", studies::validate),
    ("power of the scan", checks::validate),
    ("alignments", sequences::validate),
    ("the manual's commands", manual::validate),
];

fn main() -> Result<()> {
    match Task::parse() {
        Task::Validate => VALIDATIONS.iter().try_for_each(|(name, check)| {
            println!("\n== {name}");
            check()
        }),
        Task::Reference(args) => args.run(),
        Task::Calibration(args) => args.run(),
        Task::Speed(args) => args.run(),
        Task::Stress(args) => args.run(),
        Task::Extensions(args) => args.run(),
        Task::Inputs(args) => args.run(),
        Task::Polytomies(args) => args.run(),
        Task::Studies(args) => args.run(),
        Task::Costs(args) => args.run(),
        Task::Grids => grids::run(),
        Task::Manual => manual::run(),
        Task::Packaging => packaging::run(),
        Task::Checks(args) => args.run(),
        Task::Sequences(args) => args.run(),
    }
}
