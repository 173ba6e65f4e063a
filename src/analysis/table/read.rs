use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    analysis::genotypes::listed,
    data::{
        Features, Table,
        wording::{count, some_of},
    },
    method::prepare::table::with_genes_recorded,
    pipeline::{Context, Stage},
    read::{
        genotypes::ReadOptions,
        table::{self, Remarks, TableFormat},
    },
};

/// Reads a table of measurements.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
pub struct ReadTable {
    /// The files.
    #[arg(skip)]
    pub paths: Vec<PathBuf>,
    /// What their content cannot tell.
    #[command(flatten)]
    #[serde(flatten)]
    pub format: TableFormat,
    /// A file that names the only samples to read.
    #[arg(skip)]
    pub keep: Option<PathBuf>,
    /// A file that names samples to leave out.
    #[arg(skip)]
    pub remove: Option<PathBuf>,
    /// A table of annotations for the genes.
    #[arg(skip)]
    pub gene_annotations: Option<PathBuf>,
}

impl Stage for ReadTable {
    const KIND: &str = "table";
    const ABOUT: &str = "Read a table of measurements, such as gene expression";
    type Inputs<'a> = ();
    type Output = Features;

    fn files(&self) -> Vec<PathBuf> {
        let others = [&self.keep, &self.remove, &self.gene_annotations].into_iter().flatten().cloned();
        self.paths.iter().flat_map(|path| table::files_of(path)).chain(others).collect()
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<Features> {
        let (table, remarks) = table::read_within(&self.paths, &self.format, context.runtime.memory)?;
        self.tell_shape(&table, &remarks, context);
        tell_remarks(&remarks, context);
        let mut table = self.listed_samples(table, context)?;
        if let Some(path) = &self.gene_annotations {
            super::annotate::annotate(&mut table, path, context)?;
        }
        Ok(with_genes_recorded(table))
    }
}

impl ReadTable {
    /// Reads the tables at `paths`, less the samples that `lists` leaves out.
    pub fn new(paths: &[PathBuf], format: TableFormat, lists: &ReadOptions) -> Self {
        let (keep, remove) = (lists.keep.clone(), lists.remove.clone());
        Self { paths: paths.to_vec(), format, keep, remove, gene_annotations: None }
    }

    fn listed_samples(&self, table: Features, context: &mut Context) -> Result<Features> {
        let mut is_kept = vec![true; table.samples.len()];
        for (path, flag, wanted) in [(&self.keep, "--keep", true), (&self.remove, "--remove", false)] {
            let Some(path) = path else { continue };
            let listed = listed(path, flag, &table.samples, context)?;
            is_kept.iter_mut().zip(listed).for_each(|(is_kept, is_listed)| *is_kept &= is_listed == wanted);
            if !is_kept.contains(&true) {
                return Err(Error::in_file(
                    path,
                    format!("{flag} leaves none of the samples, which are {}", some_of(&table.samples)),
                ));
            }
        }
        let reasons = is_kept.iter().map(|kept| (!kept).then_some("left out by list"));
        context.sample_columns(Table::of_samples(&table.samples).optional_text("status", reasons));
        let kept: Vec<usize> = (0..is_kept.len()).filter(|&sample| is_kept[sample]).collect();
        if kept.len() == is_kept.len() {
            return Ok(table);
        }
        context.decision(
            format!("Left out {} by list.", count(is_kept.len() - kept.len(), "sample")),
            "--keep, --remove",
        );
        Ok(table.select(&kept, &Vec::from_iter(0..table.genes.len())))
    }

    fn tell_shape(&self, table: &Features, remarks: &Remarks, context: &mut Context) {
        let (samples, genes) = (table.samples.len(), table.genes.len());
        let (in_samples, features) =
            (count(samples, "sample"), if remarks.samples_in_rows { "feature" } else { "gene" });
        let (rows, columns) = match remarks.samples_in_rows {
            true => (in_samples, count(genes, features)),
            false => (count(genes, features), in_samples),
        };
        context.decision(format!("Read {rows} in rows and {columns} in columns."), "--samples-in");
        let is_wide = samples > 200.max(5 * genes);
        let is_numbered = table.genes.iter().zip(1..).all(|(id, number)| id.parse() == Ok(number));
        if self.format.samples_in.is_none() && !remarks.samples_in_rows && (is_wide || is_numbered) {
            let sign = if is_wide { "has far more columns than rows" } else { "only numbers its rows" };
            context.warning(format!("The table {sign}. If the rows are samples, give --samples-in rows."));
        }
    }
}

fn tell_remarks(remarks: &Remarks, context: &mut Context) {
    if !remarks.tools.is_empty() {
        context.decision(
            format!("Recognised the columns of {}.", remarks.tools.join(" and ")),
            "--sample-columns",
        );
    }
    if !remarks.annotations.is_empty() {
        context.decision(
            format!("Kept as annotations, not data: {}.", some_of(&remarks.annotations)),
            "--sample-columns",
        );
    }
    if !remarks.unknown_annotations.is_empty() {
        context.warning(format!(
            "--annotations names no column of the table: {}.",
            some_of(&remarks.unknown_annotations)
        ));
    }
    if remarks.decoys > 0 {
        context.finding(format!("Left out {} marked as decoy or contaminant.", count(remarks.decoys, "row")));
    }
    if remarks.other_features > 0 {
        context.finding(format!(
            "Left out {} of another type than Gene Expression.",
            count(remarks.other_features, "feature")
        ));
    }
    if remarks.unnamed {
        context
            .warning("The matrix lacks features.tsv or barcodes.tsv beside it, so numbers serve as names.");
    }
    if remarks.headerless {
        context.finding("There is no header line, so samples are named after their files.");
    }
    if !remarks.summaries.is_empty() {
        context.finding(format!("Left out the summary rows {}.", some_of(&remarks.summaries)));
    }
    let mut strandedness = remarks.strandedness.clone();
    strandedness.sort_unstable();
    strandedness.dedup();
    match strandedness[..] {
        [] => {}
        [only] => context.finding(format!("STAR's totals show {only} libraries, so that column was read.")),
        _ => context.warning(format!(
            "The libraries are of different kinds ({}); each was read from its own column of STAR's counts.",
            strandedness.join(", ")
        )),
    }
    if !remarks.repeated.is_empty() {
        context.warning(format!(
            "These gene ids repeat, and their later rows got #2, #3 and so on: {}.",
            some_of(&remarks.repeated)
        ));
    }
    if !remarks.dates.is_empty() {
        context.warning(format!(
            "A spreadsheet may have turned these gene names into dates; they were kept as they are: {}.",
            some_of(&remarks.dates)
        ));
    }
    if remarks.unshared > 0 {
        context.warning(format!(
            "Some files lack {} that others have; those cells count as missing.",
            count(remarks.unshared, "gene")
        ));
    }
}
