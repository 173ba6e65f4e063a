//! What is taken out of a small cohort's model before it is saved.
//!
//! A full-width layer has more weights for a variant than such a cohort has samples, so it can hold
//! their genotypes. And where few samples are held out, the training samples' allele frequencies,
//! taken from those that the PCA saves, leave the sum of the held-out samples' genotypes. So both are
//! replaced by what follows from the PCA's saved model, which has safeguards of its own.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::{
    network::cells,
    prior::Prior,
    saved::{Decoder, Encoder, InputLayer},
    split::Split,
};
use crate::{
    Result,
    data::Archive,
    kernel::{Width, linalg::product, vae},
    method::embed::pca::PcaModel,
};

/// A full-width layer is saved whole only with so many training samples for each of its units.
const MIN_SAMPLES_A_UNIT: usize = 4;
/// The sum of fewer samples' genotypes says too much about each.
const MIN_HELD_OUT: usize = 32;
/// The variants that share a task.
const BAND: usize = 256;

/// What has been done to a model of genotypes to keep them from being read out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safeguard {
    /// Its allele frequencies are those of all the fitted samples.
    Frequencies,
    /// Its full-width layers also keep only what lies along the saved PCs.
    SavedPcs,
    /// It needed the PCA for either, had none, and is not saved.
    Unsaved,
}

/// Applies the safeguard that the model needs, if any. `pca` is the PCA's saved model.
pub(super) fn guard(
    encoder: &mut Encoder,
    decoder: &mut Decoder,
    prior: &Prior,
    split: &Split,
    pca: Option<&Archive>,
) -> Result<Option<Safeguard>> {
    // The PCA withholds an axis that is one sample's own, and a network would learn that axis too.
    let has_outlier = pca.map(PcaModel::saved_axes).transpose()?.is_some_and(|saved| saved.contains(&false));
    let is_small = split.training.len() < MIN_SAMPLES_A_UNIT * decoder.weights.ncols();
    let can_memorise = encoder.projection().is_some() && (is_small || has_outlier);
    if !can_memorise && split.held_out.len() >= MIN_HELD_OUT {
        return Ok(None);
    }
    let Some(pca) = pca.map(PcaModel::from_archive).transpose()? else { return Ok(Some(Safeguard::Unsaved)) };
    if let InputLayer::Wide { centres, weights, bias } = &mut encoder.entrance {
        if can_memorise {
            *weights = along_pcs(weights.view(), &pca);
            decoder.weights = along_pcs(decoder.weights.view(), &pca);
        }
        let shift = (pca.centres() - &*centres).mapv(|x| x as f32).insert_axis(Axis(0));
        *bias += &product(shift.view(), weights.view());
        centres.assign(pca.centres());
    }
    decoder.bias = bias_for(pca.centres(), decoder, prior);
    Ok(Some(if can_memorise { Safeguard::SavedPcs } else { Safeguard::Frequencies }))
}

/// The part of each column of `weights` that the PCA's loadings span. A weight on a dosage and a
/// change in a logit are both divided by the variant's scale to be on the scale of a loading.
fn along_pcs(weights: ArrayView2<f32>, pca: &PcaModel) -> Array2<f32> {
    let scales = pca.scaling.scales.view().insert_axis(Axis(1));
    let loadings = |by: Array2<f64>| (&pca.loadings * &by).mapv(|x| x as f32);
    let inverses = scales.mapv(|scale| if scale > 0.0 { scale.recip() } else { 0.0 });
    product(loadings(scales.to_owned()).view(), product(loadings(inverses).t(), weights).view())
}

/// The bias at which the decoder gives these mean `dosages`, over the centres of the prior.
fn bias_for(dosages: &Array1<f64>, decoder: &Decoder, prior: &Prior) -> Array1<f64> {
    let decoded = decoder.stack.forward(prior.means.mapv(|x| x as f32));
    let shares = prior.shares.mapv(|share| share as f32).to_vec();
    let of_band = |first: usize| {
        let band = first..dosages.len().min(first + BAND);
        let predictors = product(decoded.output(), decoder.weights.slice(s![band.clone(), ..]).t());
        let predictors = predictors.as_standard_layout().into_owned();
        let frequencies: Vec<f32> = band.map(|variant| (dosages[variant] / 2.0) as f32).collect();
        vae::intercepts(Width::widest(), cells(&predictors), &shares, &frequencies)
    };
    let bias: Vec<f32> = (0..dosages.len()).into_par_iter().step_by(BAND).flat_map_iter(of_band).collect();
    bias.into_iter().map(f64::from).collect()
}
