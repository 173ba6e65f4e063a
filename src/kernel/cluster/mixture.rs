use std::ops::Range;

use super::{LANES, Lanes, Tiles, tiles::Total};
use crate::kernel::simd::{keep_in_lanes, vectorised};

/// The degrees of freedom that a heavy-tailed component may have.
pub const TAIL_FREEDOMS: [f64; 5] = [3.0, 6.0, 12.0, 24.0, 48.0];

/// A component whose log density is this far below the highest, at every point of a tile, has no
/// share in that tile.
const NEGLIGIBLE: f64 = 18.0;

/// One component of a mixture, in the form that the E-step reads.
#[derive(Clone, Debug)]
pub struct Density {
    /// The mean.
    pub mean: Vec<f64>,
    /// The reciprocals of the diagonal of the covariance's Cholesky factor.
    pub inverse_scales: Vec<f64>,
    /// The factor's rows below the diagonal, end to end; empty if the covariance is diagonal.
    pub factor: Vec<f64>,
    /// The log of the weight times the density at the mean.
    pub log_peak: f64,
    /// The degrees of freedom of a Student's t; `None` for a Gaussian.
    pub freedom: Option<f64>,
}

/// Which sums the M-step needs besides those of a diagonal Gaussian.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// The products of different axes.
    pub products: bool,
    /// [`Moments::distance`] and [`Moments::tails`].
    pub tails: bool,
}

/// One component's sums over points. With responsibility r, squared Mahalanobis distance q and
/// offset x from the density's mean, a point's weight w is r, or r (ν + d) / (ν + q) under a t.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// Σ r.
    pub count: f64,
    /// Σ w.
    pub weight: f64,
    /// Σ r q.
    pub distance: f64,
    /// Σ r ln(1 + q / ν) for each ν of [`TAIL_FREEDOMS`].
    pub tails: [f64; TAIL_FREEDOMS.len()],
    /// Σ w x.
    pub first: Vec<f64>,
    /// Σ w x x': its diagonal, or the rows of its lower triangle.
    pub second: Vec<f64>,
}

/// What an E-step gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Sums {
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// -Σ ln(highest responsibility): what ICL adds to BIC, halved.
    pub doubt: f64,
    /// Each component's sums.
    pub moments: Vec<Moments>,
}

impl Sums {
    /// The sums over the points of both.
    pub fn merged(mut self, other: Self) -> Self {
        let add = |ours: &mut [f64], theirs: &[f64]| ours.iter_mut().zip(theirs).for_each(|(a, b)| *a += b);
        self.log_likelihood += other.log_likelihood;
        self.doubt += other.doubt;
        for (ours, theirs) in self.moments.iter_mut().zip(other.moments) {
            ours.count += theirs.count;
            ours.weight += theirs.weight;
            ours.distance += theirs.distance;
            add(&mut ours.tails, &theirs.tails);
            add(&mut ours.first, &theirs.first);
            add(&mut ours.second, &theirs.second);
        }
        self
    }
}

/// The E-step on one tile.
struct Posterior {
    /// Each component's squared Mahalanobis distances.
    distances: Vec<Lanes>,
    /// Each component's density over the highest; valid only for those in `active`.
    shares: Vec<Lanes>,
    active: Vec<usize>,
    highest: Lanes,
    total: Lanes,
    /// Scratch space, with one entry for each axis.
    offsets: Vec<Lanes>,
}

impl Posterior {
    fn new(k: usize, axes: usize) -> Self {
        Self {
            distances: vec![Lanes::default(); k],
            shares: vec![Lanes::default(); k],
            active: Vec::with_capacity(k),
            highest: Lanes::default(),
            total: Lanes::default(),
            offsets: vec![Lanes::default(); axes],
        }
    }

    /// Bayes' rule in log space: the highest log density is taken off before any is exponentiated.
    #[inline(always)]
    fn update(&mut self, tile: &[Lanes], densities: &[Density]) {
        let mut highest = Lanes::splat(f64::MIN);
        for (k, density) in densities.iter().enumerate() {
            let q = mahalanobis(tile, density, &mut self.offsets);
            let log_density = match density.freedom {
                None => q * -0.5,
                Some(freedom) => (q * freedom.recip() + 1.0).ln() * (-0.5 * (freedom + tile.len() as f64)),
            } + density.log_peak;
            (self.distances[k], self.shares[k]) = (q, log_density);
            highest = highest.max(log_density);
        }
        let mut total = Lanes::default();
        self.active.clear();
        for (k, share) in self.shares.iter_mut().enumerate() {
            let relative = *share - highest;
            if Lanes::splat(-NEGLIGIBLE).any_below(&relative) {
                *share = relative.exp();
                total = total + *share;
                self.active.push(k);
            }
        }
        (self.highest, self.total) = (highest, total);
    }
}

/// |L⁻¹ (x - mean)|², by forward substitution.
#[inline(always)]
fn mahalanobis(tile: &[Lanes], density: &Density, whitened: &mut [Lanes]) -> Lanes {
    let axes = tile.iter().zip(&density.mean).zip(&density.inverse_scales);
    let mut sum = Lanes::default();
    if density.factor.is_empty() {
        for ((&x, &mean), &inverse_scale) in axes {
            sum = sum + ((x - mean) * inverse_scale).squared();
        }
        return sum;
    }
    let mut factor = density.factor.as_slice();
    for (axis, ((&x, &mean), &inverse_scale)) in axes.enumerate() {
        let row;
        (row, factor) = factor.split_at(axis);
        let mut residual = x - mean;
        for (&earlier, &loading) in whitened.iter().zip(row) {
            residual = residual - earlier * loading;
        }
        whitened[axis] = residual * inverse_scale;
        sum = sum + whitened[axis].squared();
    }
    sum
}

/// A component's totals are laid out as the fields of [`Moments`]; this many come before `first`.
const SCALARS: usize = 3 + TAIL_FREEDOMS.len();

#[inline(always)]
fn add_scalars(totals: &mut [Total], r: Lanes, w: Lanes, q: Lanes, wanted: Wanted) {
    totals[0].add(r);
    totals[1].add(w);
    if wanted.tails {
        totals[2].add(r * q);
        for (total, freedom) in totals[3..].iter_mut().zip(TAIL_FREEDOMS) {
            total.add(r * (q * freedom.recip() + 1.0).ln());
        }
    }
}

#[inline(always)]
fn add_offsets(totals: &mut [Total], w: Lanes, offsets: &[Lanes], wanted: Wanted) {
    let (first, mut second) = totals.split_at_mut(offsets.len());
    for (axis, first) in first.iter_mut().enumerate() {
        let weighted = w * offsets[axis];
        first.add(weighted);
        let partners = &offsets[if wanted.products { 0 } else { axis }..=axis];
        let row;
        (row, second) = second.split_at_mut(partners.len());
        for (total, &partner) in row.iter_mut().zip(partners) {
            total.add(weighted * partner);
        }
    }
}

fn moments(totals: &[Total], axes: usize) -> Moments {
    let values = |totals: &[Total]| totals.iter().map(Total::value).collect();
    Moments {
        count: totals[0].value(),
        weight: totals[1].value(),
        distance: totals[2].value(),
        tails: std::array::from_fn(|index| totals[3 + index].value()),
        first: values(&totals[SCALARS..SCALARS + axes]),
        second: values(&totals[SCALARS + axes..]),
    }
}

vectorised! {
    /// The E-step on a range of tiles, with the sums for the next M-step.
    pub fn accumulate(tiles: &Tiles, range: Range<usize>, densities: &[Density], wanted: Wanted) -> Sums {
        let axes = tiles.axes();
        let stride = SCALARS + axes + if wanted.products { axes * (axes + 1) / 2 } else { axes };
        let mut totals = vec![Total::default(); densities.len() * stride];
        let (mut log_likelihood, mut doubt) = (Total::default(), Total::default());
        let mut posterior = Posterior::new(densities.len(), axes);
        for index in range {
            let (tile, present) = (tiles.tile(index), tiles.present(index));
            posterior.update(tile, densities);
            let log_total = posterior.total.ln();
            log_likelihood.add((posterior.highest + log_total) * present);
            doubt.add(log_total * present);
            let normaliser = present / posterior.total;
            for &k in &posterior.active {
                let (r, q) = (posterior.shares[k] * normaliser, posterior.distances[k]);
                let w = match densities[k].freedom {
                    None => r,
                    Some(freedom) => r * (freedom + axes as f64) / (q + freedom),
                };
                for ((offset, &x), &mean) in posterior.offsets.iter_mut().zip(tile).zip(&densities[k].mean) {
                    *offset = x - mean;
                    keep_in_lanes();
                }
                let (scalars, vectors) = totals[k * stride..][..stride].split_at_mut(SCALARS);
                add_scalars(scalars, r, w, q, wanted);
                add_offsets(vectors, w, &posterior.offsets, wanted);
            }
        }
        Sums {
            log_likelihood: log_likelihood.value(),
            doubt: doubt.value(),
            moments: totals.chunks(stride).map(|totals| moments(totals, axes)).collect(),
        }
    }

    /// Writes a row of responsibilities for each point from tile `first` on, and its least squared
    /// Mahalanobis distance. A negligible responsibility is 0, whatever else is in the tile.
    pub fn classify(
        tiles: &Tiles,
        first: usize,
        densities: &[Density],
        responsibilities: &mut [f64],
        distances: &mut [f64],
    ) {
        let k = densities.len();
        let threshold = (-NEGLIGIBLE).exp() * 1.001;
        let mut posterior = Posterior::new(k, tiles.axes());
        let outputs = responsibilities.chunks_mut(k * LANES).zip(distances.chunks_mut(LANES));
        for (index, (rows, distances)) in outputs.enumerate() {
            posterior.update(tiles.tile(first + index), densities);
            let (mut total, mut least) = (Lanes::default(), Lanes::splat(f64::INFINITY));
            for &component in &posterior.active {
                let share = &mut posterior.shares[component];
                *share = share.map(|share| if share > threshold { share } else { 0.0 });
                total = total + *share;
            }
            for &q in &posterior.distances {
                least = q.min(least);
            }
            distances.copy_from_slice(&least.0[..distances.len()]);
            rows.fill(0.0);
            for &component in &posterior.active {
                for (row, r) in rows.chunks_mut(k).zip((posterior.shares[component] / total).0) {
                    row[component] = r;
                }
            }
        }
    }
}
