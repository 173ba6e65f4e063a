//! Where the model is wrong.
//!
//! If it is right, the residuals of different samples are uncorrelated (Garcia-Erill and Albrechtsen 2020).
//! What they do share lies along PCs that hold structure, so it is measured there, without a pass over the calls.

use ndarray::{Array1, Array2, Axis};

use super::{Cohort, Fits, variation::gram};
use crate::kernel::linalg::solve_positive;

/// A residual correlation above this is a poor fit.
pub const POOR_FIT: f64 = 0.02;

/// For each sample, the correlation of its residuals with those of another sample just like it: what
/// the fractions leave of its place on the PCs that hold structure. `None` if the PCs were not tested.
pub fn residual_correlations(cohort: &Cohort, fits: &Fits) -> Option<Array1<f64>> {
    let (fit, pcs) = (fits.chosen(), cohort.pcs);
    let (axes, fitted) = (cohort.axes(pcs.informative?), fit.fractions.select(Axis(0), &fits.fitted));
    let points = pcs.coordinates.select(Axis(1), &axes);
    let sums = fitted.mapv(f64::from).t().dot(&points.select(Axis(0), &fits.fitted));
    let corners =
        solve_positive((gram(fitted.view()) + Array2::<f64>::eye(fit.k()) * 1e-9).view(), sums.view())?;
    let squares = (points - fit.fractions.mapv(f64::from).dot(&corners)).pow2().sum_axis(Axis(1));
    // On each axis a sample's own noise has about the variance of one eigenvector's element.
    let noise = axes.len() as f64 / pcs.fitted.len() as f64;
    Some(squares.mapv(|square| (square / fit.dispersion - noise).clamp(0.0, 1.0)))
}
