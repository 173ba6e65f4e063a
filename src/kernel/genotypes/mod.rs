//! Inner loops on genotype calls.
//!
//! A packed call is two bits, as in [`crate::data::Coding::Packed`]; its low bit is in the even place.

mod calls;
mod counts;
mod fields;
pub(super) mod lanes;
mod linkage;
mod panels;
mod pick;

pub use calls::{bcf_diploid_calls, diploid_calls, pack_bytes};
pub use counts::{allele_counts, byte_totals, calls_other_than, count_byte_samples, count_packed_samples};
pub use fields::find_fields;
pub use linkage::{BitRow, ByteRow, Moments, byte_differences};
pub use panels::{Overlap, PANEL, Panels, Tile};
pub use pick::SamplePicker;

use crate::data::Coding;

/// The low bit of each packed call; as calls, all missing.
const LOW: u64 = 0x5555_5555_5555_5555;
const MISSING: u8 = Coding::BYTE_MISSING;

/// The 32 calls from byte `8 * index` of a row, with zeros past its end.
#[inline(always)]
fn word(row: &[u8], index: usize) -> u64 {
    let rest = row.get(8 * index..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[cfg(test)]
mod tests;
