//! Counting calls by variant and by sample.

use super::{LOW, MISSING, word};
use crate::kernel::{
    Coding,
    simd::{Bits, vectorised},
};

/// The bytes that count as heterozygous: an ALT fraction from an eighth to seven eighths.
const HETEROZYGOUS: std::ops::RangeInclusive<u8> = Coding::BYTE_SCALE / 8..=Coding::BYTE_SCALE / 8 * 7;

/// Gives `visit` each of the first `samples` calls of a packed row whose code is not `usual`.
#[inline]
pub fn calls_other_than(row: &[u8], samples: usize, usual: u64, mut visit: impl FnMut(usize, u32)) {
    for index in 0..samples.div_ceil(32) {
        let calls = word(row, index);
        let changed = calls ^ (usual * LOW);
        let mut others = (changed | changed >> 1) & LOW;
        while others != 0 {
            let bit = others.trailing_zeros();
            let sample = 32 * index + bit as usize / 2;
            if sample < samples {
                visit(sample, (calls >> bit & 3) as u32);
            }
            others &= others - 1;
        }
    }
}

vectorised! {
    /// How many of the first `samples` calls of a packed row have each of the four codes.
    pub fn allele_counts(row: &[u8], samples: usize) -> [u32; 4] {
        let (mut low, mut high, mut both) = (0, 0, 0);
        let mut add = |calls: u64| {
            low += u64::from((calls & LOW).count_ones());
            high += u64::from((calls & !LOW).count_ones());
            both += u64::from((calls & calls >> 1 & LOW).count_ones());
        };
        for &bytes in &row.as_chunks().0[..samples / 32] {
            add(u64::from_le_bytes(bytes));
        }
        add(word(row, samples / 32) & !(u64::MAX << (samples % 32 * 2)));
        [samples as u64 + both - low - high, low - both, high - both, both].map(|count| count as u32)
    }

    /// How many calls of a row of bytes are not missing, and their sum.
    pub fn byte_totals(row: &[u8]) -> (u32, u64) {
        let (mut missing, mut total) = (0, 0);
        for calls in row.chunks(1 << 16) {
            let (mut absent, mut sum) = (0_u32, 0_u32);
            for &call in calls {
                absent += u32::from(call == MISSING);
                sum += u32::from(call);
            }
            missing += absent;
            total += u64::from(sum - absent * u32::from(MISSING));
        }
        (row.len() as u32 - missing, total)
    }

    /// Adds each sample's missing and heterozygous calls in these packed rows to its counts.
    pub fn count_packed_samples(rows: &[&[u8]], missing: &mut [u64], heterozygous: &mut [u64]) {
        const NIBBLES: u64 = 0x1111_1111_1111_1111;
        const BYTES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        // A nibble counts 15 rows for one sample, and then a byte 255. Each word of calls has eight
        // words of such bytes: one for each place in a byte, for missing and then heterozygous calls.
        let mut tallies = vec![[Bits::default(); 8]; missing.len().div_ceil(256)];
        for rows in rows.chunks(255) {
            tallies.fill(Default::default());
            for rows in rows.chunks(15) {
                for (strip, tallies) in tallies.iter_mut().enumerate() {
                    let mut nibbles = [[0; 8]; 4];
                    for row in rows {
                        let calls = Bits::of_row(row, strip).0;
                        let absent: [u64; 8] = std::array::from_fn(|i| calls[i] & !(calls[i] >> 1));
                        let mixed: [u64; 8] = std::array::from_fn(|i| !calls[i] & calls[i] >> 1);
                        let add = |sums: [u64; 8], flags: [u64; 8], shift: u32| {
                            std::array::from_fn(|i| sums[i] + (flags[i] >> shift & NIBBLES))
                        };
                        let [a, b, c, d] = nibbles;
                        nibbles = [add(a, absent, 0), add(b, absent, 2), add(c, mixed, 0), add(d, mixed, 2)];
                    }
                    for (index, tally) in tallies.iter_mut().enumerate() {
                        let (nibbles, shift) = (nibbles[index / 4 * 2 + index % 2], index % 4 / 2 * 4);
                        tally.0 = std::array::from_fn(|i| tally.0[i] + (nibbles[i] >> shift & BYTES));
                    }
                }
            }
            for (counts, first) in [(&mut *missing, 0), (&mut *heterozygous, 4)] {
                for (counts, tallies) in counts.chunks_mut(256).zip(&tallies) {
                    let places: [[u8; 64]; 4] = std::array::from_fn(|place| bytemuck::cast(tallies[first + place].0.map(u64::to_le)));
                    let in_order: [[u8; 4]; 64] = std::array::from_fn(|byte| [0, 1, 2, 3].map(|place| places[place][byte]));
                    counts.iter_mut().zip(in_order.as_flattened()).for_each(|(count, &more)| *count += u64::from(more));
                }
            }
        }
    }

    /// Adds each sample's missing and heterozygous calls in these rows of bytes to its counts.
    pub fn count_byte_samples(rows: &[&[u8]], missing: &mut [u64], heterozygous: &mut [u64]) {
        for &row in rows {
            for ((call, missing), heterozygous) in row.iter().zip(&mut *missing).zip(&mut *heterozygous) {
                *missing += u64::from(*call == MISSING);
                *heterozygous += u64::from(HETEROZYGOUS.contains(call));
            }
        }
    }
}
