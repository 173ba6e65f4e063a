//! [`Simd`] for AVX2 and AVX-512.
//!
//! SAFETY, throughout: each intrinsic is reached through a token, or through a register whose field
//! is private to this file and which was made from a token. A transmute is between plain numbers.

use std::{arch::x86_64::*, mem::transmute};

use super::{Avx2, Avx512, Bits, Floats, Simd, Width, Words};

#[derive(Clone, Copy)]
pub struct Words512(__m512i);
#[derive(Clone, Copy)]
pub struct Floats512(__m512);
#[derive(Clone, Copy)]
pub struct Words256([__m256i; 2]);
#[derive(Clone, Copy)]
pub struct Floats256(__m256);

impl Simd for Avx512 {
    const WIDTH: Width = Width::Avx512;
    const FLOATS: usize = 16;
    type Words = Words512;
    type Floats = Floats512;

    inline_always! {
        fn words(self, bits: &Bits) -> Words512 { Words512(unsafe { _mm512_load_si512(bits.0.as_ptr().cast()) }) }
        fn splat_word(self, word: u64) -> Words512 { Words512(unsafe { _mm512_set1_epi64(word as i64) }) }
        fn floats(self, values: &[f32]) -> Floats512 { Floats512(unsafe { _mm512_loadu_ps(values[..16].as_ptr()) }) }
        fn splat_float(self, x: f32) -> Floats512 { Floats512(unsafe { _mm512_set1_ps(x) }) }
        fn extract_bits(self, word: u64, mask: u64) -> u64 { unsafe { _pext_u64(word, mask) } }
        fn equal_bytes(self, bytes: &[u8; 64], wanted: u8) -> u64 {
            unsafe { _mm512_cmpeq_epi8_mask(transmute::<[u8; 64], __m512i>(*bytes), _mm512_set1_epi8(wanted as i8)) }
        }
    }
}

impl Words for Words512 {
    inline_always! {
        fn store(self) -> Bits { unsafe { transmute(self.0) } }
        fn and(self, other: Self) -> Self { Self(unsafe { _mm512_and_si512(self.0, other.0) }) }
        fn where_unequal(self, a: Self, b: Self) -> Self {
            // 0x60 is the truth table of `self & (a ^ b)`.
            Self(unsafe { _mm512_ternarylogic_epi64::<0x60>(self.0, a.0, b.0) })
        }
        fn add_count(self, bits: Self) -> Self { Self(unsafe { _mm512_add_epi64(self.0, _mm512_popcnt_epi64(bits.0)) }) }
    }
}

impl Floats for Floats512 {
    inline_always! {
        fn store(self, out: &mut [f32]) { unsafe { _mm512_storeu_ps(out[..16].as_mut_ptr(), self.0) } }
        fn add_product(self, a: Self, b: Self) -> Self { Self(unsafe { _mm512_fmadd_ps(a.0, b.0, self.0) }) }
    }
}

impl Avx512 {
    inline_always! {
        /// Wraps the result of an intrinsic.
        pub fn wrap(self, register: __m512) -> Floats512 { Floats512(register) }
        /// The register, to pass to an intrinsic.
        pub fn register(self, floats: Floats512) -> __m512 { floats.0 }
    }
}

impl Simd for Avx2 {
    const WIDTH: Width = Width::Avx2;
    const FLOATS: usize = 8;
    type Words = Words256;
    type Floats = Floats256;

    inline_always! {
        fn words(self, bits: &Bits) -> Words256 { unsafe { transmute(*bits) } }
        fn splat_word(self, word: u64) -> Words256 { Words256([unsafe { _mm256_set1_epi64x(word as i64) }; 2]) }
        fn floats(self, values: &[f32]) -> Floats256 { Floats256(unsafe { _mm256_loadu_ps(values[..8].as_ptr()) }) }
        fn splat_float(self, x: f32) -> Floats256 { Floats256(unsafe { _mm256_set1_ps(x) }) }
        fn extract_bits(self, word: u64, mask: u64) -> u64 { unsafe { _pext_u64(word, mask) } }
        fn equal_bytes(self, bytes: &[u8; 64], wanted: u8) -> u64 {
            unsafe {
                let ([front, back], wanted) = (transmute::<[u8; 64], [__m256i; 2]>(*bytes), _mm256_set1_epi8(wanted as i8));
                let front = _mm256_movemask_epi8(_mm256_cmpeq_epi8(front, wanted)) as u32;
                let back = _mm256_movemask_epi8(_mm256_cmpeq_epi8(back, wanted)) as u32;
                u64::from(front) | u64::from(back) << 32
            }
        }
    }
}

impl Words for Words256 {
    inline_always! {
        fn store(self) -> Bits { unsafe { transmute(self.0) } }
        fn and(self, Self(other): Self) -> Self {
            Self(unsafe { [_mm256_and_si256(self.0[0], other[0]), _mm256_and_si256(self.0[1], other[1])] })
        }
        fn where_unequal(self, Self(a): Self, Self(b): Self) -> Self {
            self.and(Self(unsafe { [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])] }))
        }
        fn add_count(self, Self(bits): Self) -> Self {
            Self(unsafe { [add_popcounts(self.0[0], bits[0]), add_popcounts(self.0[1], bits[1])] })
        }
    }
}

/// Looks up 4 plus the count of each low nibble and 4 minus that of each high one, so that the sum
/// of absolute differences adds them all (Muła, Kurz and Lemire 2018).
#[inline]
#[target_feature(enable = "avx2")]
fn add_popcounts(total: __m256i, bits: __m256i) -> __m256i {
    let counts = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    let (four, nibble) = (_mm256_set1_epi8(4), _mm256_set1_epi8(15));
    let low = _mm256_shuffle_epi8(_mm256_add_epi8(four, counts), _mm256_and_si256(bits, nibble));
    let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bits), nibble);
    let high = _mm256_shuffle_epi8(_mm256_sub_epi8(four, counts), high);
    _mm256_add_epi64(total, _mm256_sad_epu8(low, high))
}

impl Floats for Floats256 {
    inline_always! {
        fn store(self, out: &mut [f32]) { unsafe { _mm256_storeu_ps(out[..8].as_mut_ptr(), self.0) } }
        fn add_product(self, a: Self, b: Self) -> Self { Self(unsafe { _mm256_fmadd_ps(a.0, b.0, self.0) }) }
    }
}
