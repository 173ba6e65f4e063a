//! Counting calls by variant and by sample.

use super::{LOW, MISSING, word};
use crate::{data::Coding, kernel::vectorised};

/// The bytes that count as heterozygous: an ALT fraction from an eighth to seven eighths.
const HETEROZYGOUS: std::ops::RangeInclusive<u8> = Coding::BYTE_SCALE / 8..=Coding::BYTE_SCALE / 8 * 7;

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
        let bytes = missing.len().div_ceil(4);
        let filler = vec![0; bytes];
        // A byte counts up to 255 rows for one sample. There is a run of them for each of the four
        // places of a call in its byte, first for missing calls and then for heterozygous ones.
        let mut tallies = vec![0_u8; 8 * bytes];
        let mut sums = [vec![0_u8; bytes], vec![0_u8; bytes]];
        for rows in rows.chunks(255) {
            tallies.fill(0);
            for three in rows.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|index| &three.get(index).copied().unwrap_or(&filler)[..bytes]);
                let [absent, mixed] = &mut sums;
                for ((((&a, &b), &c), absent), mixed) in a.iter().zip(b).zip(c).zip(absent).zip(mixed) {
                    *absent = (a & !(a >> 1) & 0x55) + (b & !(b >> 1) & 0x55) + (c & !(c >> 1) & 0x55);
                    *mixed = (!a & a >> 1 & 0x55) + (!b & b >> 1 & 0x55) + (!c & c >> 1 & 0x55);
                }
                for (run, tallies) in tallies.chunks_exact_mut(bytes).enumerate() {
                    for (tally, &sum) in tallies.iter_mut().zip(&sums[run / 4]) {
                        *tally += sum >> (run % 4 * 2) & 3;
                    }
                }
            }
            for (sample, (missing, heterozygous)) in missing.iter_mut().zip(&mut *heterozygous).enumerate() {
                *missing += u64::from(tallies[sample % 4 * bytes + sample / 4]);
                *heterozygous += u64::from(tallies[(4 + sample % 4) * bytes + sample / 4]);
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
