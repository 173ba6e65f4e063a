//! The reference's groups as distributions on its real PCs, and the one that a new sample is most like.

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, s};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::{
    Result,
    data::{Archive, Groups},
    kernel::linalg::{cholesky, product},
};

/// The degrees of freedom of a group's Student distribution: real groups have admixed members.
const TAILS: f64 = 8.0;

/// Each group's centre and covariance on the leading axes.
#[derive(Clone, Debug, PartialEq)]
pub struct ReferenceGroups {
    /// The groups.
    pub names: Vec<String>,
    /// Groups × all axes.
    pub centres: Array2<f64>,
    /// Groups × all axes: the standard deviations, for figures.
    pub spreads: Array2<f64>,
    /// The axes on which samples are compared with groups.
    axes: Vec<usize>,
    /// Groups × those axes × those axes.
    covariances: Array3<f64>,
    /// The squared Mahalanobis distance beyond which a sample is not like a group.
    reach: f64,
}

impl ReferenceGroups {
    /// Describes the groups of two samples or more on `axes`; `None` if there is no such group.
    pub fn fit(scores: ArrayView2<f64>, groups: &Groups, axes: Vec<usize>) -> Option<Self> {
        let mut members = vec![Vec::new(); groups.names.len()];
        (0..)
            .zip(&groups.labels)
            .for_each(|(sample, label)| label.iter().for_each(|&g| members[g].push(sample)));
        let (names, members): (Vec<String>, Vec<Array2<f64>>) = (groups.names.iter().zip(&members))
            .filter(|(_, members)| members.len() >= 2)
            .map(|(name, members)| (name.clone(), scores.select(Axis(0), members)))
            .unzip();
        if names.is_empty() || axes.is_empty() {
            return None;
        }
        let shape = (names.len(), scores.ncols());
        let centres = Array2::from_shape_fn(shape, |(g, axis)| {
            members[g].column(axis).sum() / members[g].nrows() as f64
        });
        let spreads = Array2::from_shape_fn(shape, |(g, axis)| members[g].column(axis).std(1.0));
        let deviations: Vec<_> = members
            .iter()
            .zip(centres.rows())
            .map(|(m, centre)| (m - &centre).select(Axis(1), &axes))
            .collect();
        let covariances = covariances(&deviations, scores.select(Axis(1), &axes).var_axis(Axis(0), 0.0));
        let reach = reach(&deviations, &covariances)?;
        Some(Self { names, centres, spreads, axes, covariances, reach })
    }

    /// The group that a sample is most like and its probability, with equal priors; `None` if the
    /// sample is like none. `added_noise` is the variance that missing values add to each score.
    pub fn most_like(&self, scores: ArrayView1<f64>, added_noise: ArrayView1<f64>) -> Option<(usize, f64)> {
        let added = Array2::from_diag(&added_noise.select(Axis(0), &self.axes));
        let mut near = Vec::new();
        let mut log_densities = Vec::new();
        for (group, (centre, covariance)) in
            self.centres.outer_iter().zip(self.covariances.outer_iter()).enumerate()
        {
            let root = cholesky((&covariance + &added).view())?;
            let distance = squared_distance(&root, (&scores - &centre).select(Axis(0), &self.axes));
            let log_volume: f64 = root.diag().iter().map(|x| x.ln()).sum();
            log_densities
                .push(-log_volume - (TAILS + self.axes.len() as f64) / 2.0 * (distance / TAILS).ln_1p());
            near.extend((distance <= self.reach).then_some(group));
        }
        let best = *near.iter().max_by(|&&a, &&b| log_densities[a].total_cmp(&log_densities[b]))?;
        let odds: f64 = near.iter().map(|&group| (log_densities[group] - log_densities[best]).exp()).sum();
        Some((best, odds.recip()))
    }

    /// Stores them.
    pub fn save(&self, archive: &mut Archive) {
        archive.put_names("groups.names", &self.names);
        archive.put("groups.centres", self.centres.clone());
        archive.put("groups.spreads", self.spreads.clone());
        archive.put("groups.covariances", self.covariances.clone());
        archive.put_setting("groups.axes", &self.axes);
        archive.put_setting("groups.reach", &self.reach);
    }

    /// The groups of a saved model with so many axes, if it has any.
    pub fn from_archive(archive: &Archive, all_axes: usize) -> Result<Option<Self>> {
        if !archive.has("groups.names") {
            return Ok(None);
        }
        let groups = Self {
            names: archive.names("groups.names")?,
            centres: archive.get("groups.centres")?,
            spreads: archive.get("groups.spreads")?,
            axes: archive.setting("groups.axes")?,
            covariances: archive.get("groups.covariances")?,
            reach: archive.setting("groups.reach")?,
        };
        let (count, used) = (groups.names.len(), groups.axes.len());
        let fits = [groups.centres.dim(), groups.spreads.dim()] == [(count, all_axes); 2]
            && groups.covariances.dim() == (count, used, used)
            && (1..=all_axes).contains(&used)
            && groups.axes.iter().all(|&axis| axis < all_axes);
        fits.then_some(Some(groups)).ok_or_else(|| Archive::damaged("groups"))
    }
}

/// Each group's covariance, drawn toward the typical group's variances as by a few more samples,
/// and widened for the error in its centre.
fn covariances(deviations: &[Array2<f64>], whole_variances: Array1<f64>) -> Array3<f64> {
    let axes = whole_variances.len();
    let scatters: Vec<_> = deviations.iter().map(|d| product(d.t(), d.view())).collect();
    let freedom: usize = deviations.iter().map(|d| d.nrows() - 1).sum();
    let pooled = scatters.iter().fold(Array1::<f64>::zeros(axes), |sum, scatter| sum + scatter.diag())
        / freedom as f64;
    let (prior, weight) = (Array2::from_diag(&(pooled + whole_variances * 1e-4)), axes as f64 + 2.0);
    let mut covariances = Array3::zeros((deviations.len(), axes, axes));
    for (group, scatter) in scatters.iter().enumerate() {
        let n = deviations[group].nrows() as f64;
        let covariance = (scatter + &prior * weight) * ((1.0 + 1.0 / n) / (n - 1.0 + weight));
        covariances.slice_mut(s![group, .., ..]).assign(&covariance);
    }
    covariances
}

/// Half as far again, in squared distance, as a normal member strays once in 10,000 or as the
/// reference's own members do once in 200.
fn reach(deviations: &[Array2<f64>], covariances: &Array3<f64>) -> Option<f64> {
    let mut distances = Vec::new();
    for (deviations, covariance) in deviations.iter().zip(covariances.outer_iter()) {
        let root = cholesky(covariance)?;
        distances.extend(deviations.rows().into_iter().map(|row| squared_distance(&root, row.to_owned())));
    }
    distances.sort_by(f64::total_cmp);
    let (axes, freedom) = (covariances.dim().1 as f64, (distances.len() - deviations.len()) as f64);
    let normal = axes * FisherSnedecor::new(axes, freedom.clamp(6.0, 1000.0)).ok()?.inverse_cdf(0.9999);
    Some(1.5 * normal.max(distances[distances.len() * 199 / 200]))
}

/// `x' Σ⁻¹ x` by forward substitution, where `root` is the lower Cholesky factor of `Σ`.
fn squared_distance(root: &Array2<f64>, mut x: Array1<f64>) -> f64 {
    for i in 0..x.len() {
        x[i] = (x[i] - root.slice(s![i, ..i]).dot(&x.slice(s![..i]))) / root[[i, i]];
    }
    x.dot(&x)
}
