//! The ancestries in a saved model, and the fractions of new samples.
//!
//! New genotypes stream past once, so their fractions are found by weighted least squares, which needs
//! only a few sums for each sample.

use std::f32::consts::FRAC_PI_2;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Cohort, Fits, simplex::Parabola, variation::gram};
use crate::{
    Result,
    data::{Ancestry, Archive},
    kernel::{
        ancestry::BOUND,
        linalg::{solve_positive, symmetric_eigen},
    },
    method::project::{Placed, Placer, Reads},
};

const FREQUENCIES: &str = "ancestry.frequencies";
const SHARES: &str = "ancestry.shares";
const NOISE: &str = "ancestry.noise";
const SOURCES: &str = "ancestry.sources";
/// The most of one sample's genotypes that the frequencies may explain: a quarter of an ancestry's.
const MAX_LEVERAGE: f64 = 0.251;
/// A frequency is saved as the angle whose squared sine it is, in steps of this size.
const STEP: f32 = FRAC_PI_2 / 255.0;

/// Saved ancestries, ready for new samples.
pub struct AncestryModel {
    /// Each variant's mean dosage.
    centres: Array1<f64>,
    /// Variants × axes: what turns centred dosages into scores on the eigenvectors of `information`.
    weights: Array2<f32>,
    /// Variants × axes: each variant's share of the information on an axis.
    shares: Array2<f32>,
    /// Ancestries × axes.
    eigenvectors: Array2<f64>,
    information: Array2<f64>,
    noise: Array2<f64>,
    is_supervised: bool,
}

impl AncestryModel {
    /// The chosen fit as part of a model, with the names of its `sources` if it was supervised.
    /// `None` if an ancestry rests on so few samples that its frequencies would give their genotypes away.
    pub fn archive(cohort: &Cohort, fits: &Fits, sources: &[String]) -> Option<Archive> {
        let (fit, fitted) = (fits.chosen(), fits.chosen().fractions.select(Axis(0), &fits.fitted));
        let rows = fitted.mapv(f64::from);
        let leverages = (solve_positive(gram(fitted.view()).view(), rows.t())? * rows.t()).sum_axis(Axis(0));
        if leverages.iter().any(|&leverage| leverage > MAX_LEVERAGE) {
            return None;
        }
        // A variant that was left out has one frequency in all ancestries, and so counts for nothing.
        let mut angles = Array2::zeros((cohort.genotypes.variants().len(), fit.k()));
        for (&variant, frequencies) in fits.variants.iter().zip(fit.frequencies.rows()) {
            angles.row_mut(variant).assign(&frequencies.mapv(|p| (p.sqrt().asin() / STEP).round() as u8));
        }
        let mut archive = Archive::default();
        archive.put(FREQUENCIES, angles);
        archive.put(SHARES, rows.mean_axis(Axis(0))?);
        archive.put(NOISE, fit.noise.clone());
        archive.put_names(SOURCES, sources);
        Some(archive)
    }

    /// The ancestries of a saved model, if it has some.
    pub fn from_archive(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has(FREQUENCIES) {
            return Ok(None);
        }
        let (angles, means, noise): (Array2<u8>, Array1<f64>, Array2<f64>) =
            (archive.get(FREQUENCIES)?, archive.get(SHARES)?, archive.get(NOISE)?);
        let (k, damaged) = (angles.ncols(), || Archive::damaged(FREQUENCIES));
        let is_sound = (1..=super::MAX_K).contains(&k)
            && (means.len(), noise.dim()) == (k, (k, k))
            && means.iter().all(|share| (0.0..=1.0).contains(share))
            && noise.iter().all(|cell| cell.is_finite());
        is_sound.then_some(()).ok_or_else(damaged)?;

        let frequencies = angles.mapv(|angle| f64::from(f32::from(angle) * STEP).sin().powi(2));
        let centres = frequencies.dot(&means).insert_axis(Axis(1));
        let precisions = centres.mapv(|centre| 1.0 / (centre * (1.0 - centre)).max(BOUND.into()));
        let departures = frequencies - &centres;
        let information = departures.t().dot(&(&departures * &precisions)) * 2.0;
        let (eigenvalues, eigenvectors) = symmetric_eigen(information.view()).map_err(|_| damaged())?;
        // The fractions sum to 1, so the last axis is empty.
        let axes = (k - 1).max(1);
        let eigenvectors = eigenvectors.slice(s![.., ..axes]).to_owned();
        let along = departures.dot(&eigenvectors);
        let shares =
            along.pow2() * &precisions * 2.0 / eigenvalues.slice(s![..axes]).mapv(|value| value.max(1e-9));
        Ok(Some(Self {
            weights: (along * &precisions).mapv(|weight| weight as f32),
            shares: shares.mapv(|share| share as f32),
            centres: centres.remove_axis(Axis(1)) * 2.0,
            eigenvectors,
            information,
            noise,
            is_supervised: !archive.names(SOURCES)?.is_empty(),
        }))
    }
}

impl Placer for AncestryModel {
    fn reads(&self) -> Option<Reads<'_>> {
        Some(Reads::Scores(self.centres.view(), self.weights.view(), self.shares.view()))
    }

    fn place(&self, scores: Option<ArrayView2<f64>>, placed: &mut Placed) -> Result<()> {
        let (scores, k) = (scores.ok_or_else(|| Archive::damaged(FREQUENCIES))?, self.noise.nrows());
        let mut fractions = Array2::zeros((scores.nrows(), k));
        for (sample, scores) in scores.rows().into_iter().enumerate() {
            let slopes = self.eigenvectors.dot(&scores) - self.information.sum_axis(Axis(1)) / k as f64;
            let curvatures = self.information.iter().copied().collect();
            let mut parabola = Parabola { slopes: slopes.to_vec(), curvatures, ..Parabola::flat(k) };
            // A sample that the PCs were fitted on need not have been one of the sources.
            let exposure = |&in_fit: &f64| if self.is_supervised { 1.0 } else { 1.0 - in_fit };
            parabola.discount(&self.noise, placed.in_fit.get(sample).map_or(0.0, exposure));
            parabola.climb();
            fractions.row_mut(sample).assign(&Array1::from(parabola.fractions));
        }
        placed.columns =
            std::mem::take(&mut placed.columns).matrix(Ancestry::rounded(fractions).view(), Ancestry::column);
        Ok(())
    }
}
