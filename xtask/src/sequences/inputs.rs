//! The real alignments are read as their sources describe them.

use anyhow::{Result, bail, ensure};
use skyshoe::io::{Genealogy, Options};
use skyshoe::sequence::{Alignment, Statistic};

use super::Case;
use crate::workspace::shared;

/// An alignment with each sequence's range of ages.
pub fn read(path: &std::path::Path, options: &Options) -> Result<(Alignment, Vec<[f64; 2]>)> {
    match skyshoe::io::read(&[path], options)?.genealogy {
        Genealogy::Sequences(alignment, ages) => Ok((alignment, ages)),
        _ => bail!("{} is not an alignment", path.display()),
    }
}

pub fn run() -> Result<()> {
    let data = shared().join("data");
    // The file, its table of dates, and its sequences, sites, partial dates and span of sampling.
    for (file, dates, expected) in [
        ("faulkner/hcv2.nex", None, (63, 411, 0, 0.0..1e-9)),
        (
            "faulkner/bison_2013.nexus",
            Some("faulkner/bison_2013_taxa.txt"),
            (152, 602, 0, 5e4..6e4),
        ),
        ("baltic/zika.fa", None, (283, 10_269, 57, 4.0..6.0)),
        (
            "beast-mcmc/Dengue4.env.nex",
            None,
            (17, 1485, 17, 39.0..39.1),
        ),
        (
            "revbayes/horses_heterochronous_sequences.fasta",
            Some("revbayes/horses_heterochronous_ages.tsv"),
            (173, 16_475, 0, 6e5..7e5),
        ),
        (
            "taming-the-beast/h3n2_heterochronous.nexus",
            None,
            (139, 1738, 0, 0.12..0.13),
        ),
        (
            "treetime-examples/h3n2_na_20.phylip",
            None,
            (19, 1407, 2, 13.0..14.0),
        ),
    ] {
        let options = Options {
            dates: dates.map(|table| data.join(table)),
            ..Options::default()
        };
        let (alignment, ages) = read(&data.join(file), &options)?;
        let partial = ages.iter().filter(|range| range[0] < range[1]).count();
        let span = ages.iter().map(|range| range[1]).fold(0.0, f64::max);
        let (tips, sites) = (alignment.tips(), alignment.sites());
        println!(
            "{file}: {tips} sequences of {sites} sites, over {span:.2} years, with {partial} partial dates"
        );
        ensure!(
            (tips, sites, partial) == (expected.0, expected.1, expected.2)
                && expected.3.contains(&span)
        );
        if file.contains("bison") {
            let by_name = read(&data.join(file), &Case::Bison.config("")?.input)?.1;
            ensure!(
                by_name == ages,
                "the ages in the bison's names are not those of its table"
            );
        }
    }

    // The rejoinder's values. Its Tajima's D, 0.355, does not follow from the usual definition.
    let (hcv, _) = read(&Case::Hcv.alignment(), &Options::default())?;
    let expected = [
        (-1839.01, 5e-3),
        (1.9148, 5e-5),
        (171.0 / 411.0, 1e-12),
        (0.59, 1e-2),
        (31.0, 1e-12),
    ];
    for (statistic, (expected, rounding)) in Statistic::ALL.into_iter().zip(expected) {
        let value = statistic.of(&hcv);
        println!("HCV {}: {value:.4}", statistic.name());
        ensure!(
            (value - expected).abs() <= rounding,
            "the reference value is {expected}"
        );
    }
    Ok(())
}
