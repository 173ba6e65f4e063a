//! Moving each ancestry onto its unadmixed samples, where it has some.
//!
//! Maximum likelihood pushes the ancestries apart until every sample's noise fits between them, so
//! an unadmixed sample seems to have a few percent of each other one. But such samples form a clump
//! that is no wider than their noise, which admixed ones do not. The ancestry is its middle.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::Fit;
use crate::{
    data::stats::{ascending, median},
    kernel::linalg::{cholesky, solve_positive},
};

/// The search for a clump sets out from so many of the least admixed samples.
const SEEDS: usize = 5;
const MAX_SHIFTS: usize = 30;
/// The clump's core is the ball that holds this share of the noise.
const CORE: f64 = 0.9;
/// The core must hold so many times the samples of the shell out to twice its radius,
const CONTRAST: f64 = 1.5;
/// by so many standard errors.
const CERTAINTY: f64 = 1.5;
/// A sample so many standard errors beyond a clump shows that the clump is admixed.
const MAX_OVERSHOOT: f64 = 6.0;

/// For each ancestry that has a clump of unadmixed samples, their median fractions.
pub(super) fn anchors(fit: &Fit, information: &Array2<f64>) -> Vec<Option<Array1<f32>>> {
    let fractions = &fit.fractions;
    let Some(corners) = corners(fit, information) else { return vec![None; fractions.ncols()] };
    let points = fractions.mapv(f64::from).dot(&corners);
    let anchor = |corner| {
        let members = clump(points.view(), corner)?;
        let middle =
            |column: ArrayView1<f32>| median(members.iter().map(|&sample| column[sample].into())) as f32;
        let medians = fractions.map_axis(Axis(0), middle);
        Some(&medians / medians.sum())
    };
    corners.rows().into_iter().map(anchor).collect()
}

/// The K ancestries as points on K - 1 axes, along which a sample's noise has a variance of 1.
fn corners(fit: &Fit, information: &Array2<f64>) -> Option<Array2<f64>> {
    let axes = fit.k() - 1;
    let basis = Array2::from_shape_fn((axes + 1, axes), |(row, axis)| {
        f64::from(row == axis) - f64::from(row == axes)
    });
    let on_axes = |matrix: &Array2<f64>| basis.t().dot(matrix).dot(&basis);
    let total = on_axes(information);
    // The frequencies' own noise passes for information, and amplifies the noise of those who made it.
    let signal = &total - on_axes(&fit.noise);
    let precision = signal.dot(&solve_positive(total.view(), signal.view()).filter(|_| axes > 0)?);
    let mut corners = cholesky((precision / fit.dispersion).view())?;
    corners.push_row(Array1::zeros(axes).view()).ok()?;
    Some(corners)
}

/// The samples in the clump nearest to a `corner`, if there is one.
fn clump(points: ArrayView2<f64>, corner: ArrayView1<f64>) -> Option<Vec<usize>> {
    let squared_distances = |from: ArrayView1<f64>| {
        points.map_axis(Axis(1), |point| point.iter().zip(from).map(|(a, b)| (a - b).powi(2)).sum::<f64>())
    };
    let nearest = ascending(&squared_distances(corner).to_vec());
    let mut centre = points.select(Axis(0), nearest.get(..SEEDS)?).mean_axis(Axis(0))?;
    // Mean shift climbs to where the samples are densest.
    for _ in 0..MAX_SHIFTS {
        let distances = squared_distances(centre.view());
        let least = distances.fold(f64::MAX, |least, &distance| least.min(distance));
        let weights = distances.mapv(|distance| ((least - distance) / 4.0).max(-50.0).exp());
        let before = std::mem::replace(&mut centre, weights.dot(&points) / weights.sum());
        if (before - &centre).pow2().sum() < 1e-3 {
            break;
        }
    }
    let (distances, core) =
        (squared_distances(centre.view()), ChiSquared::new(points.ncols() as f64).ok()?.inverse_cdf(CORE));
    let within =
        |limit: f64| (0..distances.len()).filter(|&sample| distances[sample] < limit).collect::<Vec<_>>();
    let (inner, shell) = (within(core).len() as f64, (within(4.0 * core).len() - within(core).len()) as f64);
    let stands_out = inner - CONTRAST * shell > CERTAINTY * (inner + CONTRAST.powi(2) * shell).sqrt();
    let outward = &centre - points.mean_axis(Axis(0))?;
    let limit = centre.dot(&outward) + MAX_OVERSHOOT * outward.dot(&outward).sqrt();
    let is_outermost = points.dot(&outward).iter().all(|&reach| reach < limit);
    (stands_out && is_outermost).then(|| within(2.0 * core))
}
