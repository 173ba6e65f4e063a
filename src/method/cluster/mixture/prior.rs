//! What keeps a component from collapsing onto a few points. Both guards scale with the data.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::Spread;
use crate::{kernel::cluster::Moments, method::cluster::Covariance};

/// The least variance that a component may have on each axis.
pub(crate) struct Floors(Array1<f64>);

impl Floors {
    /// Values rounded to a step δ can claim no density above 1/δ, which is a variance of δ²/2π.
    pub fn of(points: ArrayView2<f64>) -> Self {
        let floor = |column: ArrayView1<f64>| {
            let mut values: Vec<f64> = column.iter().step_by(column.len().div_ceil(4096)).copied().collect();
            values.sort_unstable_by(f64::total_cmp);
            let gaps = values.windows(2).map(|pair| pair[1] - pair[0]);
            let step = gaps.filter(|&gap| gap > 0.0).fold(f64::INFINITY, f64::min);
            let variance = column.var(0.0).max(1e-200);
            (step * step / std::f64::consts::TAU).clamp(1e-10 * variance, 1e-2 * variance)
        };
        Self(points.columns().into_iter().map(floor).collect())
    }

    pub(super) fn mean(&self) -> f64 {
        self.0.sum() / self.0.len() as f64
    }
}

/// The sums of squares and products of a component's points about their mean.
pub(super) struct Scatter {
    weight: f64,
    squares: Array1<f64>,
    products: Option<Array2<f64>>,
}

impl Scatter {
    /// `shift` is the new mean less the one that `moments` were taken about.
    pub fn new(moments: &Moments, shift: &Array1<f64>, products: bool) -> Self {
        let centred = |sum: f64, i: usize, j: usize| sum - moments.weight * shift[i] * shift[j];
        let product =
            |(i, j): (usize, usize)| centred(moments.second[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)], i, j);
        let square = |i: usize| if products { product((i, i)) } else { centred(moments.second[i], i, i) };
        Self {
            weight: moments.weight,
            squares: (0..shift.len()).map(|i| square(i).max(0.0)).collect(),
            products: products.then(|| Array2::from_shape_fn((shift.len(), shift.len()), product)),
        }
    }

    fn pooled(scatters: &[Self], products: bool) -> Self {
        let axes = scatters[0].squares.len();
        let matrices = scatters.iter().filter_map(|scatter| scatter.products.as_ref());
        let sum = || matrices.fold(Array2::zeros((axes, axes)), |sum, matrix| sum + matrix);
        let squares = scatters.iter().fold(Array1::zeros(axes), |sum, scatter| sum + &scatter.squares);
        let weight = scatters.iter().map(|scatter| scatter.weight).sum();
        Self { weight, squares, products: products.then(sum) }
    }

    /// The mode under a conjugate prior: pseudo-observations with the `typical` variances. Their
    /// number falls to nearly zero as the component gains points.
    fn spread(&self, typical: &Array1<f64>, covariance: Covariance, floors: &Floors) -> Spread {
        let strength = if self.products.is_some() { typical.len().max(3) as f64 } else { 3.0 };
        let enough = (5.0 * strength).max(30.0);
        let pseudo_count = (strength * (1.0 - self.weight / enough)).max(0.01);
        let mut variances = (&self.squares + typical * pseudo_count) / (self.weight + pseudo_count);
        if covariance == Covariance::Spherical {
            let mean = variances.sum() / variances.len() as f64;
            variances.fill(mean.max(floors.mean()));
        } else {
            variances.zip_mut_with(&floors.0, |variance, &floor| *variance = variance.max(floor));
        }
        let Some(products) = &self.products else { return Spread::Diagonal(variances) };
        let mut matrix = products / (self.weight + pseudo_count);
        matrix.diag_mut().assign(&variances);
        Spread::Full(matrix)
    }
}

/// Each component's covariance. The prior is centred on the variance within components: the variance
/// of all the points (Fraley and Raftery 2007) would swamp tight populations that lie far apart.
pub(super) fn spreads(scatters: &[Scatter], covariance: Covariance, floors: &Floors) -> Vec<Spread> {
    let pooled = Scatter::pooled(scatters, covariance == Covariance::Tied);
    let typical = &pooled.squares / (pooled.weight - scatters.len() as f64).max(1.0);
    if covariance == Covariance::Tied {
        return vec![pooled.spread(&typical, covariance, floors); scatters.len()];
    }
    scatters.iter().map(|scatter| scatter.spread(&typical, covariance, floors)).collect()
}
