//! The sums of a statistic's terms in each block of variants, for any number of sets of groups.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

use super::GroupCalls;
use crate::{
    Progress,
    data::stats::distinct,
    kernel::{
        Width,
        stats::{FrequencyBatch, Terms},
    },
};

/// The side of a tile of pairs. A chunk of pairs in tiles takes in few groups, which saves tallying.
const TILE: usize = 64;

/// Every pair of `groups`, the earlier first.
pub(crate) fn pairs_in_tiles(groups: usize) -> Vec<[u32; 2]> {
    let bands = (0..groups).step_by(TILE).map(|start| start..groups.min(start + TILE));
    let with_earlier = |band: Range<usize>| {
        (0..band.end).flat_map(move |a| (band.start.max(a + 1)..band.end).map(move |b| [a as u32, b as u32]))
    };
    bands.flat_map(with_earlier).collect()
}

/// The sums of a chunk of sets.
pub(crate) struct BlockSums<'a> {
    /// Blocks × terms × sets.
    sums: ArrayView3<'a, f32>,
}

impl BlockSums<'_> {
    /// The memory that the sums of one chunk take.
    pub const BYTES: usize = 16 << 20;

    /// Blocks × sets.
    pub fn of_term(&self, term: usize) -> ArrayView2<'_, f32> {
        self.sums.index_axis(Axis(1), term)
    }

    /// Each set's sum of a term over all blocks.
    pub fn totals(&self, term: usize) -> Vec<f64> {
        let mut totals = vec![0.0; self.sums.dim().2];
        for row in self.of_term(term).rows() {
            totals
                .iter_mut()
                .zip(row.to_slice().expect("rows are contiguous"))
                .for_each(|(total, &x)| *total += f64::from(x));
        }
        totals
    }
}

impl GroupCalls<'_> {
    /// Sums `terms` for as many `sets` at a time as [`BlockSums::BYTES`] allows, and hands each such
    /// chunk to `take`. So memory does not grow with the sets times the blocks.
    pub(crate) fn sum<const N: usize, const K: usize>(
        &self,
        terms: Terms<N, K>,
        sets: &[[u32; N]],
        blocks: &[Range<usize>],
        progress: &dyn Progress,
        mut take: impl FnMut(&[[u32; N]], BlockSums),
    ) {
        let per_chunk = (BlockSums::BYTES / (size_of::<f32>() * K * blocks.len().max(1))).max(1);
        let mut sums = vec![0.0; blocks.len() * K * per_chunk.min(sets.len())];
        progress.start(sets.len() as u64);
        for chunk in sets.chunks(per_chunk) {
            let (groups, places) = distinct(chunk.as_flattened().iter().copied());
            let places: Vec<u32> = places.into_iter().map(|place| place as u32).collect();
            let sums = &mut sums[..blocks.len() * K * chunk.len()];
            let scratch =
                || (self.reader(groups.iter().map(|&group| group as usize)), FrequencyBatch::default());
            sums.par_chunks_mut(K * chunk.len()).zip(blocks).for_each_init(
                scratch,
                |(reader, batch), (sums, block)| {
                    sums.fill(0.0);
                    for start in block.clone().step_by(FrequencyBatch::MAX_VARIANTS) {
                        let variants = start..block.end.min(start + FrequencyBatch::MAX_VARIANTS);
                        batch.reset(groups.len(), variants.len());
                        for variant in variants {
                            reader.read(variant, |group, called| {
                                batch.set(group, variant - start, called.tally())
                            });
                        }
                        batch.estimate(Width::widest());
                        let mut by_term = sums.chunks_mut(chunk.len());
                        let by_term = [(); K].map(|()| by_term.next().expect("each term has its sums"));
                        terms(Width::widest(), batch, places.as_chunks().0, by_term);
                    }
                    self.genotypes.done_with(block.clone());
                },
            );
            let sums = ArrayView3::from_shape((blocks.len(), K, chunk.len()), sums)
                .expect("the shape is that of the sums");
            take(chunk, BlockSums { sums });
            progress.advance(chunk.len() as u64);
        }
    }
}
