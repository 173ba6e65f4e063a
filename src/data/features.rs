use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{Archive, Table};

/// A dense table of measurements, such as gene expression.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Features {
    /// The samples, one a row of `values`.
    pub samples: Vec<String>,
    /// The genes or other features, one a column of `values`. No name repeats.
    pub genes: Vec<String>,
    /// Samples × genes; NaN where missing.
    pub values: Array2<f64>,
    /// Text about the genes, one row each.
    pub gene_annotations: Table,
    /// Text about the samples, one row each.
    pub sample_annotations: Table,
    /// Each gene's weight in distances between samples (`GWEIGHT`), if the table gave any.
    pub gene_weights: Option<Vec<f64>>,
    /// Each sample's weight in distances between genes (`EWEIGHT`), if the table gave any.
    pub sample_weights: Option<Vec<f64>>,
    /// The counts behind `values`, where those are normalised counts.
    pub counts: Option<Counts>,
    /// What normalises new samples in the same way.
    pub model: Archive,
}

/// Read counts before normalisation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// Samples × genes.
    pub values: Array2<f32>,
    /// Each sample's relative depth.
    pub size_factors: Vec<f64>,
}

impl Features {
    /// A table of samples × genes with no annotations.
    pub fn new(samples: Vec<String>, genes: Vec<String>, values: Array2<f64>) -> Self {
        assert_eq!(values.dim(), (samples.len(), genes.len()));
        Self { samples, genes, values, ..Self::default() }
    }

    /// The given genes, in the given order.
    pub fn select_genes(&self, genes: &[usize]) -> Self {
        Self {
            samples: self.samples.clone(),
            genes: super::pick(&self.genes, genes),
            values: self.values.select(Axis(1), genes),
            gene_annotations: self.gene_annotations.select_rows(genes),
            sample_annotations: self.sample_annotations.clone(),
            gene_weights: self.gene_weights.as_ref().map(|weights| super::pick(weights, genes)),
            sample_weights: self.sample_weights.clone(),
            counts: self.counts.as_ref().map(|counts| Counts {
                values: counts.values.select(Axis(1), genes),
                size_factors: counts.size_factors.clone(),
            }),
            model: self.model.clone(),
        }
    }
}
