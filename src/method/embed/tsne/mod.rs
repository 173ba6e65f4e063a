//! t-SNE (van der Maaten and Hinton 2008) in two dimensions, with exact neighbours and Barnes-Hut
//! repulsion (van der Maaten 2014).
//!
//! ```
//! use ndarray::Array2;
//! use popscape::{Silent, method::embed::tsne::{TsneParams, embed}};
//!
//! let points = Array2::from_shape_fn((40, 3), |(i, j)| (i / 20 * 100 + i * (j + 3) % 7) as f64);
//! let map = embed(points.view(), None, &TsneParams::default(), 1, &Silent)?;
//! assert_eq!(map.coordinates.dim(), (40, 2));
//! # Ok::<(), popscape::Error>(())
//! ```

mod affinities;
mod descent;
mod repulsion;

use clap::ValueEnum;
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use self::{affinities::Affinities, descent::Descent};
use crate::{
    Error, Progress, Result,
    kernel::linalg::{orthonormal_basis, product},
    params::{default_from_flags, require},
};

/// Where the points begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// On their first two principal components, which keeps the broad layout
    Pca,
    /// Anywhere
    Random,
}

/// How a t-SNE map is made.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "t-SNE")]
pub struct TsneParams {
    /// The effective number of neighbours of each sample; at most a third of the samples
    #[arg(long, value_name = "N", default_value_t = 30.0)]
    pub perplexity: f64,
    /// Steps of gradient descent, of which the first quarter are exaggerated
    #[arg(id = "tsne-iterations", long = "tsne-iterations", value_name = "N", default_value_t = 1000)]
    pub iterations: usize,
    /// How much stronger attraction is in those first steps
    #[arg(long, value_name = "FACTOR", default_value_t = 12.0)]
    pub exaggeration: f64,
    /// Where the samples begin
    #[arg(id = "tsne-start", long = "tsne-start", value_name = "START", default_value = "pca")]
    pub start: Start,
}
default_from_flags!(TsneParams);

impl TsneParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require((1.0..=10_000.0).contains(&self.perplexity), "--perplexity", "from 1 to 10000")?;
        require((1..=100_000).contains(&self.iterations), "--tsne-iterations", "from 1 to 100000")?;
        require((1.0..=100.0).contains(&self.exaggeration), "--exaggeration", "from 1 to 100")
    }

    /// The perplexity that `points` points allow.
    pub fn perplexity_for(&self, points: usize) -> f64 {
        self.perplexity.min((points.saturating_sub(1) as f64 / 3.0).max(1.0))
    }

    /// About how many bytes a map of `points` points on `axes` axes needs.
    pub fn bytes_for(&self, points: usize, axes: usize) -> u64 {
        (points as f64 * (140.0 * self.perplexity_for(points) + 16.0 * axes as f64 + 200.0)) as u64
    }
}

/// A finished map.
#[derive(Clone, Debug, PartialEq)]
pub struct TsneMap {
    /// Points × 2.
    pub coordinates: Array2<f64>,
    /// The Kullback-Leibler divergence of the map's affinities from the data's.
    pub kl_divergence: f64,
}

/// Maps the rows of `points`, which must be finite. The first two columns of `start`, at any scale,
/// take the place of [`TsneParams::start`].
pub fn embed(
    points: ArrayView2<f64>,
    start: Option<ArrayView2<f64>>,
    params: &TsneParams,
    seed: u64,
    progress: &dyn Progress,
) -> Result<TsneMap> {
    params.check()?;
    let n = points.nrows();
    if n < 4 {
        return Err(Error::Unsuitable(format!("t-SNE needs at least 4 samples and there are {n}")));
    }
    require(start.is_none_or(|start| start.nrows() == n), "the start of t-SNE", "one row a point")?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let layout = match (start, params.start) {
        (Some(start), _) => start.to_owned(),
        (None, Start::Pca) => principal_plane(points, &mut rng),
        (None, Start::Random) => Array2::from_shape_simple_fn((n, 2), || rng.sample(StandardNormal)),
    };
    progress.start(params.iterations as u64);
    let affinities = Affinities::new(points, params.perplexity_for(n));
    let mut descent = Descent::new(&affinities, shrunk(layout.view(), &mut rng));
    let early = params.iterations / 4;
    descent.run(early, params.exaggeration as f32, 0.5, progress);
    descent.run(params.iterations - early, 1.0, 0.8, progress);
    Ok(descent.finish())
}

/// The scores on the first two principal components, near enough, by subspace iteration.
fn principal_plane(points: ArrayView2<f64>, rng: &mut impl Rng) -> Array2<f64> {
    let centred = &points - points.mean_axis(Axis(0)).expect("there are points");
    let axes = points.ncols();
    let mut basis = Array2::from_shape_fn((axes, axes.min(2)), |(axis, column)| {
        f64::from(axis == column) + 1e-3 * rng.sample::<f64, _>(StandardNormal)
    });
    for _ in 0..12 {
        basis = orthonormal_basis(product(centred.t(), product(centred.view(), basis.view()).view()).view());
    }
    product(centred.view(), basis.view())
}

/// A layout at the tiny scale from which t-SNE unfolds best (Kobak and Berens 2019), with enough
/// noise to part points that coincide or lie on a line.
fn shrunk(layout: ArrayView2<f64>, rng: &mut impl Rng) -> Vec<[f32; 2]> {
    let plane = layout.slice(s![.., ..layout.ncols().min(2)]);
    let centred = &plane - plane.mean_axis(Axis(0)).expect("there are points");
    let scale = 1e-4 / centred.std(0.0).max(1e-150);
    let mut place = |row: usize, axis: usize| {
        (centred.get((row, axis)).unwrap_or(&0.0) * scale + 1e-6 * rng.sample::<f64, _>(StandardNormal))
            as f32
    };
    (0..layout.nrows()).map(|row| [place(row, 0), place(row, 1)]).collect()
}
