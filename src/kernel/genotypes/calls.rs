//! From the text or bytes of calls to packed calls.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::{LOW, MISSING};
use crate::kernel::{
    Coding, Width,
    simd::{Instructions, flag_bits, vectorised, with_instructions},
};

/// The text of 32 calls, each with its tab.
type Text = [u8; 128];

/// Packs text that is nothing but tab-separated diploid calls of `0`, `1` and `.`, such as `0|1`.
/// Returns false for any other text. `row` must have a byte for every four calls.
pub fn diploid_calls(width: Width, text: &[u8], row: &mut [u8]) -> bool {
    if text.len() % 4 != 3 || (text.len() + 1).div_ceil(16) != row.len() {
        return false;
    }
    match width.instructions() {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512(simd) => calls_avx512(simd, text, row),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2(simd) => calls_avx2(simd, text, row),
        Instructions::Portable => calls_with(text, row, alleles_plain),
    }
}

/// One bit for each of 64 alleles.
struct Alleles {
    reference: u64,
    missing: u64,
    /// Whether every character was in its place.
    valid: bool,
}

#[inline(always)]
fn calls_with(text: &[u8], row: &mut [u8], alleles: impl Fn(&Text) -> Alleles) -> bool {
    let mut all_valid = true;
    let mut pack = |text: &Text| {
        let Alleles { reference, missing, valid } = alleles(text);
        all_valid &= valid;
        let (first, second) = (reference & LOW, reference >> 1 & LOW);
        let missing = (missing | missing >> 1) & LOW;
        (first & second | missing | ((first | second) & !missing) << 1).to_le_bytes()
    };
    let (whole, rest) = text.as_chunks::<128>();
    let (words, last) = row.split_at_mut(8 * whole.len());
    for (text, word) in whole.iter().zip(words.as_chunks_mut().0) {
        *word = pack(text);
    }
    let mut padded: Text = bytemuck::cast([*b"1/1\t"; 32]);
    padded[..rest.len()].copy_from_slice(rest);
    last.copy_from_slice(&pack(&padded)[..last.len()]);
    all_valid
}

#[inline(always)]
fn alleles_plain(text: &Text) -> Alleles {
    let (mut reference, mut missing, mut valid) = ([0; 64], [0; 64], true);
    for (index, &[allele, after]) in text.as_chunks().0.iter().enumerate() {
        reference[index] = u8::from(allele == b'0');
        missing[index] = u8::from(allele == b'.');
        let separators = if index % 2 == 0 { *b"/|" } else { *b"\t\t" };
        valid &=
            ((allele | 1 == b'1') | (allele == b'.')) & ((after == separators[0]) | (after == separators[1]));
    }
    Alleles { reference: flag_bits(reference), missing: flag_bits(missing), valid }
}

#[cfg(target_arch = "x86_64")]
const SEPARATORS: [i16; 2] = [i16::from_le_bytes(*b"/\t"), i16::from_le_bytes(*b"|\t")];

with_instructions!(
    fn calls_avx512(_simd: Avx512, text: &[u8], row: &mut [u8]) -> bool {
        // SAFETY (both): vectors are plain bytes.
        let even: __m512i = unsafe { std::mem::transmute(std::array::from_fn::<u8, 64, _>(|i| 2 * i as u8)) };
        let odd = _mm512_add_epi8(even, _mm512_set1_epi8(1));
        calls_with(text, row, |text| {
            let [front, back]: [__m512i; 2] = unsafe { std::mem::transmute(*text) };
            let alleles = _mm512_permutex2var_epi8(front, even, back);
            let after = _mm512_permutex2var_epi8(front, odd, back);
            let is = |allele: u8| _mm512_cmpeq_epi8_mask(alleles, _mm512_set1_epi8(allele as i8));
            let follows = |pair: i16| _mm512_cmpeq_epi16_mask(after, _mm512_set1_epi16(pair));
            let (reference, missing) = (is(b'0'), is(b'.'));
            let separated = follows(SEPARATORS[0]) | follows(SEPARATORS[1]) == u32::MAX;
            Alleles { reference, missing, valid: separated & (reference | missing | is(b'1') == u64::MAX) }
        })
    }
);

with_instructions!(
    fn calls_avx2(_simd: Avx2, text: &[u8], row: &mut [u8]) -> bool {
        let half = |front: __m256i, back: __m256i| {
            let low = _mm256_set1_epi16(0xff);
            let alleles = _mm256_packus_epi16(_mm256_and_si256(front, low), _mm256_and_si256(back, low));
            let alleles = _mm256_permute4x64_epi64::<0b11_01_10_00>(alleles);
            let after = _mm256_packus_epi16(_mm256_srli_epi16::<8>(front), _mm256_srli_epi16::<8>(back));
            let is = |allele: u8| _mm256_cmpeq_epi8(alleles, _mm256_set1_epi8(allele as i8));
            let follows = |pair: i16| _mm256_cmpeq_epi16(after, _mm256_set1_epi16(pair));
            let (reference, missing) = (is(b'0'), is(b'.'));
            let known = _mm256_or_si256(_mm256_or_si256(reference, missing), is(b'1'));
            let valid =
                _mm256_and_si256(known, _mm256_or_si256(follows(SEPARATORS[0]), follows(SEPARATORS[1])));
            let mask = |flags: __m256i| u64::from(_mm256_movemask_epi8(flags) as u32);
            (mask(reference), mask(missing), mask(valid))
        };
        calls_with(text, row, |text| {
            // SAFETY: vectors are plain bytes.
            let [a, b, c, d]: [__m256i; 4] = unsafe { std::mem::transmute(*text) };
            let (front, back) = (half(a, b), half(c, d));
            let valid = front.2 & back.2 == u64::from(u32::MAX);
            Alleles { reference: front.0 | back.0 << 32, missing: front.1 | back.1 << 32, valid }
        })
    }
);

vectorised! {
    /// Turns the allele pairs of a BCF into a byte a call. Returns false if a call is not diploid or
    /// has a third allele.
    pub fn bcf_diploid_calls(alleles: &[u8], row: &mut [u8]) -> bool {
        let mut highest = 0;
        for (&[first, second], call) in alleles.as_chunks().0.iter().zip(row) {
            highest = first.max(second).max(highest);
            let half = |allele: u8| if allele >= 4 { Coding::BYTE_SCALE / 2 } else { 0 };
            *call = if first.min(second) < 2 { MISSING } else { half(first) + half(second) };
        }
        highest < 6
    }

    /// Packs a row of bytes. Returns false if a call is neither missing nor a whole diploid dosage.
    pub fn pack_bytes(bytes: &[u8], row: &mut [u8]) -> bool {
        #[inline(always)]
        fn pack(calls: [u8; 4]) -> u8 {
            let code = |call: u8| u8::from(call == 0 || call == MISSING) | u8::from(call < Coding::BYTE_SCALE) << 1;
            let codes = u32::from_le_bytes([code(calls[0]), code(calls[1]), code(calls[2]), code(calls[3])]);
            (codes | codes >> 6 | codes >> 12 | codes >> 18) as u8
        }
        let (whole, rest) = bytes.as_chunks::<4>();
        for (&calls, byte) in whole.iter().zip(&mut *row) {
            *byte = pack(calls);
        }
        if !rest.is_empty() {
            row[whole.len()] = pack(std::array::from_fn(|i| rest.get(i).copied().unwrap_or(Coding::BYTE_SCALE)));
        }
        let mut exact = true;
        for &call in bytes {
            exact &= (call == 0) | (call == Coding::BYTE_SCALE / 2) | (call >= Coding::BYTE_SCALE);
        }
        exact
    }
}
