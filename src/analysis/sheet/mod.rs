//! The sample sheet.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::recipe::Analysis;
use crate::{
    Error, Result,
    data::{
        Features, Genotypes, Sheet, Table,
        wording::{count, some_of},
    },
    pipeline::{Context, Output, Plan, Stage, StageId, StageKind, Taken, one_of},
    read::{
        sheet,
        table::{Grid, Orientation, TableFormat},
    },
};

pub const ANALYSIS: Analysis = Analysis { stages: &[StageKind::of::<JoinSheet>()], ..Analysis::NONE };

impl Taken for Sheet {
    const NOUN: &str = "a sample sheet";
}

impl Output for Sheet {}

one_of! {
    /// What has the samples. A table can describe them itself.
    pub enum Described { Table(Features), Genotypes(Genotypes), Samples([String]) }
}

/// Joins a sample sheet, and any text about the samples in a table, to the samples.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Input")]
pub struct JoinSheet {
    /// A table with a row for each sample; it colours and checks the results
    #[arg(long, value_name = "SHEET")]
    pub samples: Option<PathBuf>,
    /// The sheet's column that gives each sample's group [default: one named like `population` or
    /// `condition`, else the first whose values repeat]
    #[arg(long, value_name = "COLUMN")]
    pub group_by: Option<String>,
    /// Columns that are not to be taken for the groups by default, such as batches that are removed
    #[arg(skip)]
    pub not_groups: Vec<String>,
}

impl Stage for JoinSheet {
    const KIND: &str = "sheet";
    const ABOUT: &str = "Join a sample sheet to the samples by name";
    const CHECKS_INPUT: bool = true;
    type Inputs<'a> = (Described<'a>,);
    type Output = Sheet;

    fn files(&self) -> Vec<PathBuf> {
        self.samples.iter().cloned().collect()
    }

    fn run(&self, (described,): Self::Inputs<'_>, context: &mut Context) -> Result<Sheet> {
        let mut families = None;
        let (samples, annotations) = match described {
            Described::Table(table) => (&table.samples[..], &table.sample_annotations.columns[..]),
            Described::Genotypes(genotypes) => {
                (genotypes.samples(), &families.insert(genotypes.groups()).columns[..])
            }
            Described::Samples(samples) => (samples, &[][..]),
        };
        let genes = if let Described::Table(table) = described { &table.genes[..] } else { &[] };
        let joined = self.samples.as_ref().map(|path| join(path, samples, genes, context));
        let mut columns = joined.transpose()?.unwrap_or_default();
        for (name, cells) in annotations {
            columns.columns.push((columns.unused_name(name), cells.clone()));
        }
        let mut sheet = Sheet { samples: samples.to_vec(), columns, group_by: None };
        sheet.group_by = self.group_column(&sheet)?;
        if let (None, Some(column)) = (&self.group_by, &sheet.group_by) {
            let groups = sheet.groups(samples).map_or(0, |groups| groups.names.len());
            context.decision(
                format!("Samples are grouped by `{column}`, which gives {}.", count(groups, "group")),
                "--group-by",
            );
        }
        let mut columns = Table::of_samples(samples);
        columns.columns.extend(sheet.columns.columns.iter().cloned());
        context.sheet_columns(columns);
        Ok(sheet)
    }
}

impl JoinSheet {
    /// Whether the user named a sheet or a column of groups.
    pub fn is_asked_for(&self) -> bool {
        self.samples.is_some() || self.group_by.is_some()
    }

    /// Adds the stage that joins the sheet to the samples of `read`, if there is a sheet. A table
    /// can describe its own samples, so it always has one, which may have no columns.
    pub fn add_to(&self, plan: &mut Plan, read: StageId) -> Option<StageId> {
        let has_sheet = self.is_asked_for() || plan.output(read).offers::<Features>();
        has_sheet.then(|| plan.add("sheet", self.clone(), [read]))
    }

    /// `format`, with the samples in rows if it leaves that open and the sheet names the rows of `tables`.
    pub fn orient(&self, format: &TableFormat, tables: &[PathBuf]) -> TableFormat {
        let names_rows =
            || self.samples.iter().zip(tables).any(|(path, table)| sheet::names_rows(path, table));
        let samples_in = format.samples_in.or_else(|| names_rows().then_some(Orientation::Rows));
        TableFormat { samples_in, ..format.clone() }
    }

    fn group_column(&self, sheet: &Sheet) -> Result<Option<String>> {
        if let Some(wanted) = &self.group_by {
            return Ok(Some(sheet.column_for("--group-by", wanted)?.to_owned()));
        }
        let mut candidates = sheet.clone();
        candidates
            .columns
            .columns
            .retain(|(name, _)| !self.not_groups.iter().any(|not| not.eq_ignore_ascii_case(name)));
        Ok(candidates.likely_group_column().map(str::to_owned))
    }
}

fn join(path: &Path, samples: &[String], genes: &[String], context: &mut Context) -> Result<Table> {
    let grid = Grid::read(path)?;
    let joined = sheet::join(&grid, samples).map_err(|error| match sheet::join(&grid, genes) {
        Ok(joined) if 2 * joined.absent.len() < genes.len() => Error::in_file(
            path,
            "this sheet names what were read as the table's genes; say where the samples are with --samples-in",
        ),
        _ => error,
    })?;
    tell_changes(&joined, context);
    let sheet::Joined { columns, absent, strays, .. } = joined;
    if !absent.is_empty() {
        let names = sheet::with_near_matches(&absent, &strays);
        context.warning(format!("The sheet has no row for {}: {names}.", count(absent.len(), "sample")));
    }
    if !strays.is_empty() {
        context.finding(format!(
            "Ignored {} of the sheet with no sample in the data: {}.",
            count(strays.len(), "row"),
            some_of(&strays)
        ));
    }
    for (column, cells) in &columns.columns {
        if let Some([one, other]) = cells.as_text().and_then(sheet::lookalikes) {
            context.warning(format!(
                "The sheet's column `{column}` has both `{one}` and `{other}`, which count as two values; \
                 if they are one, spell it one way."
            ));
        }
    }
    Ok(columns)
}

/// Says what was not taken as the sheet has it.
fn tell_changes(joined: &sheet::Joined, context: &mut Context) {
    if !joined.respelled.is_empty() {
        context.finding(format!(
            "The sheet spells the names of {} otherwise, and was joined one to one: {}.",
            count(joined.respelled.len(), "sample"),
            some_of(joined.respelled.iter().map(|[sample, name]| format!("{sample} as {name}")))
        ));
    }
    if !joined.disagreeing.is_empty() {
        context.warning(format!(
            "Some samples have several rows in the sheet, and get no value where those disagree: {}.",
            some_of(&joined.disagreeing)
        ));
    }
    if !joined.faults.is_empty() {
        context.warning(format!(
            "Took {} of the sheet as missing: {}.",
            count(joined.faults.len(), "cell"),
            some_of(joined.faults.iter().map(|[column, cell]| format!("{cell} in `{column}`")))
        ));
    }
    for [column, word] in &joined.not_quantities {
        context.warning(format!(
            "The sheet's column `{column}` counts as labels, since `{word}` is not clearly a number; \
             if it is a quantity, write plain numbers and NA."
        ));
    }
}
