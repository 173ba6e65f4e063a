//! Agglomerative clustering by the updates of Lance and Williams (1967).
//!
//! Each row keeps a lower bound on its least distance and is searched again only when that bound is
//! the least of all, as in the generic algorithm of Müllner (2011). So the merges are those of the
//! naive method, in the same order, even where heights fall.

use std::{cmp::Reverse, collections::BinaryHeap};

use rayon::prelude::*;

use super::triangle::{self, Triangle};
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
    pub(super) fn update(self, to: [f32; 2], size: f64, sizes: [f64; 2], between: f64) -> f32 {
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
    let mut clusters = Clusters::new(distances);
    progress.start(distances.names.len() as u64 - 1);
    let merge = |_| {
        progress.advance(1);
        clusters.merge_nearest(linkage)
    };
    Ok(Dendrogram { merges: (1..distances.names.len()).map(merge).collect() })
}

/// An integer that sorts as the distance does.
fn rank(distance: f64) -> i64 {
    let magnitude = distance.abs().to_bits() as i64;
    if distance < 0.0 { -magnitude } else { magnitude }
}

struct Clusters<'a> {
    matrix: Triangle<'a>,
    sizes: Vec<f64>,
    /// 0 for a live slot. Minus infinity for a retired one, which puts it infinitely far away.
    offsets: Vec<f64>,
    /// Each slot under the rank of a lower bound on its row.
    queue: BinaryHeap<Reverse<(i64, usize)>>,
}

impl<'a> Clusters<'a> {
    fn new(distances: &'a Distances) -> Self {
        let items = distances.names.len();
        let (sizes, offsets) = (vec![1.0; items], vec![0.0; items]);
        let mut clusters =
            Self { matrix: Triangle::new(distances), sizes, offsets, queue: BinaryHeap::new() };
        clusters.fill_queue();
        clusters
    }

    fn least(&self, slot: usize) -> f64 {
        kernel::least(Width::widest(), self.matrix.row(slot), &self.offsets)
    }

    fn fill_queue(&mut self) {
        let slots = self.matrix.live().par_iter().with_min_len(256);
        self.queue = slots.map(|&slot| Reverse((rank(self.least(slot)), slot))).collect();
    }

    /// The nearest two slots, the older first, and their distance.
    fn nearest(&mut self) -> ([usize; 2], f64) {
        loop {
            let Reverse((bound, slot)) = self.queue.pop().expect("two clusters are left");
            if self.offsets[slot] != 0.0 {
                continue;
            }
            let least = self.least(slot);
            if rank(least) == bound {
                return ([kernel::position(self.matrix.row(slot), &self.offsets, least), slot], least);
            }
            if least.is_finite() {
                self.queue.push(Reverse((rank(least), slot)));
            }
        }
    }

    fn merge_nearest(&mut self, linkage: Linkage) -> Merge {
        let (pair, height) = self.nearest();
        let [left, right] = pair.map(|slot| self.matrix.node(slot));

        let [mut row, other] = self.matrix.retire(pair);
        linkage.update_row(&mut row, &other, &self.sizes, pair, height);
        pair.iter().for_each(|&slot| self.offsets[slot] = f64::NEG_INFINITY);
        let slot = self.matrix.push(&row);
        self.sizes.push(self.sizes[pair[0]] + self.sizes[pair[1]]);
        self.offsets.push(0.0);
        self.queue.push(Reverse((rank(self.least(slot)), slot)));
        if let Some(kept) = self.matrix.compact() {
            (self.sizes, self.offsets) = (pick(&self.sizes, &kept), vec![0.0; kept.len()]);
            self.fill_queue();
        }
        Merge { left, right, height }
    }
}
