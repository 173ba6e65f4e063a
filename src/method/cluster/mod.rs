//! Clusters of samples, by Gaussian mixture, k-means or DBSCAN.
//!
//! [`ClusterParams::cluster`] gives the whole [`Analysis`]. The same parameters are a linfa estimator:
//!
//! ```
//! use linfa::{DatasetBase, traits::{Fit, Predict}};
//! use ndarray::array;
//! use popscape::method::cluster::{ClusterParams, KRange, Method};
//!
//! let points = DatasetBase::from(array![[3.0, 2.0], [2.0, 2.0], [4.0, -1.0]]);
//! for method in [Method::Kmeans, Method::Gmm] {
//!     let params = ClusterParams { method, k: Some(KRange::only(2)), ..ClusterParams::default() };
//!     let model = params.fit(&points)?;
//!     assert_eq!(model.predict(&array![[2.5, 2.1], [4.0, -2.0]]), array![0, 1]);
//! }
//! # Ok::<(), linfa::Error>(())
//! ```

mod agreement;
mod analysis;
mod border;
mod dbscan;
mod division;
mod elbow;
mod estimator;
mod join;
mod kmeans;
mod mixture;
mod model;
pub mod neighbours;
mod params;
mod partition;
mod points;
mod silhouette;
mod stability;
mod substructure;
mod summary;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use agreement::{CrossTable, Suspect, suspects};
pub use analysis::Analysis;
pub use mixture::{Component, Mixture, Spread};
pub use model::{Assignment, ClusterModel};
pub use params::{ClusterParams, Covariance, Criterion, KRange, Method, Tails};
pub use partition::Candidate;
pub use points::{Points, describe_axes};
pub use silhouette::Level;

/// A generator of its own for each task, so that no result depends on the order in which tasks run.
fn task_rng(seed: u64, task: [usize; 2]) -> Xoshiro256PlusPlus {
    let mix = |state: u64, part: usize| state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(part as u64);
    Xoshiro256PlusPlus::seed_from_u64(task.into_iter().fold(seed, mix))
}

/// At most `most` of `n` rows, drawn at random, in order.
fn some_rows(n: usize, most: usize, seed: u64) -> Vec<usize> {
    let mut rows = rand::seq::index::sample(&mut task_rng(seed, [n, most]), n, most.min(n)).into_vec();
    rows.sort_unstable();
    rows
}
