//! Inner loops on genotype calls.
//!
//! A packed call is two bits, as in [`Coding::Packed`]; its low bit is in the even place.

mod calls;
mod counts;
mod fields;
mod linkage;
mod linkage_window;
mod panels;
mod pick;

pub use calls::{bcf_diploid_calls, diploid_calls, pack_bytes};
pub use counts::{allele_counts, byte_totals, calls_other_than, count_byte_samples, count_packed_samples};
pub use fields::find_fields;
pub use linkage::{BitRow, ByteRow, bit_moments, byte_differences, load_bits};
pub use linkage_window::{BitWindow, last_linked};
pub use panels::{Overlap, OverlapTile, PANEL, Panels, any_related, compare_pair, compare_panels};
pub use pick::SamplePicker;

use super::{Coding, simd::padded};

/// The low bit of each packed call; as calls, all missing.
const LOW: u64 = 0x5555_5555_5555_5555;
const MISSING: u8 = Coding::BYTE_MISSING;

/// The 32 calls from byte `8 * index` of a row, with zeros past its end.
#[inline(always)]
fn word(row: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(padded(row, 8 * index))
}

/// From the low and high bits of some calls: which are homozygous, which of those have no ALT
/// allele, and which are called.
#[inline(always)]
fn planes(low: u64, high: u64) -> [u64; 3] {
    [!(low ^ high), low & high, !low | high]
}

#[cfg(test)]
mod tests;
