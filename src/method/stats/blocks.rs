//! Blocks of variants that are nearly independent of each other.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{data::Variants, method::prepare::genotypes::Window};

/// Longer than linkage reaches in most genomes.
const USUAL_SIZE: u64 = 5_000_000;
/// Loci are joined into this many blocks. That is enough for a standard error, and it keeps together
/// neighbours in the file, which may be linked though nothing says so.
const BLOCKS_OF_LOCI: usize = 50;

/// How the variants were cut into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blocking {
    /// Stretches of the size that was asked for, or of the usual one.
    Stretches(Window),
    /// Shorter stretches, since the usual ones would have been too few.
    Shortened(Window),
    /// Whole tags, short contigs or unplaced variants, joined in the order of the file if they are many.
    Loci,
}

impl Blocking {
    /// With fewer blocks, a standard error is itself too uncertain.
    pub const MIN_BLOCKS: usize = 20;

    /// Cuts variants that are sorted by their place into blocks of `size`, or of a size that suits them.
    pub(super) fn cut(variants: &Variants, size: Option<Window>) -> (Self, Vec<Range<usize>>) {
        if let Some(size) = size {
            return (Self::Stretches(size), stretches(variants, size));
        }
        let (mut bases, mut blocks) = (USUAL_SIZE, stretches(variants, Window::Bases(USUAL_SIZE)));
        while even_blocks(&blocks) < Self::MIN_BLOCKS as f64 && blocks.len() < variants.len() && bases > 1 {
            bases = next_round_size(bases);
            blocks = stretches(variants, Window::Bases(bases));
        }
        let is_locus = |block: &&Range<usize>| {
            let (contig, position) = variants.locus(block.start);
            let beside =
                [block.start.wrapping_sub(1), block.end].into_iter().filter(|&other| other < variants.len());
            position == 0 || beside.into_iter().all(|other| variants.locus(other).0 != contig)
        };
        if 2 * blocks.iter().filter(is_locus).count() > blocks.len() {
            let share = |block: &Range<usize>| block.start * BLOCKS_OF_LOCI / variants.len();
            let runs = blocks.chunk_by(|a, b| blocks.len() > BLOCKS_OF_LOCI && share(a) == share(b));
            return (Self::Loci, runs.map(|run| run[0].start..run[run.len() - 1].end).collect());
        }
        let kind = if bases < USUAL_SIZE { Self::Shortened } else { Self::Stretches };
        (kind(Window::Bases(bases)), blocks)
    }
}

/// A block starts with each contig, and at the first variant that lies `size` or more past the start
/// of the last. A variant at position 0 is unplaced, so that nothing is known to be near it.
fn stretches(variants: &Variants, size: Window) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for variant in 0..variants.len() {
        let (contig, position) = variants.locus(variant);
        let is_near = |block: &&mut Range<usize>| {
            let (first_contig, first_position) = variants.locus(block.start);
            first_contig == contig
                && match size {
                    Window::Bases(bases) => first_position > 0 && position - first_position < bases,
                    Window::Variants(most) => (block.len() as u64) < most,
                }
        };
        match blocks.last_mut().filter(is_near) {
            Some(block) => block.end += 1,
            None => blocks.push(variant..variant + 1),
        }
    }
    blocks
}

/// The number of equal blocks that these are worth: a few long contigs outweigh any number of scraps.
fn even_blocks(blocks: &[Range<usize>]) -> f64 {
    let sum = |power: i32| blocks.iter().map(|block| (block.len() as f64).powi(power)).sum::<f64>();
    sum(1).powi(2) / sum(2)
}

/// The next of 5, 2, 1, 0.5 and so on.
fn next_round_size(size: u64) -> u64 {
    if size / 10_u64.pow(size.ilog10()) == 5 { size / 5 * 2 } else { size / 2 }
}

/// Up to `blocks` runs of equal length that cover `variants`.
pub fn equal_blocks(variants: usize, blocks: usize) -> Vec<Range<usize>> {
    let blocks = blocks.min(variants);
    (0..blocks).map(|block| block * variants / blocks..(block + 1) * variants / blocks).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Variant;

    fn cut(count: u64, place: impl Fn(u64) -> (u64, u64)) -> (Blocking, Vec<Range<usize>>) {
        let mut variants = Variants::default();
        for (contig, position) in (0..count).map(place) {
            variants.push(Variant {
                contig: contig as u32,
                position,
                id: ".",
                reference: "A",
                alternate: "G",
            });
        }
        Blocking::cut(&variants, None)
    }

    #[test]
    fn chromosomes_are_cut_every_5_mb_and_a_short_one_more_often() {
        let (blocking, blocks) = cut(2000, |i| (i / 500, 1 + i % 500 * 100_000));
        assert_eq!(
            (blocking, blocks),
            (Blocking::Stretches(Window::Bases(USUAL_SIZE)), equal_blocks(2000, 40))
        );
        let (blocking, blocks) = cut(3000, |i| (0, 1 + i * 1000));
        assert_eq!((blocking, blocks.len()), (Blocking::Shortened(Window::Bases(100_000)), 30));
    }

    #[test]
    fn tags_stay_whole_and_unplaced_variants_stay_with_their_neighbours() {
        let (blocking, blocks) = cut(3003, |i| (i / 7, 1 + i % 7));
        assert_eq!((blocking, blocks.len()), (Blocking::Loci, 50));
        assert!(blocks.iter().all(|block| block.start % 7 == 0));
        assert_eq!(cut(3000, |_| (0, 0)), (Blocking::Loci, equal_blocks(3000, 50)));
    }

    #[test]
    fn a_few_variants_are_a_block_each() {
        assert_eq!(cut(5, |i| (0, 1 + i)).1.len(), 5);
        assert_eq!(cut(5, |_| (0, 7)).1.len(), 1);
    }
}
