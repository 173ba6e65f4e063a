//! The numbers that `panel.js` draws.

use base64::prelude::*;
use serde::Serialize;

use super::cells::{self, Scale};
use crate::{
    data::{Heatmap, pick},
    report::{Study, coloring::Coloring, layout::tree::TreeLayout, page::PackedBranches, palette::Color},
};

/// Beyond this many cells, a heatmap's neighbouring columns are averaged, and then its rows.
const MAX_CELLS: usize = 6_000_000;
const MIN_AVERAGED_COLUMNS: usize = 300;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HeatmapData<'a> {
    stage: &'a str,
    unit: &'a str,
    range: [f64; 2],
    colors: Vec<Color>,
    cells: String,
    steps: [usize; 2],
    rows: Vec<usize>,
    genes: Vec<String>,
    labels: Vec<String>,
    modules: Coloring,
    gene_tree: PackedBranches,
    sample_tree: PackedBranches,
}

impl<'a> HeatmapData<'a> {
    pub fn of(study: &Study, stage: &'a str, heatmap: &'a Heatmap) -> Self {
        let [genes, samples] = [&heatmap.gene_tree, &heatmap.sample_tree].map(TreeLayout::new);
        let (height, width) = heatmap.values.dim();
        let across = width.div_ceil((MAX_CELLS / height).max(MIN_AVERAGED_COLUMNS));
        let steps = [(height * width.div_ceil(across)).div_ceil(MAX_CELLS), across];
        let scale = Scale::of(heatmap, study.red_green);
        Self {
            stage,
            unit: &heatmap.unit,
            range: scale.range,
            colors: scale.colors(),
            cells: BASE64_STANDARD.encode(scale.bytes(heatmap, &genes.leaves, &samples.leaves, steps)),
            steps,
            rows: pick(&study.rows(&heatmap.sample_tree.names), &samples.leaves),
            genes: pick(&heatmap.gene_tree.names, &genes.leaves),
            labels: pick(&heatmap.gene_labels, &genes.leaves),
            modules: cells::modules(heatmap, &genes.leaves),
            gene_tree: PackedBranches::of(genes),
            sample_tree: PackedBranches::of(samples),
        }
    }
}
