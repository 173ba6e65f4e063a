//! Eigenvectors by the method that suits the matrix's shape.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};

use super::{
    krylov::{self, Lanczos},
    matrix::Standardised,
    weighted::Weighted,
};
use crate::{
    Progress, Result,
    kernel::linalg::{orthonormal_basis, product, symmetric_eigen},
};

/// The residual allowed to a noise PC, as a share of the spectrum's spread.
const LOOSE: f64 = 0.02;
const TIGHT: f64 = 1e-4;
/// Up to this many values, passes are so cheap that even noise PCs are converged tightly.
const SMALL: usize = 30_000_000;

/// How many axes are sought.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wanted {
    /// The axes that are written.
    pub shown: usize,
    /// Those and the ones for later stages.
    pub all: usize,
    /// Whether shown noise PCs are converged as tightly as real ones, whatever it costs.
    pub exact: bool,
}

impl Wanted {
    /// Whether the shorter side is short enough for a full decomposition.
    fn is_direct(self, samples: usize, features: usize) -> bool {
        samples.min(features) <= (6 * self.shown).max(256)
    }

    /// The bytes that a fit takes, besides its input.
    pub fn working_bytes(self, samples: usize, features: usize) -> u64 {
        let threads = rayon::current_num_threads();
        let solver = match self.is_direct(samples, features) {
            true => (4 + threads) * samples.min(features).pow(2),
            false => samples * krylov::capacity(samples, self.shown) * 3 / 2,
        };
        8 * (solver + samples * (4 * self.all + 32 * threads) + features * (2 * self.all + 20)) as u64
    }
}

/// The leading eigenvectors of `Z' Z` as columns: fewer than `wanted` if its rank is lower. The
/// shown ones come out the same, bit for bit, however many follow them.
pub(super) fn eigenvectors<M: Standardised>(
    problem: &Weighted<M>,
    wanted: Wanted,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Array2<f64>> {
    let (samples, features) = (problem.fitted.len(), problem.matrix.features());
    let rank = |values: &Array1<f64>| {
        values.iter().take(wanted.all).take_while(|&&value| value > M::RESOLUTION * values[0]).count()
    };
    if !wanted.is_direct(samples, features) {
        let apply = |x: ArrayView2<f64>| {
            progress.advance(1);
            problem.apply(x)
        };
        let mut lanczos = Lanczos::new(apply, samples, wanted.shown, seed);
        let tolerance = if wanted.exact || samples * features <= SMALL { TIGHT } else { LOOSE };
        let (mut values, mut vectors) = lanczos.solve(wanted.shown, tolerance)?;
        if wanted.all > wanted.shown && rank(&values) == wanted.shown {
            let (all_values, all_vectors) = lanczos.solve(wanted.all, LOOSE)?;
            vectors = extended(vectors.view(), &all_values, all_vectors.view())?;
            values = all_values;
        }
        return Ok(vectors.slice_move(s![.., ..rank(&values)]));
    }
    if samples <= features {
        let (values, vectors) = symmetric_eigen(problem.between_samples().view())?;
        return Ok(vectors.slice_move(s![.., ..rank(&values)]));
    }
    let (values, loadings) = symmetric_eigen(problem.between_features().view())?;
    let (rank, mut vectors) = (rank(&values), Array2::zeros((samples, 0)));
    for axes in
        [0..wanted.shown.min(rank), wanted.shown.min(rank)..rank].into_iter().filter(|a| !a.is_empty())
    {
        let scores = problem.scores(loadings.slice(s![.., axes.clone()]));
        vectors = concatenate![Axis(1), vectors, scores / values.slice(s![axes]).mapv(f64::sqrt)];
    }
    Ok(vectors)
}

/// `settled`, followed by the best vectors at right angles to it in the span of the Ritz pairs.
fn extended(settled: ArrayView2<f64>, values: &Array1<f64>, vectors: ArrayView2<f64>) -> Result<Array2<f64>> {
    let overlap = product(vectors.t(), settled);
    let (_, by_overlap) = symmetric_eigen(product(overlap.view(), overlap.t()).view())?;
    let rest = orthonormal_basis(by_overlap.slice(s![.., settled.ncols()..]));
    let (_, rotation) = symmetric_eigen(product((&rest.t() * values).view(), rest.view()).view())?;
    let more = product(vectors, product(rest.view(), rotation.view()).view());
    Ok(concatenate![Axis(1), settled, more])
}
