//! The figures, one file a subject.

mod branches;
mod clusters;
mod components;
mod filters;
mod grid;
mod heatmap;
mod scatter;
mod training;
mod tree;

use std::collections::HashSet;

use super::{Study, draw::Canvas, layout::cloud::Cloud};
use crate::data::{Cells, Leaves, Table};

/// A finished figure.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Figure {
    /// Its file's name less the extension, such as `pca.scree`.
    pub name: String,
    /// What it shows, in a few words.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// The drawing.
    pub svg: String,
}

impl Figure {
    fn new(name: String, title: &str, caption: &str, canvas: Canvas) -> Self {
        Self { name, title: title.into(), caption: caption.into(), svg: canvas.into_svg(title) }
    }
}

/// Every figure that the results allow.
pub fn figures(study: &Study) -> Vec<Figure> {
    let (mut figures, charts) = rayon::join(|| views(study), || charts(study));
    figures.extend(charts);
    // A stage can be given a name, such as `scree`, that leads to another figure's.
    let mut names = HashSet::new();
    figures.retain(|figure| names.insert(figure.name.clone()));
    figures
}

/// The figures that the page draws for itself, linked by sample.
fn views(study: &Study) -> Vec<Figure> {
    let results = &study.results;
    let trees = results.trees.iter().filter(|(_, tree)| tree.leaves == Leaves::Samples);
    (Cloud::all(study).flat_map(|cloud| scatter::figures(study, &cloud)))
        .chain(scatter::maps(study))
        .chain(trees.flat_map(|&(stage, tree)| tree::figures(study, stage, tree)))
        .chain(results.heatmaps.iter().map(|&(stage, heatmap)| heatmap::figure(study, stage, heatmap)))
        .collect()
}

/// The figures that the page shows as they are.
pub(super) fn charts(study: &Study) -> Vec<Figure> {
    let results = &study.results;
    let mut charts = Vec::new();
    let trees = results.trees.iter().filter(|(_, tree)| tree.leaves != Leaves::Samples);
    charts.extend(trees.flat_map(|&(stage, tree)| tree::figures(study, stage, tree)));
    for record in &results.records {
        let (stage, table) =
            (record.stage.as_str(), |name| record.table(name).filter(|table| table.rows() > 0));
        charts.extend(table("variance").and_then(|table| components::scree(study, stage, table)));
        charts.extend(table("").and_then(|table| components::association(stage, table)));
        charts.extend(
            table("genome").and_then(|loadings| components::genome(stage, loadings, table("variance"))),
        );
        charts.extend(table("history").and_then(|table| training::curves(stage, table)));
        charts.extend(table("selection").and_then(|table| clusters::selection(stage, table)));
        if let Some(index) = results.clusterings.iter().position(|&(name, _)| name == stage) {
            charts.extend(clusters::against_groups(study, index));
            charts.extend(clusters::membership(study, index));
        }
        if let Some((_, heatmap)) = results.heatmaps.iter().find(|&&(name, _)| name == stage) {
            charts.extend(table("modules").and_then(|table| heatmap::profiles(stage, table, heatmap)));
        }
    }
    charts.extend(filters::figure(study));
    charts
}

fn numbers<'a>(table: &'a Table, column: &str) -> Option<&'a [f64]> {
    table.column(column)?.as_numbers()
}

/// A column as text, whatever it holds.
fn texts(table: &Table, column: &str) -> Option<Vec<String>> {
    Some(match table.column(column)? {
        Cells::Text(cells) => cells.iter().map(|cell| cell.clone().unwrap_or_default()).collect(),
        Cells::Numbers(cells) => cells.iter().map(f64::to_string).collect(),
    })
}

/// The distinct `cells` in the order that they first come, and each cell's place among them.
fn distinct(cells: &[String]) -> (Vec<&str>, Vec<usize>) {
    let mut names = Vec::new();
    let mut places = std::collections::HashMap::new();
    let codes = cells.iter().map(|cell| {
        *places.entry(cell).or_insert_with(|| {
            names.push(cell.as_str());
            names.len() - 1
        })
    });
    let codes = codes.collect();
    (names, codes)
}
