use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Archive, Table, pick};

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
    /// Whether the values are known to be read counts, or to be made from them.
    pub counted: bool,
    /// How deeply each sample was measured, once that is known: its size factor, or its number of values.
    pub depths: Option<Vec<f64>>,
    /// The degrees of freedom that each gene lost when batches were removed. Its noise has so many fewer dimensions.
    pub removed_freedom: usize,
    /// Whether the columns are coordinates, such as PCs or a few traits, which need no normalisation.
    pub coordinates: bool,
    /// What the values are, once that is known: `log2 counts per million`.
    pub unit: Option<String>,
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

    /// The annotation that names the genes: their symbols, or else their names or descriptions.
    pub fn label_column(&self) -> Option<&[Option<String>]> {
        let rank = |name: &str| {
            let name = name.to_lowercase();
            let name = name.trim_end_matches('s');
            let is_name = name.ends_with("name");
            let is_gene_name = name.rsplit('.').next() == Some("gene") || (is_name && name.contains("gene"));
            [name.ends_with("symbol"), is_gene_name, is_name, name.ends_with("description")]
                .iter()
                .position(|&is| is)
        };
        let ranked =
            self.gene_annotations.columns.iter().filter_map(|(name, cells)| Some((rank(name)?, cells)));
        ranked.min_by_key(|&(rank, _)| rank)?.1.as_text()
    }

    /// The name to show for each gene: its symbol or description if it has one, else its id.
    pub fn gene_labels(&self) -> Vec<String> {
        let names = self.label_column();
        let label = |(gene, id): (usize, &String)| {
            names.and_then(|names| names[gene].clone()).unwrap_or_else(|| id.clone())
        };
        self.genes.iter().enumerate().map(label).collect()
    }

    /// What a sentence calls each gene: its symbol if it has one, else its id.
    pub fn gene_symbols(&self) -> Vec<&str> {
        const MAX_LENGTH: usize = 24;
        let names = self.label_column();
        let symbol = |gene: usize| {
            let label = names?[gene].as_deref()?;
            // Cluster 3.0's files pad a symbol and a description into one cell.
            let label = if label.contains("  ") { label.split(' ').next()? } else { label };
            let is_short = label.len() <= MAX_LENGTH || label.contains([';', '/']);
            (is_short && !label.eq_ignore_ascii_case("none")).then_some(label)
        };
        self.genes.iter().enumerate().map(|(gene, id)| symbol(gene).unwrap_or(id)).collect()
    }

    /// A table with a row for each of `genes`: the columns `before`, `gene`, its annotations and the
    /// columns `after`. An annotation that is named like one of those gets `_input` behind it.
    pub fn gene_table(&self, before: Table, genes: &[usize], after: Table) -> Table {
        let mut table = before.text("gene", genes.iter().map(|&gene| &self.genes[gene]));
        for (name, cells) in self.gene_annotations.select_rows(genes).columns {
            let is_ours = table.column(&name).or(after.column(&name)).is_some();
            let name = table.unused_name(&if is_ours { format!("{name}_input") } else { name });
            table = table.with(name, cells);
        }
        table.columns.extend(after.columns);
        table
    }

    /// The given genes, in the given order.
    pub fn select_genes(&self, genes: &[usize]) -> Self {
        self.select(&Vec::from_iter(0..self.samples.len()), genes)
    }

    /// The given samples and genes, in the given order.
    pub fn select(&self, samples: &[usize], genes: &[usize]) -> Self {
        Self {
            samples: pick(&self.samples, samples),
            genes: pick(&self.genes, genes),
            values: gather(self.values.view(), samples, genes),
            gene_annotations: self.gene_annotations.select_rows(genes),
            sample_annotations: self.sample_annotations.select_rows(samples),
            gene_weights: self.gene_weights.as_ref().map(|weights| pick(weights, genes)),
            sample_weights: self.sample_weights.as_ref().map(|weights| pick(weights, samples)),
            counts: self.counts.as_ref().map(|counts| Counts {
                values: gather(counts.values.view(), samples, genes),
                size_factors: pick(&counts.size_factors, samples),
            }),
            counted: self.counted,
            depths: self.depths.as_ref().map(|depths| pick(depths, samples)),
            removed_freedom: self.removed_freedom,
            coordinates: self.coordinates,
            unit: self.unit.clone(),
            model: self.model.clone(),
        }
    }
}

/// The given rows and columns of a matrix, in standard layout. It goes tile by tile, so that a
/// transposed view is as quick as any.
pub fn gather<T: Copy + Default + Send + Sync>(
    matrix: ArrayView2<T>,
    rows: &[usize],
    columns: &[usize],
) -> Array2<T> {
    const TILE: usize = 32;
    let mut out = Array2::from_elem((rows.len(), columns.len()), T::default());
    out.axis_chunks_iter_mut(Axis(0), TILE).into_par_iter().zip(rows.par_chunks(TILE)).for_each(
        |(mut band, rows)| {
            for (mut tile, columns) in
                band.axis_chunks_iter_mut(Axis(1), 8 * TILE).zip(columns.chunks(8 * TILE))
            {
                for (mut to, &row) in tile.rows_mut().into_iter().zip(rows) {
                    let from = matrix.row(row);
                    to.iter_mut().zip(columns).for_each(|(to, &column)| *to = from[column]);
                }
            }
        },
    );
    out
}
