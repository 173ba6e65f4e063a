//! Distances between samples on blocks of their variants.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    Memory, Progress, Result, Silent,
    data::{Distances, Genotypes},
    method::{
        pairs::{self, Metric, PairSums},
        stats::equal_blocks,
    },
};

/// The most memory to spend on keeping each block's sums.
const MAX_SUMS_BYTES: u64 = 512 << 20;

/// Genotypes in blocks.
#[derive(Clone)]
pub(super) struct VariantBlocks<'a> {
    genotypes: &'a Genotypes,
    pub metric: Metric,
    pub blocks: Vec<Range<usize>>,
    /// Each block's sums, or none.
    sums: Vec<PairSums>,
}

impl<'a> VariantBlocks<'a> {
    pub fn new(genotypes: &'a Genotypes, metric: Metric, block_count: usize) -> Self {
        Self {
            genotypes,
            metric,
            blocks: equal_blocks(genotypes.variants().len(), block_count),
            sums: Vec::new(),
        }
    }

    fn select(&self, blocks: &[usize]) -> Genotypes {
        let variants: Vec<usize> = blocks.iter().flat_map(|&block| self.blocks[block].clone()).collect();
        self.genotypes.select_variants(&variants)
    }

    /// The same with each block summed beforehand, if a resample is then quicker: with few samples
    /// and many variants. The sums are whole numbers, so the distances do not change.
    pub fn summed(&self, memory: Memory) -> Result<Option<Self>> {
        let (samples, blocks) = (self.genotypes.samples().len(), self.blocks.len());
        // Adding up a block costs about as much as comparing this many variants.
        let break_even = (Distances::pairs(samples) / 30).min(1500);
        let fits = PairSums::bytes(samples) * blocks as u64 <= MAX_SUMS_BYTES.min(memory.0 / 4);
        if self.metric != Metric::Ibs || !fits || self.genotypes.variants().len() < break_even * blocks {
            return Ok(None);
        }
        let sum = |block| PairSums::of(&self.select(&[block]), memory, &Silent);
        Ok(Some(Self { sums: (0..blocks).into_par_iter().map(sum).collect::<Result<_>>()?, ..self.clone() }))
    }

    /// The distances on the `drawn` blocks, or on all.
    pub fn distances(
        &self,
        drawn: Option<&[usize]>,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Distances> {
        let resample = drawn.map(|drawn| match drawn.split_first().filter(|_| !self.sums.is_empty()) {
            None => self.select(drawn),
            Some((&first, rest)) => {
                let (mut total, mut samples_alone) = (self.sums[first].clone(), self.select(&[]));
                rest.iter().for_each(|&block| total.add(&self.sums[block]));
                total.attach_to(&mut samples_alone);
                samples_alone
            }
        });
        pairs::distances(resample.as_ref().unwrap_or(self.genotypes), self.metric, memory, progress)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Coding, Variant, Variants};

    #[test]
    fn summing_blocks_beforehand_changes_no_distance() {
        let mut variants = Variants::on(vec!["1".into()]);
        (0..500).for_each(|position| {
            variants.push(Variant { contig: 0, position, id: ".", reference: "A", alternate: "G" })
        });
        let rows =
            (0..1500u32).map(|byte| (byte.wrapping_mul(2_654_435_761) >> 13) as u8).collect::<Vec<u8>>();
        let samples: Vec<String> = (0..11).map(|sample| sample.to_string()).collect();
        let genotypes = Genotypes::new(samples, variants, Coding::Packed, rows);
        let plain = VariantBlocks::new(&genotypes, Metric::Ibs, 7);
        let summed = plain.summed(Memory::UNLIMITED).unwrap().unwrap();
        let on = |blocks: &VariantBlocks| {
            blocks.distances(Some(&[0, 2, 2, 2, 3, 6, 6]), Memory::UNLIMITED, &Silent)
        };
        assert_eq!(on(&summed).unwrap(), on(&plain).unwrap());
    }
}
