//! Our studies beside the published ones.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use skyshoe::priors::{Family, Order};
use skyshoe::report::Table;
use skyshoe::scenarios::{Group, Results};

use super::group;
use crate::workspace::{read_table, root};

/// Means over 100 data sets, read from Figure 2 and Table 1 of Faulkner et al. (2020).
#[derive(Deserialize)]
struct Published {
    scenario: String,
    prior: Family,
    order: Order,
    mad: f64,
    mciw: f64,
    envelope: f64,
    masv: f64,
    best_by_waic_percent: f64,
}

/// The paper's own curve for this scenario is unknown, so it is shown but not judged.
const UNRECOVERABLE: &str = "nonstationary-gp";

pub fn paper(_: &Results, groups: &[Group]) -> Result<()> {
    let published: Vec<Published> = read_table(&root().join("xtask/src/studies/published.tsv"))?;

    let mut table = Table::new([
        "scenario",
        "model",
        "mad",
        "mciw",
        "envelope",
        "masv",
        "best by WAIC, %",
    ]);
    let mut worst = [0.0_f64; 3];
    let mut same_winners = true;
    for rows in published.chunk_by(|a, b| a.scenario == b.scenario) {
        let methods = &group(groups, &rows[0].scenario)?.methods;
        let mut wins = Vec::new();
        for row in rows {
            let name = row.prior.name(row.order);
            let method = methods
                .iter()
                .find(|method| method.name == name)
                .context("a model is missing")?;
            let [mad, mciw, envelope, masv, best] =
                ["mad", "mciw", "envelope", "masv", "best_by_waic"]
                    .map(|column| method.means[column].value());
            table = table.row([
                row.scenario.clone(),
                name,
                format!("{mad:.3} / {:.3}", row.mad),
                format!("{mciw:.3} / {:.3}", row.mciw),
                format!("{envelope:.3} / {:.3}", row.envelope),
                format!("{masv:.3} / {:.3}", row.masv),
                format!("{:.0} / {}", 100.0 * best, row.best_by_waic_percent),
            ]);
            if row.scenario != UNRECOVERABLE {
                let gaps = [
                    mad / row.mad - 1.0,
                    mciw / row.mciw - 1.0,
                    envelope - row.envelope,
                ];
                ensure!(
                    gaps.iter().all(|gap| gap.is_finite()),
                    "{} has no results",
                    row.scenario
                );
                worst = std::array::from_fn(|metric| worst[metric].max(gaps[metric].abs()));
                wins.push((best, row.best_by_waic_percent));
            }
        }
        let ours = wins.iter().max_by(|a, b| a.0.total_cmp(&b.0));
        same_winners &= ours == wins.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    }

    let [mad, mciw, envelope] = worst;
    println!("Each entry is skyshoe / published.\n{table}\n");
    println!(
        "Largest gaps, without {UNRECOVERABLE}: mad {:.1}% (limit 15%), mciw {:.1}% (10%), \
         envelope {envelope:.3} (0.03). Same model most often best: {same_winners}.",
        100.0 * mad,
        100.0 * mciw
    );
    ensure!(
        mad <= 0.15 && mciw <= 0.10 && envelope <= 0.03 && same_winners,
        "the study departs from the paper"
    );
    Ok(())
}

/// The table of Cappello, Ghosh and Palacios (2020) in percent, for GMRF-1, HSMRF-1, GMRF-2, HSMRF-2.
const SHIFT_TEST: [(&str, [f64; 4]); 7] = [
    ("envelope", [91.4, 95.8, 80.5, 84.9]),
    ("envelope_1.5_4.5", [85.8, 93.8, 69.4, 77.3]),
    ("confusion_0.1", [51.0, 8.0, 99.0, 71.0]),
    ("confusion_0.2", [7.0, 4.0, 79.0, 29.0]),
    ("confusion_0.3", [3.0, 2.0, 37.0, 13.0]),
    ("confusion_0.4", [0.0, 1.0, 16.0, 10.0]),
    ("confusion_0.5", [0.0, 1.0, 6.0, 6.0]),
];

pub fn shift(_: &Results, groups: &[Group]) -> Result<()> {
    let methods = &group(groups, "shift-test")?.methods;
    let header = ["percent"]
        .into_iter()
        .chain(methods.iter().map(|method| method.name.as_str()));
    let table = Table::new(header).rows(SHIFT_TEST.map(|(column, published)| {
        let entries = methods
            .iter()
            .zip(published)
            .map(move |(method, published)| {
                let mean = method.means[column];
                format!(
                    "{:.1} ± {:.1} / {published}",
                    100.0 * mean.value(),
                    100.0 * mean.error()
                )
            });
        [column.to_owned()].into_iter().chain(entries)
    }));
    println!("Each entry is skyshoe ± its Monte Carlo error / published.\n{table}");
    Ok(())
}
