//! linfa's traits.

use linfa::{
    DatasetBase,
    traits::{Fit, PredictInplace},
};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use super::{ClusterModel, ClusterParams, Points};
use crate::{Estimator, Runtime};

/// With the default [`Runtime`].
impl<D: Data<Elem = f64>, T> Fit<ArrayBase<D, Ix2>, T, linfa::Error> for ClusterParams {
    type Object = ClusterModel;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<ClusterModel, linfa::Error> {
        Runtime::default().estimator(self).fit(dataset)
    }
}

impl<D: Data<Elem = f64>, T> Fit<ArrayBase<D, Ix2>, T, linfa::Error> for Estimator<'_, ClusterParams> {
    type Object = ClusterModel;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<ClusterModel, linfa::Error> {
        let points = Points::of_matrix(dataset.records.view());
        let Runtime { seed, memory, progress } = self.runtime;
        let analysis = points.and_then(|points| self.params.cluster(&points, None, seed, memory, progress));
        analysis.map(|analysis| analysis.model).map_err(|error| linfa::Error::Parameters(error.to_string()))
    }
}

/// Panics, as linfa's own models do, if the points have too few columns.
impl<D: Data<Elem = f64>> PredictInplace<ArrayBase<D, Ix2>, Array1<usize>> for ClusterModel {
    fn predict_inplace(&self, points: &ArrayBase<D, Ix2>, labels: &mut Array1<usize>) {
        *labels = self.assign(points.view()).expect("the points have the model's axes").labels.into();
    }

    fn default_target(&self, points: &ArrayBase<D, Ix2>) -> Array1<usize> {
        Array1::zeros(points.nrows())
    }
}
