//! Reading and normalising tables of measurements.

mod normalise;
mod outliers;
mod read;
mod top_genes;

use clap::Args;

pub use self::{normalise::Normalise, outliers::MarkOutliers, read::ReadTable, top_genes::TopGenes};
use super::{
    recipe::{Analysis, Files, Source},
    sheet::JoinSheet,
};
use crate::{
    data::Features,
    pipeline::{Kind, Output, Plan, StageKind, Taken, View},
    read::{format::Format, table::TableFormat},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[
        StageKind::of::<ReadTable>(),
        StageKind::of::<Normalise>(),
        StageKind::of::<TopGenes>(),
        StageKind::of::<MarkOutliers>(),
    ],
    only_for: &[(Kind::of::<Features>(), |flags| TopGenes::augment_args(TableOptions::augment_args(flags)))],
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
}

impl TableOptions {
    /// Adds the stages that give the table as read, and normalised.
    pub fn add_to(&self, plan: &mut Plan, files: &Files, sheet: &JoinSheet) -> Source {
        let read = plan.add(
            "table",
            ReadTable { paths: files.paths.clone(), format: sheet.orient(&self.format, &files.paths) },
            [],
        );
        let data = if files.as_is { read } else { plan.add("normalised", self.normalise.clone(), [read]) };
        Source::new(Format::Table, files, read, data)
    }
}
