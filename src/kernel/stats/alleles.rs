//! Counting the calls of groups of samples in a row of packed genotypes.

use crate::kernel::simd::vectorised;

/// 256 packed calls.
pub type Calls = [u64; 8];

/// The members of one group, as the low bit of each of their calls.
#[derive(Clone, Debug, Default)]
pub struct Members {
    /// The stretches of 256 calls that hold any, so that many groups cost little more than few.
    stretches: Vec<(usize, Calls)>,
}

impl Members {
    /// Marks `samples`, which are in order.
    pub fn new(samples: &[usize]) -> Self {
        let stretch = |samples: &[usize]| {
            let mut mask = Calls::default();
            samples.iter().for_each(|sample| mask[sample % 256 / 32] |= 1 << (sample % 32 * 2));
            (samples[0] / 256, mask)
        };
        Self { stretches: samples.chunk_by(|a, b| a / 256 == b / 256).map(stretch).collect() }
    }
}

vectorised! {
    /// For each group, how many of its calls are missing, heterozygous and homozygous for REF.
    pub fn count_calls(row: &[Calls], groups: &[&Members], counts: &mut [[u32; 3]]) {
        // The three counts share a lane, 21 bits each, so that one sum across lanes serves all.
        const FIELD: u64 = (1 << 21) - 1;
        for (group, counts) in groups.iter().zip(counts) {
            *counts = [0; 3];
            for stretches in group.stretches.chunks(4096) {
                let mut lanes = [0u64; 8];
                for (index, mask) in stretches {
                    let calls = &row[*index];
                    for lane in 0..8 {
                        let (low, high) = (calls[lane] & mask[lane], calls[lane] >> 1 & mask[lane]);
                        lanes[lane] += u64::from((low & !high).count_ones())
                            | u64::from((high & !low).count_ones()) << 21
                            | u64::from((low & high).count_ones()) << 42;
                    }
                }
                let sum: u64 = lanes.iter().sum();
                for (field, count) in counts.iter_mut().enumerate() {
                    *count += (sum >> (21 * field) & FIELD) as u32;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::kernel::{Width, tree::seeded};

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn each_width_counts_as_a_plain_loop_does(samples in vec((0u64..4, 0usize..3), 1..900)) {
            let mut row = vec![Calls::default(); samples.len().div_ceil(256)];
            let (mut members, mut expected) = ([const { Vec::new() }; 3], [[0; 3]; 3]);
            for (sample, &(code, group)) in samples.iter().enumerate() {
                row.as_flattened_mut()[sample / 32] |= code << (sample % 32 * 2);
                members[group].push(sample);
                if code > 0 {
                    expected[group][code as usize - 1] += 1;
                }
            }
            let masks = members.each_ref().map(|group| Members::new(group));
            for width in Width::available() {
                let mut counts = [[9; 3]; 3];
                count_calls(width, &row, &masks.each_ref(), &mut counts);
                prop_assert_eq!(counts, expected);
            }
        }
    }
}
