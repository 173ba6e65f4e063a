//! [`Simd`] in plain Rust, for any machine.

use super::{Bits, Floats, Simd, Width, Words};

/// The token for [`Width::Baseline`].
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Simd for Portable {
    const WIDTH: Width = Width::Baseline;
    const FLOATS: usize = 4;
    type Words = Bits;
    type Floats = [f32; 4];

    inline_always! {
        fn words(self, bits: &Bits) -> Bits { *bits }
        fn splat_word(self, word: u64) -> Bits { Bits::splat(word) }
        fn floats(self, values: &[f32]) -> [f32; 4] { values.as_chunks().0[0] }
        fn splat_float(self, x: f32) -> [f32; 4] { [x; 4] }
        fn equal_bytes(self, bytes: &[u8; 64], wanted: u8) -> u64 {
            flag_bits(std::array::from_fn(|index| u8::from(bytes[index] == wanted)))
        }
    }

    /// Moves one run of adjacent bits at a time.
    fn extract_bits(self, word: u64, mut mask: u64) -> u64 {
        let (mut bits, mut filled) = (0, 0);
        while mask != 0 {
            let start = mask.trailing_zeros();
            let length = (mask >> start).trailing_ones();
            let run = u64::MAX >> (64 - length);
            bits |= (word >> start & run) << filled;
            filled += length;
            mask &= !(run << start);
        }
        bits
    }
}

impl Words for Bits {
    inline_always! {
        fn store(self) -> Bits { self }
        fn and(self, other: Self) -> Self { self.zip(other, |a, b| a & b) }
        fn where_unequal(self, a: Self, b: Self) -> Self { self.and(a.zip(b, |a, b| a ^ b)) }
        fn add_count(self, bits: Self) -> Self { self + bits.map(|word| word.count_ones().into()) }
    }
}

impl Floats for [f32; 4] {
    inline_always! {
        fn store(self, out: &mut [f32]) { out[..4].copy_from_slice(&self) }
        fn add_product(self, a: Self, b: Self) -> Self { [0, 1, 2, 3].map(|lane| self[lane] + a[lane] * b[lane]) }
    }
}

/// One bit for each flag, which is 0 or 1.
#[inline(always)]
pub fn flag_bits(flags: [u8; 64]) -> u64 {
    // The product lines up the lowest bit of each byte in its top byte.
    let gather =
        |&eight: &[u8; 8]| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    u64::from_le_bytes(std::array::from_fn(|byte| gather(&flags.as_chunks().0[byte])))
}
