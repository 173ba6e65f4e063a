//! The vector layer that every kernel is written on.
//!
//! A kernel is a function inside [`vectorised!`], which compiles it once for each [`Width`] and
//! chooses among the copies at run time. Take the first of these three ways that is fast enough.
//!
//! 1. Plain loops, or arithmetic on a [`Vector`], with [`exp`], [`ln`] and the like. The compiler
//!    chooses the instructions, and every width gives the same bits.
//! 2. For what the compiler does not find (popcounts, byte masks, sums that stay in registers),
//!    take a [`Simd`] token as the first argument, as `tree::compare_sites` does.
//! 3. For an algorithm that differs between instruction sets, write each version in
//!    [`with_instructions!`] and match on [`Width::instructions`], as `genotypes::diploid_calls` does.
//!
//! Test it against a plain loop for each of `Width::available()`. In an inner loop, prefer an index
//! to adapters such as `skip` and `chain`: the compiler does not always inline them.
//!
//! A new instruction set needs a token in `width.rs`, an arm in each of the two macros, and an
//! implementation of [`Simd`] like those in `x86.rs`. Kernels of the first two kinds then use it.

/// Marks each function `#[inline(always)]`, so that it is compiled with its caller's instructions.
macro_rules! inline_always {
    ($($function:item)+) => { $(#[inline(always)] $function)+ };
}

mod math;
mod portable;
mod vector;
mod width;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use math::{ROUNDER, exp, larger, ln, rough_inverse_root, smaller, unless_missing};
pub use portable::{Portable, flag_bits};
pub use vector::{Bits, Vector, keep_in_lanes, padded, prefetch};
#[cfg(target_arch = "x86_64")]
pub use width::{Avx2, Avx512};
pub use width::{Instructions, Width};
pub(super) use width::{vectorised, with_instructions};

/// The operations of one instruction set. Holding a value proves that this machine runs them, and
/// so does holding one of its registers, which can only be made from it.
pub trait Simd: Copy {
    /// The instruction set, for choosing how many sums to keep in registers.
    const WIDTH: Width;
    /// The numbers in one of [`Self::Floats`].
    const FLOATS: usize;
    /// [`Bits`] in registers.
    type Words: Words;
    /// One register of `f32`.
    type Floats: Floats;

    /// Brings `bits` into registers.
    fn words(self, bits: &Bits) -> Self::Words;
    /// `word` eight times.
    fn splat_word(self, word: u64) -> Self::Words;
    /// The first [`Self::FLOATS`] of `values`.
    fn floats(self, values: &[f32]) -> Self::Floats;
    /// `x` in every lane.
    fn splat_float(self, x: f32) -> Self::Floats;
    /// One bit for each byte, set where it is `wanted`.
    fn equal_bytes(self, bytes: &[u8; 64], wanted: u8) -> u64;
    /// The bits of `word` under `mask`, moved together at the low end.
    fn extract_bits(self, word: u64, mask: u64) -> u64;
}

/// Eight 64-bit words in registers.
pub trait Words: Copy {
    /// Takes the words out of their registers.
    fn store(self) -> Bits;
    /// The bits set in both.
    fn and(self, other: Self) -> Self;
    /// The bits of `self` where `a` and `b` differ.
    fn where_unequal(self, a: Self, b: Self) -> Self;
    /// Adds the number of set bits in each word of `bits`.
    fn add_count(self, bits: Self) -> Self;
}

/// One register of `f32`.
pub trait Floats: Copy {
    /// Writes the lanes to the start of `out`.
    fn store(self, out: &mut [f32]);
    /// `self + a * b`. It is rounded once where the machine can, so the last bit depends on the width.
    fn add_product(self, a: Self, b: Self) -> Self;
}

/// The inner loop of a matrix product: `ROWS` × `VECTORS` registers of the result, summed over
/// `k` below `depth`. `left(row, k)` is an element of the left matrix, and `right(k, into)` loads part of
/// row `k` of the right one.
#[inline(always)]
pub fn product_block<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    depth: usize,
    left: impl Fn(usize, usize) -> f32,
    mut right: impl FnMut(usize, &mut [S::Floats; VECTORS]),
) -> [[S::Floats; VECTORS]; ROWS] {
    let mut y = [simd.splat_float(0.0); VECTORS];
    let mut sums = [y; ROWS];
    for k in 0..depth {
        right(k, &mut y);
        for (row, sums) in sums.iter_mut().enumerate() {
            let x = simd.splat_float(left(row, k));
            for vector in 0..VECTORS {
                sums[vector] = sums[vector].add_product(x, y[vector]);
            }
        }
    }
    sums
}
