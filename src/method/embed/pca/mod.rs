//! Principal components of genotypes or of a table.
//!
//! Both are seen as a matrix that yields standardised blocks (`matrix`, with `calls` and `cells`).
//! `solve` finds its leading eigenvectors, `fit` turns them into scores and loadings, `noise` and
//! `region` say which are real, and `model` is what places new samples.

pub(crate) mod calls;
pub(crate) mod cells;
mod fit;
mod krylov;
pub(crate) mod matrix;
mod model;
mod noise;
mod privacy;
mod region;
mod solve;
#[cfg(test)]
mod tests;
mod weighted;

use std::borrow::Cow::Borrowed;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use self::{calls::CallMatrix, cells::TableMatrix, fit::Fitting, matrix::Standardised, solve::Wanted};
pub use self::{model::PcaModel, region::Region};
use crate::{
    Error, Memory, Progress, Result,
    data::{Archive, Embedding, Features, Genotypes, Kinship, Space, Variants, wording},
    params::{default_from_flags, require},
};

/// Principal components.
pub const SPACE: Space = Space {
    id: Borrowed("Pca"),
    title: Borrowed("Principal components"),
    column: Borrowed("PC"),
    label: Borrowed("PC"),
    axis: Some(Borrowed("PC")),
    flag: Some(Borrowed("--components")),
};

/// How many axes the VAE and the clustering may draw on.
const AXES_FOR_LATER_STAGES: usize = 40;

/// The parameters of a principal component analysis.
///
/// ```
/// use ndarray::array;
/// use popscape::{Memory, Silent, data::Features, method::embed::pca::PcaParams};
///
/// let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
/// let values = array![[0.0, 0.0], [1.0, 1.0], [5.0, 5.0]];
/// let table = Features::new(names(&["a", "b", "c"]), names(&["x", "y"]), values);
/// let pca = PcaParams::default().fit_table(&table, 1, Memory::UNLIMITED, &Silent)?;
/// assert!(pca.components[0].variance_fraction > 0.999);
/// # Ok::<(), popscape::Error>(())
/// ```
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Principal components")]
pub struct PcaParams {
    /// How many PCs to write
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub components: usize,
    /// Scale each gene of a table to unit variance, for columns in different units
    #[arg(long)]
    pub unit_variance: bool,
    /// In a large data set, converge the PCs that are only noise as tightly as the real ones
    #[arg(id = "pca-exact", long = "pca-exact")]
    pub exact: bool,
    /// Also keep up to 40 axes for the VAE and the clustering; the written PCs stay the same
    #[arg(skip)]
    pub spare_axes: bool,
    /// Leave out the tests of which PCs are real
    #[arg(skip)]
    pub untested: bool,
}
default_from_flags!(PcaParams);

/// One principal component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Component {
    /// Of genotypes, the eigenvalue of the relationship matrix; of a table, the scores' variance.
    pub eigenvalue: f64,
    /// Its share of the whole variance.
    pub variance_fraction: f64,
    /// Whether it clears the noise and is spread over the features.
    pub real: bool,
    /// The one genomic region that it rests on, if it does.
    pub region: Option<Region>,
    /// The factor by which a sample that was not fitted lands nearer the origin; 1 on an axis of noise.
    pub shrinkage: f64,
    /// The variance that noise gives such a sample's corrected `z · loadings`.
    noise: f64,
}

/// A finished analysis.
#[derive(Clone, Debug)]
pub struct Pca {
    /// The scores, with the saved model.
    pub embedding: Embedding,
    /// One for each axis of the embedding.
    pub components: Vec<Component>,
    /// The loadings, and all else that places new samples.
    pub model: PcaModel,
    /// How many samples the axes were fitted on.
    pub fitted: usize,
    /// The share of the varying features that each sample has.
    pub call_rates: Array1<f64>,
}

impl Pca {
    /// The components that are written.
    pub fn shown(&self) -> &[Component] {
        &self.components[..self.embedding.shown]
    }

    /// The shown axes that follow the samples' call rates, each with its squared correlation.
    pub fn axes_that_track_missingness(&self) -> Vec<(usize, f64)> {
        let centred = |x: ArrayView1<f64>| &x - x.mean().unwrap_or_default();
        let rates = centred(self.call_rates.view());
        // Call rates within a percent or so of each other cannot bend an axis.
        if rates.std(0.0) < 0.01 {
            return Vec::new();
        }
        let r2 = |axis| {
            let scores = centred(self.embedding.coordinates.column(axis));
            (axis, scores.dot(&rates).powi(2) / (scores.dot(&scores) * rates.dot(&rates)))
        };
        // The second bound is t > 4, so that few samples raise no false alarm.
        let least = f64::max(0.3, 16.0 / (rates.len() as f64 + 14.0));
        (0..self.embedding.shown).map(r2).filter(|&(_, r2)| r2 > least).collect()
    }
}

impl PcaParams {
    /// Checks the parameters' ranges.
    pub fn check(&self) -> Result<()> {
        require(self.components >= 1, "--components", "at least 1")
    }

    /// PCA of genotypes, fitted on the unrelated samples if `kinship` names them.
    pub fn fit_genotypes(
        &self,
        genotypes: &Genotypes,
        kinship: Option<&Kinship>,
        seed: u64,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Pca> {
        let (samples, variants) = (genotypes.samples(), genotypes.variants());
        if kinship.is_some_and(|kinship| kinship.samples != samples) {
            return Err(Error::Usage("the PCA's kinship and genotypes are of different samples".into()));
        }
        let fitted: Vec<usize> =
            (0..samples.len()).filter(|&sample| kinship.is_none_or(|k| k.unrelated[sample])).collect();
        let wanted = self.wanted(fitted.len(), variants.len(), privacy::most_saved_axes(fitted.len()))?;
        let resident = if genotypes.is_mapped() { 0 } else { genotypes.bytes() };
        memory.require(resident + wanted.working_bytes(samples.len(), variants.len()), "the PCA")?;
        let input =
            Subjects { samples, fitted: &fitted, kinship, variants: Some(variants), removed_freedom: 0 };
        let mut pca = self.analyse(&CallMatrix::new(genotypes, &fitted), &input, wanted, seed, progress)?;
        let scores = pca.embedding.coordinates.select(Axis(0), &fitted);
        let is_regional = |&axis: &usize| !self.untested && pca.components[axis].region.is_some();
        pca.embedding.regional = (0..pca.components.len()).filter(is_regional).collect();
        let scattered = pca
            .embedding
            .regional
            .iter()
            .filter(|&&axis| matches!(pca.components[axis].region, Some(Region::Scattered(_))));
        pca.embedding.regional_features =
            scattered.flat_map(|&axis| region::leading(pca.model.loadings.column(axis))).collect();
        pca.embedding.model = pca.model.archive_of_genotypes(variants, scores.view());
        Ok(pca)
    }

    /// PCA of a table, which may have missing cells.
    pub fn fit_table(
        &self,
        table: &Features,
        seed: u64,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Pca> {
        let (samples, genes) = table.values.dim();
        let wanted = self.wanted(samples, genes, samples)?;
        memory.require(16 * table.values.len() as u64 + wanted.working_bytes(samples, genes), "the PCA")?;
        let fitted: Vec<usize> = (0..samples).collect();
        let input = Subjects {
            samples: &table.samples,
            fitted: &fitted,
            kinship: None,
            variants: None,
            removed_freedom: table.removed_freedom,
        };
        let matrix = TableMatrix::new(table.values.view(), self.unit_variance);
        let mut pca = self.analyse(&matrix, &input, wanted, seed, progress)?;
        pca.embedding.model = pca.model.archive_of_table(&table.genes);
        pca.embedding.model.merge(&table.model);
        Ok(pca)
    }

    fn wanted(&self, samples: usize, features: usize, most_spare: usize) -> Result<Wanted> {
        self.check()?;
        if samples < 2 {
            let samples = wording::count(samples, "sample");
            return Err(Error::Unsuitable(format!("PCA needs at least 2 samples, and has {samples}")));
        }
        let most = features.min(samples - 1);
        let shown = self.components.min(most);
        let spare = if self.spare_axes { AXES_FOR_LATER_STAGES.min(most_spare).min(most) } else { 0 };
        Ok(Wanted { shown, all: shown.max(spare), exact: self.exact })
    }

    fn analyse<M: Standardised>(
        &self,
        matrix: &M,
        input: &Subjects,
        wanted: Wanted,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Pca> {
        let totals = matrix.sample_totals();
        input.check(matrix, &totals)?;
        let &Subjects { fitted, kinship, variants, removed_freedom, .. } = input;
        let mut fit = Fitting {
            matrix,
            totals: &totals,
            fitted,
            kinship,
            genome: variants.map(region::Genome::of),
            removed_freedom,
        }
        .run(wanted, seed, progress)?;
        // Genotypes are scaled as the relationship matrix Z'Z / M is, and a table as R's prcomp does.
        let varying = matrix.scaling().varying();
        let (unit, divisor) = match variants {
            Some(_) => ((varying as f64).sqrt().recip(), varying),
            None => (1.0, fitted.len() - 1),
        };
        fit.components.iter_mut().for_each(|component| component.eigenvalue /= divisor as f64);
        let last_real = fit.components.iter().rposition(|component| component.real);
        let tested = !self.untested && varying >= fit::PARTS;
        let coordinates: Array2<f64> = fit.scores * unit;
        let embedding = Embedding {
            space: SPACE,
            samples: input.samples.to_vec(),
            coordinates,
            shown: fit.shown,
            informative: tested.then(|| last_real.map_or(0, |axis| axis + 1)),
            fitted: fitted.to_vec(),
            regional: Vec::new(),
            regional_features: Vec::new(),
            variance_fractions: fit.components.iter().map(|component| component.variance_fraction).collect(),
            model: Archive::default(),
        };
        let model = PcaModel::new(matrix.scaling().clone(), fit.loadings, &fit.components, unit, &embedding);
        Ok(Pca {
            embedding,
            components: fit.components,
            model,
            fitted: fitted.len(),
            call_rates: totals.call_rates,
        })
    }
}

/// What is known of the matrix's samples and features.
struct Subjects<'a> {
    samples: &'a [String],
    fitted: &'a [usize],
    kinship: Option<&'a Kinship>,
    variants: Option<&'a Variants>,
    removed_freedom: usize,
}

impl Subjects<'_> {
    fn check(&self, matrix: &impl Standardised, totals: &matrix::SampleTotals) -> Result<()> {
        let noun = if self.variants.is_some() { "variant" } else { "gene" };
        let squares: f64 = self.fitted.iter().map(|&sample| totals.squares[sample]).sum();
        if matrix.scaling().varying() == 0 || squares == 0.0 {
            return Err(Error::Unsuitable(format!(
                "no {noun} differs between the samples, so there are no PCs"
            )));
        }
        if !squares.is_finite() {
            return Err(Error::Data("the table has values too large to square; rescale it".into()));
        }
        let empty = self.samples.iter().zip(&totals.call_rates).filter(|&(_, &rate)| rate == 0.0);
        match wording::some_of(empty.map(|(name, _)| name)) {
            names if names.is_empty() => Ok(()),
            names => Err(Error::Data(format!(
                "PCA cannot place a sample that has no value at any {noun} that varies; leave out {names}"
            ))),
        }
    }
}
