//! Block Lanczos with full reorthogonalisation and thick restarts (Golub and Underwood 1977; Wu and
//! Simon 2000): the leading eigenvectors of a symmetric matrix that is known only by its products.

use ndarray::{Array1, Array2, ArrayView2, Axis, parallel::prelude::*, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{
    Error, Result,
    kernel::{
        linalg::{add_product, orthonormal_basis, par_product, product, symmetric_eigen},
        pca::COLUMNS as BLOCK,
    },
};

/// Far more passes than any spectrum has been seen to need.
const MAX_PASSES: usize = 2000;
/// An eigenvalue stands clear if a gap of this share of the spectrum's spread lies below it.
const CLEAR_GAP: f64 = 0.02;
/// The residual of an eigenvector that stands clear, over that gap: a bound on its error in radians.
const CLEAR_TOLERANCE: f64 = 3e-3;

pub(super) struct Lanczos<F> {
    apply: F,
    /// Orthonormal rows, of which the first `size` have been multiplied.
    basis: Array2<f64>,
    size: usize,
    /// The matrix in that basis; only the lower triangle is kept.
    projected: Array2<f64>,
    /// The block to multiply next, as columns.
    next: Array2<f64>,
    /// The part of the last product that lies outside the basis, in terms of `next`.
    outside: Array2<f64>,
    /// The eigenvalues and vectors of `projected`, as last computed.
    ritz: (Array1<f64>, Array2<f64>),
    passes: usize,
}

/// The most vectors that the basis holds when `wanted` are sought in `dimension`.
pub(super) fn capacity(dimension: usize, wanted: usize) -> usize {
    (4 * wanted).max(320).min(dimension - BLOCK) / BLOCK * BLOCK
}

impl<F: Fn(ArrayView2<f64>) -> Array2<f64>> Lanczos<F> {
    pub fn new(apply: F, dimension: usize, wanted: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let start = Array2::from_shape_simple_fn((dimension, BLOCK), || rng.gen_range(-1.0..1.0));
        let capacity = capacity(dimension, wanted);
        Self {
            apply,
            basis: Array2::zeros((capacity, dimension)),
            size: 0,
            projected: Array2::zeros((capacity, capacity)),
            next: orthonormal_basis(start.view()),
            outside: Array2::zeros((BLOCK, BLOCK)),
            ritz: Default::default(),
            passes: 0,
        }
    }

    /// The leading `wanted` eigenvalues, and their vectors as columns. A later call carries on from
    /// here. Eigenvectors in the crowd of noise need only a residual of `noise_tolerance` times the
    /// spectrum's spread, since the data hardly tell one from the next.
    pub fn solve(&mut self, wanted: usize, noise_tolerance: f64) -> Result<(Array1<f64>, Array2<f64>)> {
        while !self.has_converged(wanted, noise_tolerance) {
            if self.passes >= MAX_PASSES {
                return Err(Error::Data("the principal components did not converge".into()));
            }
            if self.size == self.basis.nrows() {
                self.restart();
            }
            self.extend();
            // Once the small eigenproblem costs as much as a pass, it is solved every other time.
            if self.size >= 128 && self.size < self.basis.nrows() && self.basis.ncols() < 10_000 {
                self.extend();
            }
            self.ritz = symmetric_eigen(self.projected.slice(s![..self.size, ..self.size]))?;
        }
        Ok((self.ritz.0.slice(s![..wanted]).to_owned(), self.ritz_vectors(wanted)))
    }

    fn extend(&mut self) {
        let (start, end) = (self.size, self.size + BLOCK);
        self.basis.slice_mut(s![start..end, ..]).assign(&self.next.t());
        let mut image = (self.apply)(self.next.view());
        (self.size, self.passes) = (end, self.passes + 1);
        let within = self.remove_basis(&mut image);
        self.projected.slice_mut(s![start..end, ..end]).assign(&within.t());
        // The second round also mends the arbitrary columns that QR gives a block of low rank.
        let mut next = orthonormal_basis(image.view());
        self.remove_basis(&mut next);
        self.next = orthonormal_basis(next.view());
        self.outside = product(self.next.t(), image.view());
    }

    /// Subtracts from each column its part within the basis, and returns that part's coordinates.
    fn remove_basis(&self, block: &mut Array2<f64>) -> Array2<f64> {
        const BAND: usize = 1024;
        let basis = self.basis.slice(s![..self.size, ..]);
        let bands = || basis.axis_chunks_iter(Axis(1), BAND).into_par_iter();
        let parts =
            bands().zip(block.axis_chunks_iter(Axis(0), BAND)).map(|(basis, rows)| product(basis, rows));
        let zero = Array2::<f64>::zeros((self.size, BLOCK));
        let within = parts.collect::<Vec<_>>().iter().fold(zero, |sum, part| sum + part);
        let negated = within.mapv(|x| -x);
        bands()
            .zip(block.axis_chunks_iter_mut(Axis(0), BAND))
            .for_each(|(basis, rows)| add_product(rows, basis.t(), negated.view()));
        within
    }

    /// Keeps the better half of the Ritz vectors as the basis.
    fn restart(&mut self) {
        let kept = self.size / 2 / BLOCK * BLOCK;
        let vectors = self.ritz_vectors(kept);
        self.basis.slice_mut(s![..kept, ..]).assign(&vectors.t());
        self.projected.fill(0.0);
        self.projected.diag_mut().slice_mut(s![..kept]).assign(&self.ritz.0.slice(s![..kept]));
        self.size = kept;
    }

    fn ritz_vectors(&self, count: usize) -> Array2<f64> {
        par_product(self.basis.slice(s![..self.size, ..]).t(), self.ritz.1.slice(s![.., ..count]))
    }

    fn has_converged(&self, wanted: usize, noise_tolerance: f64) -> bool {
        let (values, vectors) = &self.ritz;
        if self.size < wanted + 2 * BLOCK {
            return false;
        }
        let residuals = product(self.outside.view(), vectors.slice(s![self.size - BLOCK.., ..wanted]));
        // The width of the spectrum below an eigenvalue. The very smallest may be a lone zero.
        let spread = |index: usize| values[index] - values[self.size - BLOCK / 2];
        let is_clear = |&index: &usize| values[index] - values[index + 1] > CLEAR_GAP * spread(index);
        let last_clear = (0..wanted).rev().find(is_clear);
        residuals.columns().into_iter().enumerate().all(|(index, residual)| {
            let allowed = match last_clear {
                Some(last) if index <= last => CLEAR_TOLERANCE * (values[index] - values[last + 1]),
                _ => noise_tolerance * spread(index),
            };
            residual.dot(&residual).sqrt()
                <= allowed.min(noise_tolerance * spread(index)).max(1e-7 * values[0])
        })
    }
}
