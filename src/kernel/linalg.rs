//! faer's products and decompositions on ndarray's matrices.
//!
//! faer always runs on one thread here, and [`par_product`] cuts its work by shape alone, so no
//! result depends on the number of threads.

pub use faer::Accum;
use faer::{MatMut, MatRef, Par, Side};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, LinalgScalar, parallel::prelude::*};

/// `f32` or `f64`.
pub trait Real: faer::traits::RealField + LinalgScalar + Send + Sync {}
impl Real for f32 {}
impl Real for f64 {}

fn as_faer<T>(matrix: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let (rows, columns) = matrix.dim();
    // SAFETY: the same elements, strides and lifetime as the view.
    unsafe {
        MatRef::from_raw_parts(matrix.as_ptr(), rows, columns, matrix.strides()[0], matrix.strides()[1])
    }
}

fn as_faer_mut<T>(mut matrix: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.dim();
    let (row_stride, column_stride) = (matrix.strides()[0], matrix.strides()[1]);
    // SAFETY: the same elements, strides and lifetime as the view, which is consumed.
    unsafe { MatMut::from_raw_parts_mut(matrix.as_mut_ptr(), rows, columns, row_stride, column_stride) }
}

fn from_faer(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}

/// `out = a b` or `out += a b`, on this thread.
pub(super) fn multiply<T: Real>(out: ArrayViewMut2<T>, accum: Accum, a: ArrayView2<T>, b: ArrayView2<T>) {
    let one = faer::traits::math_utils::one();
    faer::linalg::matmul::matmul(as_faer_mut(out), accum, as_faer(a), as_faer(b), one, Par::Seq);
}

/// `out = a b`, on this thread.
pub fn product_into<T: Real>(out: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    multiply(out, Accum::Replace, a, b);
}

/// `out += a b`, on this thread.
pub fn add_product<T: Real>(out: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    multiply(out, Accum::Add, a, b);
}

/// `a b`, on this thread.
pub fn product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    product_into(out.view_mut(), a, b);
    out
}

/// `a b`, with bands of `a`'s rows on all threads.
pub fn par_product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    const BAND: usize = 256;
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    out.axis_chunks_iter_mut(Axis(0), BAND)
        .into_par_iter()
        .zip(a.axis_chunks_iter(Axis(0), BAND))
        .for_each(|(out, a)| product_into(out, a, b));
    out
}

/// A matrix decomposition did not converge.
#[derive(Debug)]
pub struct NotConverged;

/// The eigenvalues of a symmetric matrix, largest first, and the eigenvectors as columns.
/// Only the lower triangle is read.
pub fn symmetric_eigen(matrix: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), NotConverged> {
    let eigen = as_faer(matrix).self_adjoint_eigen(Side::Lower).map_err(|_| NotConverged)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    Ok((values, from_faer(eigen.U().reverse_cols())))
}

/// Orthonormal columns that span those of a tall matrix.
pub fn orthonormal_basis(matrix: ArrayView2<f64>) -> Array2<f64> {
    from_faer(as_faer(matrix).qr().compute_thin_Q().as_ref())
}

/// The lower Cholesky factor; `None` unless the matrix is positive definite.
pub fn cholesky(matrix: ArrayView2<f64>) -> Option<Array2<f64>> {
    as_faer(matrix).llt(Side::Lower).ok().map(|llt| from_faer(llt.L()))
}

/// `x` such that `a x = b`; `None` unless `a` is positive definite.
pub fn solve_positive(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Option<Array2<f64>> {
    use faer::linalg::solvers::Solve;
    as_faer(a).llt(Side::Lower).ok().map(|llt| from_faer(llt.solve(as_faer(b)).as_ref()))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn products_follow_strides() {
        let a = Array2::from_shape_fn((7, 600), |(i, j)| (i * 3 + j % 11) as f64);
        assert_eq!(par_product(a.t(), a.view()), a.t().dot(&a));
    }

    #[test]
    fn eigenvalues_come_largest_first() {
        let (values, vectors) = symmetric_eigen(array![[2.0, 1.0], [1.0, 2.0]].view()).unwrap();
        assert!((values[0] - 3.0).abs() < 1e-12 && (values[1] - 1.0).abs() < 1e-12);
        assert!((vectors[[0, 0]] - vectors[[1, 0]]).abs() < 1e-12);
    }
}
