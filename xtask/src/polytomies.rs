//! Evidence for soft polytomies.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use cpu_time::ProcessTime;
use rand::RngExt;
use rayon::prelude::*;
use skyshoe::curve;
use skyshoe::genealogy::{Constant, Tree};
use skyshoe::inference::{Data, Fit, Model, Polytomies, Settings};
use skyshoe::io::{Genealogy, Options};
use skyshoe::report::{Figure, Table, TimeAxis, TrajectoryPlot, significant};
use skyshoe::scenarios::{Recovery, Scenario};
use skyshoe::stats::{Seed, mean};

use crate::workspace::{root, shared};

/// Simulated with this Ne at all times.
const TRUE_NE: f64 = 5.0;
const REFERENCE: [(&str, &str); 3] = [
    ("Collapsed branches", "constant-collapsed.nwk"),
    (
        "TreeTime, polytomies kept",
        "constant-treetime-polytomies.nexus",
    ),
    ("TreeTime, default", "constant-treetime-default.nexus"),
];

/// Measure soft polytomies against hard ones, on trees whose true population is known
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Coverage on simulated trees with 25%, 60% and 75% of their inner branches collapsed
    Coverage {
        /// Trees for each scenario and share
        #[arg(long, default_value_t = 50)]
        replicates: usize,
        /// Stop each fit at this many draws per chain, converged or not
        #[arg(long)]
        draws: Option<usize>,
    },
    /// The three reference trees of a constant population, and their figure in docs/figures
    Reference,
    /// CPU time for trees with 60% of their inner branches collapsed, over that for the whole trees
    Cost,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.task {
            Task::Coverage { replicates, draws } => coverage(replicates, draws),
            Task::Reference => Ok(reference()?.save(root().join("docs/figures/polytomies.svg"))?),
            Task::Cost => cost(),
        }
    }
}

/// The part of `cargo xtask validate`.
pub fn validate() -> Result<()> {
    reference().map(drop)
}

fn fit(data: &Data, polytomies: Polytomies, draws: Option<usize>, seed: Seed) -> Result<Fit> {
    let settings = Settings {
        polytomies,
        seed: Some(seed.value()),
        // Ties can make the literal reading mix very slowly, and it is here only for comparison.
        draws: draws.or((polytomies == Polytomies::Hard).then_some(1000)),
        ..Settings::default()
    };
    Ok(Model::new(settings)?.fit(data)?)
}

/// The largest median Ne over the smallest.
fn fold_change(fit: &Fit) -> f64 {
    let medians = fit.trajectory().iter().map(|cell| cell.median);
    let lowest = medians.clone().fold(f64::INFINITY, f64::min);
    (medians.fold(f64::NEG_INFINITY, f64::max) - lowest).exp()
}

fn reference() -> Result<Figure> {
    let mut table = Table::new(["tree", "polytomies", "fold change", "envelope"]);
    let (mut figure, mut passed) = (Figure::grid(2).share_rows(), true);
    for (title, file) in REFERENCE {
        let data = read(&shared().join("reference").join(file))?;
        for polytomies in [Polytomies::Hard, Polytomies::Soft] {
            let fit = fit(&data, polytomies, None, Seed::new(1))?;
            let recovery = Recovery::new(fit.grid(), fit.trajectory(), &Constant::new(TRUE_NE)?);
            let (fold, envelope) = (fold_change(&fit), recovery.accuracy().envelope);
            if polytomies == Polytomies::Soft {
                passed &= fit.converged() && fold < 2.0 && envelope >= 0.85;
            }
            let numbers = [fold, envelope].map(|value| format!("{value:.2}"));
            table = table.row(
                [file.to_owned(), polytomies.to_string()]
                    .into_iter()
                    .chain(numbers),
            );
            let oldest = fit.grid().end(fit.grid().cells() - 1);
            let plot = TrajectoryPlot::new(TimeAxis::ages())
                .curve(curve(&fit))
                .truth([(0.0, TRUE_NE), (oldest, TRUE_NE)]);
            figure = figure.panel(format!("{title}: {polytomies}"), plot);
        }
    }
    println!("{table}");
    ensure!(
        passed,
        "a soft fit did not converge, varies 2-fold, or has an envelope under 0.85"
    );
    Ok(figure)
}

fn read(path: &Path) -> Result<Data> {
    match skyshoe::io::read(&[path], &Options::default())?.genealogy {
        Genealogy::Tree(tree) => Ok(tree.into()),
        _ => bail!("{} does not hold one tree", path.display()),
    }
}

/// Gives length zero to the inner branches on which no mutation falls, at the rate that does so to
/// `share` of them.
pub fn collapse(tree: &Tree, share: f64, seed: Seed) -> Result<Tree> {
    let rng = &mut seed.rng();
    let mut nodes = tree.postorder();
    nodes.retain(|&node| !tree.is_tip(node) && node != tree.root());
    // The rate above which each branch has a mutation.
    let threshold = |&node: &usize| -rng.random::<f64>().ln() / tree.branch_length(node);
    let thresholds: Vec<f64> = nodes.iter().map(threshold).collect();
    let mut sorted = thresholds.clone();
    sorted.sort_by(f64::total_cmp);
    let rate = sorted[((1.0 - share) * sorted.len() as f64) as usize];

    let parents: Vec<_> = (0..tree.len()).map(|node| tree.parent(node)).collect();
    let mut ages: Vec<f64> = (0..tree.len()).map(|node| tree.age(node)).collect();
    for (&node, &threshold) in nodes.iter().zip(&thresholds).rev() {
        if let Some(parent) = parents[node].filter(|_| threshold >= rate) {
            ages[node] = ages[parent];
        }
    }
    Ok(Tree::new(parents, ages, vec![String::new(); tree.len()])?)
}

/// What the table of coverage shows of one fit.
struct Outcome {
    envelope: f64,
    fold: f64,
    converged: bool,
    /// Whether the band at age 5, in the bottleneck if there is one, is wholly below that at age 2.
    dips: bool,
}

impl Outcome {
    fn new(fit: &Fit, scenario: &Scenario) -> Self {
        let recovery = Recovery::new(fit.grid(), fit.trajectory(), scenario.demography());
        let at = |age| fit.trajectory()[fit.grid().cell_of(age)];
        Self {
            envelope: recovery.accuracy().envelope,
            fold: fold_change(fit),
            converged: fit.converged(),
            dips: at(5.0).upper95 < at(2.0).lower95,
        }
    }
}

fn coverage(replicates: usize, draws: Option<usize>) -> Result<()> {
    let mut passed = true;
    for name in ["constant", "bottleneck"] {
        let scenario = Scenario::named(name)?;
        for share in [0.25, 0.6, 0.75] {
            let replicate = |index| {
                let seed = scenario.replicate_seed(1, index);
                let data = collapse(
                    &scenario.simulate_tree(seed)?,
                    share,
                    seed.child("mutations"),
                )?
                .into();
                let outcome = |polytomies| -> Result<Outcome> {
                    Ok(Outcome::new(
                        &fit(&data, polytomies, draws, seed.child("fit"))?,
                        &scenario,
                    ))
                };
                Ok((outcome(Polytomies::Soft)?, outcome(Polytomies::Hard)?))
            };
            let outcomes: Result<Vec<_>> = (0..replicates).into_par_iter().map(replicate).collect();
            let (soft, hard): (Vec<_>, Vec<_>) = outcomes?.into_iter().unzip();
            for (reading, outcomes) in [("soft", soft), ("hard", hard)] {
                let average =
                    |of: fn(&Outcome) -> f64| mean(&outcomes.iter().map(of).collect::<Vec<_>>());
                let (envelope, dips) =
                    (average(|one| one.envelope), average(|one| one.dips.into()));
                println!(
                    "{name}, {:.0}% collapsed, {reading}: envelope {envelope:.3}, fold change {}, \
                     dip found {dips:.2}, converged {:.2}",
                    100.0 * share,
                    significant(average(|one| one.fold.ln()).exp()),
                    average(|one| one.converged.into()),
                );
                if reading == "soft" {
                    passed &= envelope >= 0.9 && (name == "constant" || dips >= 0.9);
                }
            }
        }
    }
    ensure!(
        passed,
        "a mean envelope, or the share of bottlenecks found, is under 0.9"
    );
    Ok(())
}

fn cost() -> Result<()> {
    const TREES: usize = 5;
    let scenario = Scenario::named("constant")?;
    let mut seconds = [0.0; 2];
    for seed in (0..TREES).map(|index| scenario.replicate_seed(1, index)) {
        let tree = scenario.simulate_tree(seed)?;
        let collapsed = collapse(&tree, 0.6, seed.child("mutations"))?.into();
        for (total, data) in seconds.iter_mut().zip([tree.into(), collapsed]) {
            let clock = ProcessTime::now();
            ensure!(
                fit(&data, Polytomies::Soft, None, seed)?.converged(),
                "a fit did not converge"
            );
            *total += clock.elapsed().as_secs_f64() / TREES as f64;
        }
    }
    let [resolved, collapsed] = seconds;
    let ratio = collapsed / resolved;
    println!(
        "CPU seconds for a fit: resolved {resolved:.3}, collapsed {collapsed:.2}, ratio {ratio:.1}"
    );
    ensure!(
        ratio <= 30.0,
        "soft polytomies cost more than 30 times a resolved tree"
    );
    Ok(())
}
