//! What each extension costs.

use std::sync::Arc;

use anyhow::Result;
use skyshoe::inference::{Data, MODELS, Settings};
use skyshoe::samplers::Collapsed;
use skyshoe::stats::Seed;

use super::seasonal::seasonal_events;
use super::{VARIANTS, extended};
use crate::speed::rate;

pub fn run() -> Result<()> {
    let data = Data::from(seasonal_events(1.5, Seed::new(2027))?);
    let locus = |index| {
        Ok(seasonal_events(1.5, Seed::new(2027 + index))?
            .random_tree(&mut Seed::new(index).rng())
            .into())
    };
    let loci = Data::Loci((0..3).map(locus).collect::<Result<_>>()?);
    let rate = |settings: &Settings, data| rate(settings, &(Arc::new(Collapsed) as _), data, 0.6);
    println!(
        "| Model | ESS per second | {} | three loci |",
        VARIANTS.map(|variant| variant.0).join(" | ")
    );
    for (prior, order) in MODELS {
        let settings = Settings {
            prior,
            order,
            cutoff: Some(4.0),
            seed: Some(1),
            ..Settings::default()
        };
        let plain = rate(&settings, &data)?;
        print!("| {} | {plain:.0} |", prior.name(order));
        for variant in VARIANTS {
            print!(
                " {:.2} |",
                rate(&extended(settings.clone(), variant)?, &data)? / plain
            );
        }
        println!(" {:.2} |", rate(&settings, &loci)? / plain);
    }
    Ok(())
}
