//! A study's tables, written a row at a time.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::files::Tsv;
use crate::scenarios::{Group, Mean, MethodSummary, Results};

/// A row for each finished fit.
pub fn write_rows(results: &Results, groups: &[Group], out: impl Write) -> io::Result<()> {
    let labels = "scenario tips replicate method prior order sampler cells converged".split(' ');
    let mut table = Tsv::new(out, labels.chain(results.columns()).chain(["error"]))?;
    for (scenario, group) in groups.iter().enumerate() {
        for replicate in 1..=results.replicates() {
            let rows = results
                .rows(scenario, replicate)
                .map_err(io::Error::other)?;
            for (method, row) in group.methods.iter().zip(rows) {
                let Some(row) = row else { continue };
                scenario_fields(&mut table, group)?.number(replicate as f64)?;
                method_fields(&mut table, method)?;
                optional(&mut table, row.cells.map(|cells| cells as f64))?;
                table.text(&row.converged.to_string())?;
                for value in row.values {
                    optional(&mut table, value)?;
                }
                table.text(&row.error.unwrap_or_default())?.end_row()?;
            }
        }
    }
    Ok(())
}

/// A row for each scenario, method and column.
pub fn write_summary(results: &Results, groups: &[Group], out: impl Write) -> io::Result<()> {
    let header = "scenario tips method prior order sampler metric mean mcse replicates";
    let mut table = Tsv::new(out, header.split(' '))?;
    for group in groups {
        for method in &group.methods {
            mean_rows(&mut table, results, &method.means, |table| {
                method_fields(scenario_fields(table, group)?, method)
            })?;
        }
    }
    Ok(())
}

/// A row for each scenario, pair of methods and column.
///
/// Returns the groups, with only their differences from the first method: all pairs could be many.
pub fn write_differences(results: &Results, out: impl Write) -> io::Result<Vec<Group>> {
    let header = "scenario tips method baseline metric mean mcse replicates";
    let mut table = Tsv::new(out, header.split(' '))?;
    let mut groups = Vec::new();
    for scenario in 0..results.groups() {
        let mut group = results.group(scenario).map_err(io::Error::other)?;
        for difference in &group.differences {
            mean_rows(&mut table, results, &difference.means, |table| {
                scenario_fields(table, &group)?
                    .text(&difference.method)?
                    .text(&difference.baseline)
            })?;
        }
        group.differences.truncate(group.methods.len() - 1);
        groups.push(group);
    }
    Ok(groups)
}

fn mean_rows<W: Write>(
    table: &mut Tsv<W>,
    results: &Results,
    means: &BTreeMap<String, Mean>,
    labels: impl Fn(&mut Tsv<W>) -> io::Result<&mut Tsv<W>>,
) -> io::Result<()> {
    for column in results.summary_columns() {
        let mean = means[column];
        labels(table)?.text(column)?;
        for value in [mean.value(), mean.error()] {
            optional(table, value.is_finite().then_some(value))?;
        }
        table.number(mean.count() as f64)?.end_row()?;
    }
    Ok(())
}

fn scenario_fields<'a, W: Write>(
    table: &'a mut Tsv<W>,
    group: &Group,
) -> io::Result<&'a mut Tsv<W>> {
    table.text(&group.scenario)?.number(group.tips as f64)
}

fn method_fields<'a, W: Write>(
    table: &'a mut Tsv<W>,
    method: &MethodSummary,
) -> io::Result<&'a mut Tsv<W>> {
    table
        .text(&method.name)?
        .text(&method.settings.prior.to_string())?
        .text(&method.settings.order.to_string())?
        .text(&method.sampler)
}

fn optional<W: Write>(table: &mut Tsv<W>, value: Option<f64>) -> io::Result<&mut Tsv<W>> {
    match value {
        Some(value) => table.number(value),
        None => table.text(""),
    }
}
