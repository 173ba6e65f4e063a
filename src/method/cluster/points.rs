use std::collections::HashSet;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};

use crate::{
    Error, Memory, Result,
    data::{Embedding, Features, Genotypes, Space, pick, stats::mean, wording::count},
};

/// Samples on the axes that are clustered or mapped: complete, and none constant.
#[derive(Clone, Debug)]
pub struct Points {
    /// The samples.
    pub samples: Vec<String>,
    /// Samples × axes.
    pub values: Array2<f64>,
    /// The samples to fit on, in order.
    pub fitted: Vec<usize>,
    /// The embedding that they come from; `None` for a table.
    pub space: Option<Space>,
    /// The column of the embedding or table that each axis is.
    pub columns: Vec<usize>,
    /// How many of the axes hold structure, where they were chosen by a test for it.
    pub informative: Option<usize>,
    /// How many missing cells were given their column's mean.
    pub filled: usize,
}

impl Points {
    /// The leading `axes` of an embedding. By default, the axes that hold structure, less any that
    /// reflects one region of the genome; the axes shown, if there are none or there was no test.
    pub fn of_embedding(embedding: &Embedding, axes: Option<usize>) -> Result<Self> {
        let available = embedding.coordinates.ncols();
        let regional = &embedding.regional;
        let genome_wide = |end: usize| (0..end).filter(|axis| !regional.contains(axis));
        let columns = match (axes, embedding.informative) {
            (Some(axes), _) if axes > available => {
                let raise = embedding
                    .space
                    .flag
                    .as_ref()
                    .map(|flag| format!(", or raise {flag}"))
                    .unwrap_or_default();
                return Err(Error::Usage(format!(
                    "{axes} axes were asked for and there are {available}; ask for fewer{raise}"
                )));
            }
            (Some(axes), _) => (0..axes).collect(),
            (None, Some(end)) if genome_wide(end).next().is_some() => genome_wide(end).collect(),
            (None, _) => (0..embedding.shown).collect(),
        };
        Ok(Self {
            fitted: embedding.fitted.clone(),
            space: Some(embedding.space.clone()),
            informative: embedding.informative.filter(|_| axes.is_none()).map(|end| genome_wide(end).count()),
            ..Self::of_columns(embedding.samples.clone(), embedding.coordinates.view(), columns)?
        })
    }

    /// Every column of a table.
    pub fn of_table(table: &Features) -> Result<Self> {
        Self::of_columns(table.samples.clone(), table.values.view(), (0..table.genes.len()).collect())
    }

    /// The dosage at every variant.
    pub fn of_genotypes(genotypes: &Genotypes, memory: Memory) -> Result<Self> {
        let (samples, variants) = (genotypes.samples(), genotypes.variants().len());
        let bytes = 24 * (samples.len() * variants) as u64;
        memory.require(bytes, "a table of all dosages (the PCs need far less)")?;
        let dosage = |(sample, variant)| f64::from(genotypes.coding().dosage(genotypes.row(variant), sample));
        let dosages = Array2::from_shape_fn((samples.len(), variants), dosage);
        Self::of_columns(samples.to_vec(), dosages.view(), (0..variants).collect())
    }

    /// The rows of a matrix, named by number. NaN is a missing cell.
    pub fn of_matrix(values: ArrayView2<f64>) -> Result<Self> {
        let samples = (1..=values.nrows()).map(|number| number.to_string()).collect();
        Self::of_columns(samples, values, (0..values.ncols()).collect())
    }

    fn of_columns(samples: Vec<String>, all: ArrayView2<f64>, mut columns: Vec<usize>) -> Result<Self> {
        columns.retain(|&column| varies(all.column(column)));
        if columns.is_empty() {
            let all = count(samples.len(), "sample");
            return Err(Error::Unsuitable(format!(
                "no two samples differ ({all} in all), so none can be told apart"
            )));
        }
        let mut values =
            Array2::from_shape_fn((all.nrows(), columns.len()), |(row, axis)| all[[row, columns[axis]]]);
        if values.iter().any(|x| x.abs() > 1e100) {
            return Err(Error::Data("some values exceed 1e100, too large to square; rescale them".into()));
        }
        let filled = values.iter().filter(|x| x.is_nan()).count();
        if filled > 0 {
            for mut column in values.columns_mut() {
                let mean = mean(column.iter().copied());
                column.mapv_inplace(|x| if x.is_nan() { mean } else { x });
            }
        }
        Ok(Self {
            fitted: (0..samples.len()).collect(),
            samples,
            values,
            space: None,
            columns,
            informative: None,
            filled,
        })
    }

    /// The samples to fit on, alone.
    pub fn fitted_only(&self) -> Self {
        let (samples, values) =
            (pick(&self.samples, &self.fitted), self.values.select(Axis(0), &self.fitted));
        Self { fitted: (0..samples.len()).collect(), samples, values, ..self.clone() }
    }

    /// The first `axes` axes alone.
    pub fn leading(&self, axes: usize) -> Self {
        let values = self.values.slice(s![.., ..axes]).to_owned();
        Self { values, columns: self.columns[..axes].to_vec(), ..self.clone() }
    }
}

/// Some axes, as a message gives them: `12 PCs`.
pub fn describe_axes(space: Option<&Space>, axes: usize) -> String {
    space.map_or_else(|| count(axes, "measurement"), |space| space.describe(axes))
}

fn varies(column: ArrayView1<f64>) -> bool {
    let mut present = column.iter().filter(|x| !x.is_nan());
    present.next().is_some_and(|first| present.any(|x| (x - first).abs() > 1e-100))
}

/// The number of different rows, counted no further than `enough`.
pub(super) fn distinct(points: ArrayView2<f64>, enough: usize) -> usize {
    let mut seen = HashSet::new();
    for row in points.axis_iter(Axis(0)) {
        seen.insert(row.iter().map(|x| (x + 0.0).to_bits()).collect::<Vec<_>>());
        if seen.len() == enough {
            break;
        }
    }
    seen.len()
}
