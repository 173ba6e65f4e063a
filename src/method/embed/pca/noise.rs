//! How far an axis stands above the noise, and how much it shrinks new samples.
//!
//! Noise alone gives a largest singular value of `sqrt(μ) + sqrt(ν)`, the Marchenko-Pastur edge: `μ`
//! is the noise that one sample has over all features, and `ν` the noise that all samples have along
//! one set of loadings. The usual tests derive `ν` from independent features, and so pass axes that
//! are only linkage. Here it is measured for each axis, from how much the parts of the genome (or of
//! the genes) disagree about the scores.

use ndarray::{Array1, ArrayView1, ArrayView2, Zip};

use crate::kernel::linalg::product;

/// An eigenvalue of `Z' Z` and the noise around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spike {
    pub eigenvalue: f64,
    /// `μ`.
    pub sample_noise: f64,
    /// `ν`.
    pub loading_noise: f64,
}

impl Spike {
    /// One axis's eigenvalue and `ν`. If the two `halves` of the genome disagree more than its parts
    /// do, the parts are linked; so then are the halves, a little, which is allowed for.
    pub fn from_testimony(parts: &[BlockScores], halves: Option<&[BlockScores; 2]>, column: usize) -> Self {
        let (eigenvalue, among_parts) = weigh(parts, column);
        let linkage = halves.map_or(1.0, |halves| (weigh(halves, column).1 / among_parts).max(1.0));
        Self { eigenvalue, sample_noise: 0.0, loading_noise: among_parts * linkage.powf(1.5) }
    }

    /// Whether it clears the edge among `samples` that are not yet spent on earlier axes. The margin
    /// is about the Tracy-Widom 99.9% point, plus some for noise that is not Gaussian: more for the
    /// first axis, which decides whether there is any structure at all.
    pub fn is_real(&self, samples: usize, is_first: bool) -> bool {
        let margin = if is_first { 1.1 } else { 1.05 } + 2.0 * (samples as f64).powf(-2.0 / 3.0);
        samples > 1 && self.eigenvalue.sqrt() > self.sample_noise.sqrt() + margin * self.loading_noise.sqrt()
    }

    /// The factor by which a new sample lands nearer the origin than a fitted one like it (Lee, Zou
    /// and Wright 2010). A signal `θ` shows as the eigenvalue `(θ + μ)(θ + ν) / θ`, and new samples
    /// shrink by `θ / (θ + μ)`. `None` below the edge, where no signal can be made out.
    pub fn shrinkage(&self) -> Option<f64> {
        let Self { eigenvalue, sample_noise: mu, loading_noise: nu } = *self;
        (eigenvalue.sqrt() > mu.sqrt() + nu.sqrt()).then(|| {
            let excess = eigenvalue - mu - nu;
            let signal = (excess + (excess * excess - 4.0 * mu * nu).max(0.0).sqrt()) / 2.0;
            (signal / (signal + mu)).max(0.005)
        })
    }
}

/// What is left of each fitted sample once some axes are taken out.
#[derive(Clone)]
pub(super) struct Residuals {
    squares: Array1<f64>,
    /// The share of the sample's noise that the mean and those axes took with them.
    leverages: Array1<f64>,
}

impl Residuals {
    /// The mean has taken one degree of freedom, and any batches `removed_freedom` more.
    pub fn new(squares: Array1<f64>, removed_freedom: usize) -> Self {
        let leverage = (1 + removed_freedom) as f64 / squares.len() as f64;
        Self { leverages: Array1::from_elem(squares.len(), leverage), squares }
    }

    pub fn take_out(&mut self, vector: ArrayView1<f64>, eigenvalue: f64) {
        Zip::from(&mut self.squares).and(&mut self.leverages).and(vector).for_each(|square, leverage, v| {
            *square -= eigenvalue * v * v;
            *leverage += v * v;
        });
    }

    /// `μ` for the samples that make up `vector`.
    pub fn noise_along(&self, vector: ArrayView1<f64>) -> f64 {
        Zip::from(&self.squares)
            .and(&self.leverages)
            .and(vector)
            .fold(0.0, |sum, square, leverage, v| sum + v * v * square.max(0.0) / (1.0 - leverage).max(1e-6))
    }
}

/// What one part of the features says about the scores of some axes.
pub(super) struct BlockScores {
    /// The part's share of the varying features.
    pub share: f64,
    /// For each axis, the part's scores along that axis.
    along: Vec<f64>,
    /// For each axis, the squared length of the part's scores off that axis and all before it.
    across: Vec<f64>,
}

impl BlockScores {
    /// `scores` is the part's `Z' Z v` for the last columns `v` of `vectors`.
    pub fn new(share: f64, vectors: ArrayView2<f64>, scores: ArrayView2<f64>) -> Self {
        let within = product(vectors.t(), scores);
        let mut lengths = Array1::<f64>::zeros(scores.ncols());
        scores.rows().into_iter().for_each(|row| lengths.zip_mut_with(&row, |sum, x| *sum += x * x));
        let first = vectors.ncols() - scores.ncols();
        let (along, across) = (0..scores.ncols())
            .map(|column| {
                let known: f64 = within.column(column).iter().take(first + column + 1).map(|x| x * x).sum();
                (within[[first + column, column]], (lengths[column] - known).max(0.0))
            })
            .unzip();
        Self { share, along, across }
    }
}

/// The eigenvalue and `ν` of one axis, from all the parts.
fn weigh(parts: &[BlockScores], column: usize) -> (f64, f64) {
    let eigenvalue: f64 = parts.iter().map(|part| part.along[column]).sum();
    let departure =
        |part: &BlockScores| (part.along[column] - part.share * eigenvalue).powi(2) + part.across[column];
    let freedom = 1.0 - parts.iter().map(|part| part.share.powi(2)).sum::<f64>();
    (eigenvalue, parts.iter().map(departure).sum::<f64>() / eigenvalue / freedom.max(0.5))
}
