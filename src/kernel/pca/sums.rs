//! Sums along and across rows of 2-bit calls.

use crate::kernel::{Width, vectorised};

vectorised! {
    /// How often each 2-bit code occurs among the calls whose low bit is set in `mask`.
    pub fn masked_counts(row: &[u8], mask: &[u8]) -> [u64; 4] {
        let (mut all, mut low, mut high, mut both) = (0, 0, 0, 0);
        let mut count = |calls: u64, mask: u64| {
            all += u64::from(mask.count_ones());
            low += u64::from((calls & mask).count_ones());
            high += u64::from((calls >> 1 & mask).count_ones());
            both += u64::from((calls & calls >> 1 & mask).count_ones());
        };
        let ((words, tail), (mask_words, mask_tail)) = (row.as_chunks(), mask.as_chunks());
        for (&calls, &mask) in words.iter().zip(mask_words) {
            count(u64::from_le_bytes(calls), u64::from_le_bytes(mask));
        }
        for (&calls, &mask) in tail.iter().zip(mask_tail) {
            count(calls.into(), mask.into());
        }
        [all + both - low - high, low - both, high - both, both]
    }

    fn add_levels(row: &[u8], levels: [f32; 4], planes: &mut [Vec<f32>; 4]) {
        for (k, plane) in planes.iter_mut().enumerate() {
            for (sum, &byte) in plane.iter_mut().zip(row) {
                let (low, high) = (byte & 1 << (2 * k) != 0, byte & 2 << (2 * k) != 0);
                let (if_low, unless_low) = if high { (levels[3], levels[2]) } else { (levels[1], levels[0]) };
                *sum += if low { if_low } else { unless_low };
            }
        }
    }
}

/// For each sample, a sum over rows of a number that depends on the row and the sample's code.
pub struct CodeSums {
    width: Width,
    /// Plane `k` has the `k`th sample of each byte.
    planes: [Vec<f32>; 4],
}

impl CodeSums {
    /// Sums of no rows.
    pub fn new(width: Width, samples: usize) -> Self {
        Self { width, planes: std::array::from_fn(|_| vec![0.0; samples.div_ceil(4)]) }
    }

    /// Adds `levels[code]` to each sample's sum.
    pub fn add(&mut self, row: &[u8], levels: [f32; 4]) {
        add_levels(self.width, row, levels, &mut self.planes);
    }

    /// One sample's sum.
    pub fn of(&self, sample: usize) -> f64 {
        self.planes[sample % 4][sample / 4].into()
    }
}
