//! Products of coded genotypes with thin matrices, in integer dot products.
//!
//! Calls are expanded a tile at a time to one byte each, on the scale of [`Coding::Bytes`], and the
//! thin matrix is rounded to 16 bits. The sums over a tile are exact, so every [`Width`] gives the
//! same bits.
//!
//! [`Coding::Bytes`]: crate::data::Coding::Bytes
//! [`Width`]: super::Width

mod dots;
mod products;
mod sums;

pub use products::{Panel, Row, add_over_variants, over_samples};
pub use sums::{add_byte_totals, add_levels, masked_counts};

/// The columns of a thin matrix.
pub const COLUMNS: usize = 16;
/// The most terms in one integer sum: 256 × 240 × 32,639 fits in 32 bits.
pub const DEPTH: usize = 256;
/// One row of a thin matrix.
pub type Lanes = [f32; COLUMNS];

/// `N` bytes of a row from `start`, padded with zeros.
#[inline(always)]
fn padded<const N: usize>(row: &[u8], start: usize) -> [u8; N] {
    #[cold]
    fn tail<const N: usize>(rest: &[u8]) -> [u8; N] {
        let mut padded = [0; N];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    }
    let rest = row.get(start..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| tail(rest))
}

/// Asks for the memory at `index`, which may lie past the end, to be brought near.
#[inline(always)]
fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

#[cfg(test)]
mod tests;
