use std::{collections::HashMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Cells, Record, Table},
    pipeline::{Context, Stage},
};

/// Gathers every stage's columns into one row a sample.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct Samples {}

impl Stage for Samples {
    const KIND: &str = "samples";
    const ABOUT: &str = "Gather every stage's columns into one row a sample";
    const SUMS_UP: bool = true;
    type Inputs<'a> = ();
    type Output = ();

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let table = table(context)?;
        context.table("", &table)
    }
}

/// The content of `samples.tsv`, joined once for all the stages that sum up the run.
pub fn table(context: &Context) -> Result<Arc<Table>> {
    context.once("samples".to_owned(), || Ok(join(context.records.iter().map(AsRef::as_ref))))
}

/// One row a sample: `sample`, the sheet's columns, `status`, then each stage's columns.
///
/// Where a name is taken, a later stage's columns all get its name in front (`pca2.PC1`), and a
/// sheet's column gets `_sheet` behind.
pub fn join<'a>(records: impl Iterator<Item = &'a Record> + Clone) -> Table {
    let mut samples: Vec<String> = Vec::new();
    let mut rows: HashMap<&str, usize> = HashMap::new();
    for table in records.clone().flat_map(|record| &record.sample_columns) {
        for name in names(table) {
            rows.entry(name).or_insert_with(|| {
                samples.push(name.to_owned());
                samples.len() - 1
            });
        }
    }

    let mut status: Vec<Option<String>> = vec![None; samples.len()];
    let mut ours = Table::default();
    for record in records.clone() {
        let (statuses, columns): (Vec<_>, Vec<_>) =
            aligned(&record.sample_columns, &rows).partition(|(name, _)| *name == "status");
        for reasons in statuses.iter().filter_map(|(_, cells)| cells.as_text()) {
            for (status, reason) in status.iter_mut().zip(reasons) {
                *status = status.take().or_else(|| reason.clone());
            }
        }
        let clashes = columns.iter().any(|(name, _)| ours.column(name).is_some());
        for (name, cells) in columns {
            ours =
                ours.with(if clashes { format!("{}.{name}", record.stage) } else { name.to_owned() }, cells);
        }
    }

    let mut table = Table::of_samples(&samples);
    for (name, cells) in records.flat_map(|record| aligned(&record.sheet_columns, &rows)) {
        let mut name = name.to_owned();
        while name == "status" || ours.column(&name).is_some() || table.column(&name).is_some() {
            name.push_str("_sheet");
        }
        table = table.with(name, cells);
    }
    table = table.text("status", status.iter().map(|reason| reason.as_deref().unwrap_or("used")));
    table.columns.extend(ours.columns);
    table
}

fn names(table: &Table) -> impl Iterator<Item = &str> {
    let first = table.columns.first().and_then(|(_, cells)| cells.as_text());
    first.unwrap_or_default().iter().map(|name| name.as_deref().unwrap_or_default())
}

/// A stage's columns, with their cells moved to the rows of their samples.
fn aligned<'a>(
    tables: &'a [Table],
    rows: &'a HashMap<&str, usize>,
) -> impl Iterator<Item = (&'a str, Cells)> {
    tables.iter().flat_map(|table| {
        let mut sources = vec![None; rows.len()];
        for (source, name) in names(table).enumerate() {
            if let Some(&row) = rows.get(name) {
                sources[row] = Some(source);
            }
        }
        table
            .columns
            .iter()
            .skip(1)
            .map(move |(name, cells)| (name.as_str(), cells.gather(sources.iter().copied())))
    })
}
