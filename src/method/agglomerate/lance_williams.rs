//! Clusters measured on a distance matrix, which the formula of Lance and Williams (1967) updates.

use rayon::prelude::*;

use super::{
    Clusters, Forest, Queued, agglomerate,
    triangle::{self, Triangle},
};
use crate::{
    Progress, Result,
    data::{Dendrogram, Distances, Merge, pick},
    kernel::{Width, tree as kernel},
};

/// How the distance between two clusters follows from those between their items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// The mean over all pairs: UPGMA.
    Average,
    /// The mean of the two merged clusters' distances, whatever their sizes: WPGMA.
    Weighted,
    /// The nearest pair.
    Single,
    /// The farthest pair.
    Complete,
    /// The growth in within-cluster variance, taking the distances as Euclidean (R's `ward.D2`).
    Ward,
    /// The distance between centroids, taking the distances as Euclidean.
    Centroid,
}

impl Linkage {
    /// The distance from a cluster of `size` items to the union of two others, given its distances
    /// to them, their sizes and the distance between them.
    #[inline(always)]
    pub(crate) fn update(self, to: [f32; 2], size: f64, sizes: [f64; 2], between: f64) -> f32 {
        let ([a, b], [na, nb]) = (to.map(f64::from), sizes);
        let root = |square: f64| square.max(0.0).sqrt();
        let (both, gap) = (na + nb, between * between);
        (match self {
            Self::Average => (na * a + nb * b) * both.recip(),
            Self::Weighted => (a + b) / 2.0,
            Self::Single => a.min(b),
            Self::Complete => a.max(b),
            Self::Ward => root(((na + size) * a * a + (nb + size) * b * b - size * gap) / (both + size)),
            Self::Centroid => root((na * a * a + nb * b * b - na * nb / both * gap) * both.recip()),
        }) as f32
    }

    /// Turns the row of one of `pair` into that of their union.
    fn update_row(self, row: &mut [f32], other: &[f32], sizes: &[f64], pair: [usize; 2], between: f64) {
        let merged = pair.map(|slot| sizes[slot]);
        // One loop for each linkage, so that each is vectorised.
        macro_rules! each {
            ($($linkage:ident),+) => {
                match self {
                    $(Self::$linkage => kernel::combine(Width::widest(), row, other, sizes, |to, size| {
                        Self::$linkage.update(to, size, merged, between)
                    }),)+
                }
            };
        }
        each!(Average, Weighted, Single, Complete, Ward, Centroid);
    }
}

/// Merges the two nearest clusters until one is left. Among equally near pairs, it takes the one
/// whose newer cluster is oldest, then the one whose older cluster is.
///
/// It needs at most 0.7 times the matrix's size in further memory.
///
/// ```
/// use popscape::{Silent, data::Distances, method::tree::{Linkage, linkage}};
///
/// let names = ["a", "b", "c"].map(String::from).to_vec();
/// let dendrogram = linkage(&Distances { names, lower: vec![2.0, 5.0, 7.0] }, Linkage::Average, &Silent)?;
/// assert_eq!(dendrogram.merges[1].height, 6.0);
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn linkage(distances: &Distances, linkage: Linkage, progress: &dyn Progress) -> Result<Dendrogram> {
    triangle::check(distances)?;
    let items = distances.names.len();
    let (sizes, offsets) = (vec![1.0; items], vec![0.0; items]);
    let clusters = LanceWilliams { linkage, matrix: Triangle::new(distances), sizes, offsets };
    let bounds: Vec<f64> =
        (0..items).into_par_iter().with_min_len(256).map(|item| clusters.least(item)).collect();
    let mut forest = Forest::new(items);
    bounds.into_iter().enumerate().for_each(|(item, bound)| forest.enqueue(item, bound));
    progress.start(items as u64 - 1);
    Ok(agglomerate(clusters, forest, progress))
}

/// The vectors have an entry for each slot of the matrix.
struct LanceWilliams<'a> {
    linkage: Linkage,
    matrix: Triangle<'a>,
    sizes: Vec<f64>,
    /// 0 for a live slot. Minus infinity for a retired one, which puts it infinitely far away.
    offsets: Vec<f64>,
}

impl LanceWilliams<'_> {
    /// The least distance to an older cluster. Adding 0 turns -0 into 0, so that the two tie in the queue.
    fn least(&self, slot: usize) -> f64 {
        kernel::least(Width::widest(), self.matrix.row(slot), &self.offsets) + 0.0
    }
}

impl Clusters for LanceWilliams<'_> {
    fn confirm(&mut self, Queued { bound, cluster }: Queued, forest: &mut Forest) -> Option<(usize, f64)> {
        let slot = self.matrix.slot(cluster);
        let least = self.least(slot);
        if least > bound {
            forest.enqueue(cluster, least);
            return None;
        }
        let row = self.matrix.row(slot);
        let nearest = kernel::position(row, &self.offsets, least);
        Some((self.matrix.node(nearest), row[nearest].into()))
    }

    fn merge(&mut self, merge: Merge, merged: usize, forest: &mut Forest) {
        let pair = [merge.left, merge.right].map(|cluster| self.matrix.slot(cluster));
        let [mut row, other] = self.matrix.retire(pair);
        self.linkage.update_row(&mut row, &other, &self.sizes, pair, merge.height);
        pair.iter().for_each(|&slot| self.offsets[slot] = f64::NEG_INFINITY);
        let slot = self.matrix.push(&row);
        self.sizes.push(self.sizes[pair[0]] + self.sizes[pair[1]]);
        self.offsets.push(0.0);
        forest.enqueue(merged, self.least(slot));
        if let Some(kept) = self.matrix.compact() {
            (self.sizes, self.offsets) = (pick(&self.sizes, &kept), vec![0.0; kept.len()]);
        }
    }
}
