//! Sums along and across rows of calls.

use std::hint::select_unpredictable as pick;

use crate::kernel::{
    Coding,
    simd::{keep_in_lanes, padded, prefetch, vectorised},
};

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

    /// Adds to each sample's sum, for each row, the row's level for the sample's code.
    pub fn add_levels(rows: &[(&[u8], [f32; 4])], sums: &mut [f64]) {
        for (index, sums) in sums.chunks_mut(64).enumerate() {
            // Plane `k` has the `k`th sample of each byte.
            let mut planes = [[0.0f32; 16]; 4];
            for &(row, levels) in rows {
                prefetch(row, 16 * index + 128);
                let bytes = padded::<16>(row, 16 * index);
                for (k, plane) in planes.iter_mut().enumerate() {
                    keep_in_lanes();
                    for lane in 0..16 {
                        let (low, high) = (bytes[lane] & 1 << (2 * k) != 0, bytes[lane] & 2 << (2 * k) != 0);
                        let (if_low, unless_low) = (pick(high, levels[3], levels[1]), pick(high, levels[2], levels[0]));
                        plane[lane] += pick(low, if_low, unless_low);
                    }
                }
            }
            for (sample, sum) in sums.iter_mut().enumerate() {
                *sum += f64::from(planes[sample % 4][sample / 4]);
            }
        }
    }

    /// For a row of a byte a call, adds `((byte - centre) × unit)²` to a sample's square, or 1 to its gaps.
    pub fn add_byte_totals(row: &[u8], scaling: (f32, f32), squares: &mut [f64], gaps: &mut [f64]) {
        let (centre, unit) = scaling;
        for ((&byte, square), gaps) in row.iter().zip(squares).zip(gaps) {
            let (z, is_missing) = ((f32::from(byte) - centre) * unit, byte == Coding::BYTE_MISSING);
            *square += f64::from(pick(is_missing, 0.0, z * z));
            *gaps += pick(is_missing, 1.0, 0.0);
        }
    }
}
