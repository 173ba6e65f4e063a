//! What places new samples on fitted axes, and its form in an [`Archive`].

use linfa::{
    DatasetBase,
    traits::{Fit, Transformer},
};
use ndarray::{Array1, Array2, ArrayBase, ArrayView2, Axis, Data, Ix2, Zip, s};

use super::{Component, PcaParams, cells, matrix::Scaling};
use crate::{
    Memory, Result, Silent,
    data::{Archive, Embedding, Features, Variants},
};

/// The most of one person's genotypes that the saved axes and the frequencies may together explain.
const MOST_LEVERAGE: f64 = 0.75;

/// A model of genotypes keeps at most one axis for every four fitted samples, since all the axes
/// together would hold the genotypes themselves.
pub(super) fn most_saved_axes(fitted: usize) -> usize {
    fitted / 4
}

/// Fitted axes. It is what [`linfa`]'s `Fit` gives for a matrix of samples × features.
///
/// ```
/// use linfa::{DatasetBase, traits::{Fit, Transformer}};
/// use ndarray::array;
/// use popscape::method::embed::pca::PcaParams;
///
/// let points = array![[0.0, 0.0], [3.0, 4.0], [9.0, 12.0]];
/// let model = PcaParams::default().fit(&DatasetBase::from(points.view()))?;
/// assert!((model.transform(&points)[[2, 0]] - 25.0 / 3.0).abs() < 1e-9);
/// # Ok::<(), linfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PcaModel {
    pub(crate) scaling: Scaling,
    /// Features × axes, each axis of unit length; all 0 for an axis that was not saved.
    pub loadings: Array2<f64>,
    /// For each axis, the factor by which new samples land nearer the origin.
    pub shrinkage: Array1<f64>,
    /// What turns `z · loadings` into a score.
    pub(crate) unit: f64,
    /// How many leading axes are written.
    pub shown: usize,
    /// Each axis's share of the whole variance.
    pub variance_fractions: Vec<f64>,
}

impl PcaModel {
    pub(super) fn new(
        scaling: Scaling,
        loadings: Array2<f64>,
        components: &[Component],
        unit: f64,
        embedding: &Embedding,
    ) -> Self {
        Self {
            scaling,
            loadings,
            shrinkage: components.iter().map(|component| component.shrinkage).collect(),
            unit,
            shown: embedding.shown,
            variance_fractions: embedding.variance_fractions.clone(),
        }
    }

    /// Each feature's mean among the fitted samples; of a variant, its mean dosage.
    pub fn centres(&self) -> &Array1<f64> {
        &self.scaling.centres
    }

    /// How many features vary among the fitted samples.
    pub fn varying(&self) -> usize {
        self.scaling.varying()
    }

    /// Which axes have loadings.
    pub fn saved_axes(&self) -> Vec<bool> {
        self.loadings.columns().into_iter().map(|axis| axis.iter().any(|&loading| loading != 0.0)).collect()
    }

    /// The scores of rows of a table, with missing cells allowed for and shrinkage left in.
    pub(crate) fn scores_of_rows(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let axes = self.loadings.t().as_standard_layout().into_owned();
        let mut scores = Array2::zeros((rows.nrows(), axes.nrows()));
        Zip::from(scores.rows_mut()).and(rows.rows()).par_for_each(|mut scores, row| {
            scores.assign(&(cells::scores_of(row, &self.scaling, axes.view()) * self.unit));
        });
        scores
    }

    fn archive(&self, input: &str) -> Archive {
        let mut archive = Archive::default();
        archive.put_setting("pca.input", &input);
        archive.put_setting("pca.shown", &self.shown);
        archive.put("pca.centres", self.scaling.centres.clone());
        archive.put("pca.scales", self.scaling.scales.clone());
        archive.put("pca.call_rates", self.scaling.call_rates.mapv(|rate| rate as f32));
        archive.put("pca.shrinkage", self.shrinkage.clone());
        archive.put("pca.variance_fractions", Array1::from(self.variance_fractions.clone()));
        archive
    }

    pub(super) fn archive_of_table(&self, genes: &[String]) -> Archive {
        let mut archive = self.archive("table");
        archive.put_names("pca.genes", genes);
        archive.put("pca.loadings", self.loadings.clone());
        archive
    }

    /// Loadings are rounded to a byte, and an axis is left out if one sample makes up too much of it.
    pub(super) fn archive_of_genotypes(
        &self,
        variants: &Variants,
        scores: &Array2<f64>,
        fitted: &[usize],
    ) -> Archive {
        let mut archive = self.archive("genotypes");
        archive.put_variants("pca.variants", variants);
        let largest = self.loadings.fold_axis(Axis(0), 0.0, |largest: &f64, x| largest.max(x.abs()));
        let per_step = 127.0 * savable_axes(scores.select(Axis(0), fitted).view()) / largest;
        let round = |loading: &f64, per_step: &f64| (loading * per_step + 128.5) as u8;
        archive.put("pca.loadings", Zip::from(&self.loadings).and_broadcast(&per_step).map_collect(round));
        archive
    }

    /// The axes of a saved model.
    pub fn from_archive(archive: &Archive) -> Result<Self> {
        let scaling = Scaling {
            centres: archive.get("pca.centres")?,
            scales: archive.get("pca.scales")?,
            call_rates: archive.get::<f32, _>("pca.call_rates")?.mapv(f64::from),
        };
        let (loadings, unit) = if Self::is_of_genotypes(archive)? {
            let steps: Array2<f64> =
                archive.get::<u8, _>("pca.loadings")?.mapv(|byte| f64::from(byte) - 128.0);
            let lengths =
                steps.fold_axis(Axis(0), 0.0, |sum, x| sum + x * x).mapv(|sum: f64| sum.sqrt().max(1.0));
            (steps / lengths, (scaling.varying() as f64).sqrt().recip())
        } else {
            (archive.get("pca.loadings")?, 1.0)
        };
        let model = Self {
            scaling,
            loadings,
            shrinkage: archive.get("pca.shrinkage")?,
            unit,
            shown: archive.setting("pca.shown")?,
            variance_fractions: archive.list("pca.variance_fractions")?,
        };
        model.is_sound().then_some(model).ok_or_else(|| Archive::damaged("pca"))
    }

    /// Whether a saved model was fitted on genotypes rather than on a table.
    pub fn is_of_genotypes(archive: &Archive) -> Result<bool> {
        Ok(archive.setting::<String>("pca.input")? == "genotypes")
    }

    fn is_sound(&self) -> bool {
        let Scaling { centres, scales, call_rates } = &self.scaling;
        let (features, axes) = self.loadings.dim();
        [centres, scales, call_rates].iter().all(|x| x.len() == features && x.iter().all(|x| x.is_finite()))
            && self.varying() > 0
            && self.loadings.iter().all(|loading| loading.abs() < 1.001)
            && [self.shrinkage.len(), self.variance_fractions.len()] == [axes; 2]
            && self.shrinkage.iter().all(|factor| (1e-3..=1.0).contains(factor))
            && (1..=axes).contains(&self.shown)
    }
}

/// 1 for each axis that may be saved, 0 for the others. A sample's leverage on some axes is the
/// share of its own departure from the mean that their loadings would give away.
fn savable_axes(scores: ArrayView2<f64>) -> Array1<f64> {
    let mut leverages = Array1::from_elem(scores.nrows(), 1.0 / scores.nrows() as f64);
    let mut savable = Array1::zeros(scores.ncols());
    let most = most_saved_axes(scores.nrows()).min(scores.ncols());
    for (axis, scores) in scores.slice(s![.., ..most]).columns().into_iter().enumerate() {
        let with_axis = &scores * &scores / scores.dot(&scores) + &leverages;
        if with_axis.iter().all(|&leverage| leverage <= MOST_LEVERAGE) {
            (leverages, savable[axis]) = (with_axis, 1.0);
        }
    }
    savable
}

impl<D: Data<Elem = f64>, T> Fit<ArrayBase<D, Ix2>, T, linfa::Error> for PcaParams {
    type Object = PcaModel;

    fn fit(
        &self,
        dataset: &DatasetBase<ArrayBase<D, Ix2>, T>,
    ) -> std::result::Result<PcaModel, linfa::Error> {
        let values = dataset.records.to_owned();
        let numbered = |count: usize| (1..=count).map(|number| number.to_string()).collect();
        let table = Features::new(numbered(values.nrows()), numbered(values.ncols()), values);
        let pca = self.fit_table(&table, 1, Memory::UNLIMITED, &Silent);
        pca.map(|pca| pca.model).map_err(|error| linfa::Error::Parameters(error.to_string()))
    }
}

/// The plain projection, which gives the fitted samples their own scores. Divide it by
/// [`PcaModel::shrinkage`] to compare new samples with them.
impl<D: Data<Elem = f64>> Transformer<&ArrayBase<D, Ix2>, Array2<f64>> for PcaModel {
    fn transform(&self, rows: &ArrayBase<D, Ix2>) -> Array2<f64> {
        self.scores_of_rows(rows.view())
    }
}
