//! Stages that draw.

mod figures;
mod page;

pub use figures::Figures;
pub use page::Report;

use crate::{
    Result,
    data::{Record, Table},
    pipeline::{Inputs, Kind, Slot, StageKind, stages::sample_table},
    report::{Results, Study, Styling},
};

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<Figures>(), StageKind::of::<Report>()];

/// The results that can be drawn.
pub const DRAWN: &[Kind] = &[Kind::Pca, Kind::Vae, Kind::Tsne, Kind::Clustering, Kind::Tree, Kind::Heatmap];

const INPUTS: &[Slot] = &[Slot::optional(&[Kind::Sheet]), Slot::many(DRAWN)];

/// Joins a stage's inputs by sample, and hands them to `draw`.
fn with_study<T>(inputs: &Inputs, styling: &Styling, draw: impl FnOnce(&Study) -> Result<T>) -> Result<T> {
    let results = Results {
        records: inputs.records().collect(),
        sheet: inputs.all().next(),
        embeddings: inputs.all().collect(),
        clusterings: inputs.all().collect(),
        trees: inputs.all().collect(),
        heatmaps: inputs.all().collect(),
    };
    // A result may hold samples for which no stage gave a column.
    let sample_columns = results.sample_lists().map(Table::of_samples).collect();
    let others = Record { sample_columns, ..Record::default() };
    let table = sample_table(inputs.records().chain([&others]));
    draw(&Study::new(results, &table, styling)?)
}
