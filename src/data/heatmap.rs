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
    /// The order that the samples are shown in, if it is not their tree's.
    pub sample_order: Option<SampleOrder>,
    /// The name to show for each gene.
    pub gene_labels: Vec<String>,
    /// Each gene's module, from 1; `None` for a gene in no module.
    pub modules: Vec<Option<usize>>,
    /// What is known of each module.
    pub module_summaries: Vec<ModuleSummary>,
}

/// Samples sorted by columns of their sheet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleOrder {
    /// The columns, the one that changes most slowly first.
    pub columns: Vec<String>,
    /// The samples' indexes, in that order.
    pub samples: Vec<usize>,
}

/// One module of genes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleSummary {
    /// The number of its genes.
    pub genes: usize,
    /// Their mean z-score in each sample.
    pub profile: Vec<f64>,
    /// The symbols of the genes that fit that profile best.
    pub leading_genes: Vec<String>,
    /// The gene set in which it is most enriched, and that test's false discovery rate.
    pub gene_set: Option<(String, f64)>,
    /// The column of the sheet that its profile follows most, and the share of variance that this explains.
    pub follows: Option<(String, f64)>,
    /// The value of that column whose samples have the highest mean, if it gives groups.
    pub highest_in: Option<String>,
}

impl Heatmap {
    /// The samples' indexes in the order of display.
    pub fn shown_samples(&self) -> Vec<usize> {
        self.sample_order
            .as_ref()
            .map_or_else(|| self.sample_tree.leaf_order(), |order| order.samples.clone())
    }
}
