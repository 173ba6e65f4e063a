use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Tree;

/// A table clustered both ways, ready to draw. The trees' leaf orders are the order of display.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heatmap {
    /// Genes × samples, as clustered; NaN where missing. Row `i` is leaf `i` of `gene_tree`, and
    /// column `j` leaf `j` of `sample_tree`.
    pub values: Array2<f32>,
    /// What the values are, for the colour bar.
    pub unit: String,
    /// The genes' tree, whose leaves are named by gene id.
    pub gene_tree: Tree,
    /// The samples' tree.
    pub sample_tree: Tree,
    /// The name to show for each gene.
    pub gene_labels: Vec<String>,
    /// Each gene's module, from 1; `None` for a gene in no module.
    pub modules: Vec<Option<usize>>,
}
