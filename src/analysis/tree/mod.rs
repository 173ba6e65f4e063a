//! Distances and trees.

mod build;
mod colours;
mod distance;
mod figures;
mod inputs;
mod notes;
mod recipe;

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{
    build::BuildTree,
    inputs::{Measured, groups, skip_if_too_large},
    notes::BHATIA,
};
use self::{
    colours::ColourTrees,
    distance::MeasureDistances,
    recipe::{DistanceCommand, TreeCommand, TreeOptions},
};
use super::recipe::{Analysis, Command, RunPart};
use crate::{
    data::{Figure, Leaves, Tree, pick},
    pipeline::{Output, StageKind, Taken, View},
    report::{Drawn, Panel, Study, layout::tree::TreeLayout, page::PackedBranches},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[
        StageKind::of::<MeasureDistances>(),
        StageKind::of::<BuildTree>(),
        StageKind::of::<ColourTrees>(),
    ],
    commands: &[Command::of::<DistanceCommand>(), Command::of::<TreeCommand>()],
    in_run: RunPart::of::<TreeOptions>(),
    columns: &[
        (
            "tree-colors",
            &["nj_cluster", "upgma_cluster", "wpgma_cluster", "single_cluster", "complete_cluster"],
        ),
        ("tree-colors", &["centroid_cluster", "median_cluster", "ward_cluster", "diana_cluster"]),
    ],
    ..Analysis::NONE
};

/// A tree, and each leaf's cluster if the tree was cut.
#[derive(Serialize, Deserialize)]
pub struct BuiltTree {
    pub tree: Tree,
    pub cut: Option<Vec<usize>>,
}

impl Taken for BuiltTree {
    const NOUN: &str = "a tree";
}

impl Output for BuiltTree {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl BuiltTree {
    /// The tree, if its leaves are samples. Only such a tree is linked to the other plots.
    fn of_samples(&self) -> Option<&Tree> {
        (self.tree.leaves == Leaves::Samples).then_some(&self.tree)
    }
}

impl Drawn for BuiltTree {
    fn samples(&self) -> &[String] {
        self.of_samples().map_or(&[], |tree| &tree.names)
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        let figures = self.of_samples().is_none().then(|| figures::figures(study, stage, &self.tree));
        figures.into_iter().flatten().map(|figure| Figure { leads: true, ..figure }).collect()
    }

    fn panel(&self, stage: &str, study: &Study) -> Option<Panel> {
        let tree = self.of_samples()?;
        let layout = TreeLayout::new(tree);
        let rows = pick(&study.rows(&tree.names), &layout.leaves);
        let branches = PackedBranches::of(layout);
        let data = json!({ "stage": stage, "rooted": tree.rooted, "rows": rows, "branches": branches });
        Some(Panel { name: "tree", script: include_str!("panel.js"), data })
    }

    fn panel_figures(&self, stage: &str, study: &Study) -> Vec<Figure> {
        self.of_samples().map_or(Vec::new(), |tree| figures::figures(study, stage, tree))
    }
}
