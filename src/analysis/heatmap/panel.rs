//! The numbers that `panel.js` draws.

use base64::prelude::*;
use serde::Serialize;

use super::figures;
use crate::{
    data::{Heatmap, pick},
    report::{
        Study, cells::Cells, coloring::Coloring, layout::tree::TreeLayout, page::PackedBranches,
        palette::Color,
    },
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
    /// The index and the value of each cell beyond the colour scale, as 32-bit floats.
    beyond: String,
    steps: [usize; 2],
    rows: Vec<usize>,
    genes: Vec<String>,
    labels: Vec<String>,
    modules: Coloring,
    gene_tree: PackedBranches,
    sample_tree: Option<PackedBranches>,
}

impl<'a> HeatmapData<'a> {
    pub fn of(study: &Study, stage: &'a str, heatmap: &'a Heatmap) -> Self {
        let (genes, samples) = (TreeLayout::new(&heatmap.gene_tree), heatmap.shown_samples());
        let (height, width) = heatmap.values.dim();
        let across = width.div_ceil((MAX_CELLS / height).max(MIN_AVERAGED_COLUMNS));
        let steps = [(height * width.div_ceil(across)).div_ceil(MAX_CELLS), across];
        let cells = Cells::new(heatmap.values.view(), &genes.leaves, &samples, study.red_green);
        let (blocks, [low, high]) = (cells.blocks(steps), cells.range.map(|end| end as f32));
        let beyond = blocks.iter().enumerate().filter(|&(_, &value)| value < low || value > high);
        let beyond = beyond.flat_map(|(index, &value)| [index as f32, value]).flat_map(f32::to_le_bytes);
        Self {
            stage,
            unit: &heatmap.unit,
            range: cells.range,
            colors: cells.colors(),
            cells: BASE64_STANDARD.encode(Vec::from_iter(blocks.iter().map(|&value| cells.byte(value)))),
            beyond: BASE64_STANDARD.encode(Vec::from_iter(beyond)),
            steps,
            rows: pick(&study.rows(&heatmap.sample_tree.names), &samples),
            genes: pick(&heatmap.gene_tree.names, &genes.leaves),
            labels: pick(&heatmap.gene_labels, &genes.leaves),
            modules: figures::modules(heatmap, &genes.leaves),
            gene_tree: PackedBranches::of(genes),
            sample_tree: heatmap
                .sample_order
                .is_none()
                .then(|| PackedBranches::of(TreeLayout::new(&heatmap.sample_tree))),
        }
    }
}
