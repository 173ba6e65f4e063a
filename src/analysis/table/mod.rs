//! Reading and normalising tables of measurements.

mod annotate;
mod choose;
mod normalise;
mod notes;
mod outliers;
mod read;
mod top_genes;

use std::path::PathBuf;

use clap::Args;

use self::choose::ChooseGenes;
pub use self::{normalise::Normalise, outliers::MarkOutliers, read::ReadTable, top_genes::TopGenes};
use super::{
    recipe::{Analysis, Files, Source},
    sheet::JoinSheet,
};
use crate::{
    Error, Result,
    data::Features,
    method::prepare::table::GeneCount,
    pipeline::{Kind, Output, Plan, StageKind, Taken, View},
    read::{format::Format, genotypes::ReadOptions, table::TableFormat},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[
        StageKind::of::<ReadTable>(),
        StageKind::of::<Normalise>(),
        StageKind::of::<ChooseGenes>(),
        StageKind::of::<TopGenes>(),
        StageKind::of::<MarkOutliers>(),
    ],
    only_for: &[(Kind::of::<Features>(), |flags| {
        // The lists of samples are declared with the options for genotypes, and serve both.
        TopGenes::augment_args(TableOptions::augment_args(flags))
            .args(["keep", "remove"].map(|id| clap::Arg::new(id).long(id)))
    })],
    columns: &[
        ("normalised", &["library_size", "size_factor", "tmm_factor"]),
        ("outliers", &["isolation", "outlying"]),
    ],
    ..Analysis::NONE
};

impl Taken for Features {
    const NOUN: &str = "a table";
}

impl Output for Features {
    fn views() -> Vec<View> {
        vec![View::new(|table: &Self| &table.samples[..])]
    }

    fn is_worth_caching(&self, max_bytes: u64) -> bool {
        (self.values.len() * size_of::<f64>()) as u64 <= max_bytes
    }
}

#[derive(Args, Clone, Debug)]
pub struct TableOptions {
    #[command(flatten)]
    format: TableFormat,
    #[command(flatten)]
    normalise: Normalise,
    /// Analyse only the genes in this file, one id or symbol a line, once the whole table is normalised.
    /// In `heatmap`, a number or `all` stands for --heatmap-genes
    #[arg(long, value_name = "FILE", help_heading = "Tables")]
    genes: Option<PathBuf>,
    /// A table of gene ids with their symbols or descriptions, which then label the results
    #[arg(long, value_name = "FILE", help_heading = "Tables")]
    gene_annotations: Option<PathBuf>,
}

impl TableOptions {
    /// Takes away the value of `--genes`, if it is a number of genes rather than a file.
    pub fn take_gene_count(&mut self) -> Option<GeneCount> {
        let count = self.genes.as_ref()?.to_str()?.parse().ok()?;
        self.genes = None;
        Some(count)
    }

    /// Adds the stages that give the table as read, and normalised.
    pub fn add_to(
        &self,
        plan: &mut Plan,
        files: &Files,
        sheet: &JoinSheet,
        lists: &ReadOptions,
    ) -> Result<Source> {
        let batches = &self.normalise.batch;
        if files.as_is && !batches.is_empty() {
            return Err(Error::Usage("--as-is removes no batch; give --normalise none in its place".into()));
        }
        if self.clone().take_gene_count().is_some() {
            return Err(Error::Usage(
                "--genes takes a file here; for a number of genes, give --top-genes or --heatmap-genes"
                    .into(),
            ));
        }
        let reader = ReadTable::new(&files.paths, sheet.orient(&self.format, &files.paths), lists);
        let read =
            plan.add("table", ReadTable { gene_annotations: self.gene_annotations.clone(), ..reader }, []);
        let sheet = (!batches.is_empty())
            .then(|| plan.add("sheet", JoinSheet { not_groups: batches.clone(), ..sheet.clone() }, [read]));
        let mut data = read;
        if !files.as_is {
            data = plan.add("normalised", self.normalise.clone(), [read].into_iter().chain(sheet));
        }
        if let Some(path) = self.genes.clone() {
            data = plan.add("chosen-genes", ChooseGenes { path }, [data]);
        }
        Ok(Source { sheet, ..Source::new(Format::Table, files, read, data) })
    }
}
