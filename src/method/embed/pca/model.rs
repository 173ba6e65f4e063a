//! What places new samples on fitted axes, and its form in an [`Archive`].

use linfa::{
    DatasetBase,
    traits::{Fit, Transformer},
};
use ndarray::{Array1, Array2, ArrayBase, ArrayView2, ArrayViewMut1, Axis, Data, Ix2, Zip};

use super::{Component, PcaParams, cells, matrix::Scaling, privacy};
use crate::{
    Estimator, Result, Runtime,
    data::{Archive, Embedding, Features, Variants},
};

const FITTED_VARIANCES: &str = "pca.fitted_variances";

/// How much of a sample can be in the fit, and how likely that is beforehand: none of it, a quarter
/// or a half through relatives, or all of it.
const SHARES_IN_FIT: [(f64, f64); 4] = [(0.0, 0.8), (0.25, 0.01), (0.5, 0.03), (1.0, 0.16)];
/// The degrees of freedom of scores on axes of noise. Some such axes hold a little structure.
const TAILS: f64 = 4.0;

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
    /// For each axis, the variance that noise gives the corrected score of a complete new sample.
    pub noise: Array1<f64>,
    /// For each axis, the mean square of the fitted samples' scores; not in models of 0.1.0.
    fitted_variances: Option<Array1<f64>>,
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
            noise: components.iter().map(|component| component.noise * unit * unit).collect(),
            fitted_variances: embedding
                .coordinates
                .select(Axis(0), &embedding.fitted)
                .pow2()
                .mean_axis(Axis(0)),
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

    /// Which axes a saved model has loadings for.
    pub fn saved_axes(archive: &Archive) -> Result<Vec<bool>> {
        let sizes = if Self::is_of_genotypes(archive)? { "pca.steps" } else { "pca.shrinkage" };
        Ok(archive.list::<f64>(sizes)?.iter().map(|&size| size > 0.0).collect())
    }

    /// Undoes the pull toward the origin of a sample that has the share `covered` of the features, and
    /// gives the share of it that was in the fit.
    ///
    /// An axis leans toward the noise of the samples that it was fitted on, so only other samples are
    /// pulled in. An axis of noise is nothing but that lean: there a fitted sample lies far out, its
    /// relative part of the way, and a stranger near 0.
    pub(crate) fn correct_shrinkage(&self, mut scores: ArrayViewMut1<f64>, covered: f64) -> f64 {
        let log_likelihood = |&(share, prior): &(f64, f64)| {
            let of_noise = self.fitted_variances.iter().flatten().enumerate();
            // An axis that was not saved gives every sample 0.
            let terms = of_noise.filter(|&(axis, _)| self.shrinkage[axis] == 1.0 && scores[axis] != 0.0).map(
                |(axis, fitted)| {
                    let variance =
                        self.noise[axis] / covered + share * share * (fitted - self.noise[axis]).max(0.0);
                    -0.5 * variance.ln()
                        - (TAILS + 1.0) / 2.0 * (scores[axis].powi(2) / variance / TAILS).ln_1p()
                },
            );
            prior.ln() + terms.filter(|term| term.is_finite()).sum::<f64>()
        };
        let likeliest = SHARES_IN_FIT.iter().max_by(|a, b| log_likelihood(a).total_cmp(&log_likelihood(b)));
        let share = likeliest.map_or(0.0, |&(share, _)| share);
        scores /= &self.shrinkage.mapv(|shrinkage| shrinkage + share * (1.0 - shrinkage));
        share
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
        archive.put("pca.noise", self.noise.clone());
        if let Some(variances) = &self.fitted_variances {
            archive.put(FITTED_VARIANCES, variances.clone());
        }
        archive.put("pca.variance_fractions", Array1::from(self.variance_fractions.clone()));
        archive
    }

    pub(super) fn archive_of_table(&self, genes: &[String]) -> Archive {
        let mut archive = self.archive("table");
        archive.put_names("pca.genes", genes);
        archive.put("pca.loadings", self.loadings.clone());
        archive
    }

    /// `scores` are those of the fitted samples, which the loadings must not give away.
    pub(super) fn archive_of_genotypes(&self, variants: &Variants, scores: ArrayView2<f64>) -> Archive {
        let mut archive = self.archive("genotypes");
        let (levels, steps) = privacy::blur(self.loadings.view(), scores);
        archive.put_variants("pca.variants", variants);
        archive.put("pca.loadings", levels);
        archive.put("pca.steps", steps);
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
            let loadings = privacy::restore(&archive.get("pca.loadings")?, &archive.get("pca.steps")?);
            (
                loadings.ok_or_else(|| Archive::damaged("pca.steps"))?,
                (scaling.varying() as f64).sqrt().recip(),
            )
        } else {
            (archive.get("pca.loadings")?, 1.0)
        };
        let model = Self {
            scaling,
            loadings,
            shrinkage: archive.get("pca.shrinkage")?,
            noise: archive.get("pca.noise")?,
            fitted_variances: archive
                .has(FITTED_VARIANCES)
                .then(|| archive.get(FITTED_VARIANCES))
                .transpose()?,
            unit,
            shown: archive.setting("pca.shown")?,
            variance_fractions: archive.list("pca.variance_fractions")?,
        };
        model.is_sound().then_some(model).ok_or_else(|| Archive::damaged("pca"))
    }

    /// Whether a saved model has PCs.
    pub fn is_in(archive: &Archive) -> bool {
        archive.has("pca.input")
    }

    /// The variants that a saved model of genotypes reads, which must be `count`.
    pub fn variants(archive: &Archive, count: usize) -> Result<Variants> {
        Some(archive.variants("pca.variants")?)
            .filter(|all| all.len() == count)
            .ok_or_else(|| Archive::damaged("pca.variants"))
    }

    /// The genes that a saved model of a table reads, which must be `count`.
    pub fn genes(archive: &Archive, count: usize) -> Result<Vec<String>> {
        Some(archive.names("pca.genes")?)
            .filter(|all| all.len() == count)
            .ok_or_else(|| Archive::damaged("pca.genes"))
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
            && axes <= features
            && self.loadings.iter().all(|loading| loading.abs() < 10.0)
            && [self.shrinkage.len(), self.noise.len(), self.variance_fractions.len()] == [axes; 3]
            && self.shrinkage.iter().all(|factor| (1e-3..=1.0).contains(factor))
            && self.fitted_variances.as_ref().is_none_or(|variances| variances.len() == axes)
            && (1..=axes).contains(&self.shown)
    }
}

/// With the default [`Runtime`].
impl<D: Data<Elem = f64>, T> Fit<ArrayBase<D, Ix2>, T, linfa::Error> for PcaParams {
    type Object = PcaModel;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> linfa::error::Result<PcaModel> {
        Runtime::default().estimator(self).fit(dataset)
    }
}

impl<D: Data<Elem = f64>, T> Fit<ArrayBase<D, Ix2>, T, linfa::Error> for Estimator<'_, PcaParams> {
    type Object = PcaModel;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> linfa::error::Result<PcaModel> {
        let values = dataset.records.to_owned();
        let numbered = |count: usize| (1..=count).map(|number| number.to_string()).collect();
        let table = Features::new(numbered(values.nrows()), numbered(values.ncols()), values);
        let Runtime { seed, memory, progress } = self.runtime;
        let pca = self.params.fit_table(&table, seed, memory, progress);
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
