//! Finding the fields of a VCF line.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::calls::bits;
use crate::kernel::{Width, vectorised};

/// Lists where each tab-separated field of `text` starts, and where a subfield after a colon is `0`.
pub fn find_fields(width: Width, text: &[u8], starts: &mut Vec<usize>, zeros: &mut Vec<usize>) {
    // SAFETY: `usable` returns only a width whose instructions the machine has.
    match width.usable() {
        #[cfg(target_arch = "x86_64")]
        Width::Avx512 => unsafe { find_avx512(text, starts, zeros) },
        #[cfg(target_arch = "x86_64")]
        Width::Avx2 => unsafe { find_avx2(text, starts, zeros) },
        _ => find_with(text, starts, zeros, |block, wanted| {
            bits(std::array::from_fn(|index| u8::from(block[index] == wanted)))
        }),
    }
}

#[inline(always)]
fn find_with(
    text: &[u8],
    starts: &mut Vec<usize>,
    zeros: &mut Vec<usize>,
    is: impl Fn(&[u8; 64], u8) -> u64,
) {
    starts.clear();
    starts.push(0);
    zeros.clear();
    let (whole, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = b':';
    let (mut colons_before, mut digits_before) = (0, 0);
    for (index, block) in whole.iter().chain([&last]).enumerate() {
        let (mut tabs, colons, digits) = (is(block, b'\t'), is(block, b':'), is(block, b'0'));
        let mut after_zero =
            (tabs | colons) & (digits << 1 | digits_before >> 63) & (colons << 2 | colons_before >> 62);
        (colons_before, digits_before) = (colons, digits);
        while after_zero != 0 {
            zeros.push(64 * index + after_zero.trailing_zeros() as usize - 1);
            after_zero &= after_zero - 1;
        }
        // Four at a time, whether there or not, so that the branch is predictable.
        let found = starts.len() + tabs.count_ones() as usize;
        while starts.len() < found {
            starts.extend(std::array::from_fn::<usize, 4, _>(|_| {
                let start = 64 * index + tabs.trailing_zeros() as usize + 1;
                tabs &= tabs.wrapping_sub(1);
                start
            }));
        }
        starts.truncate(found);
    }
}

vectorised!(avx512: fn find_avx512(text: &[u8], starts: &mut Vec<usize>, zeros: &mut Vec<usize>) {
    find_with(text, starts, zeros, |block, wanted| {
        // SAFETY: vectors are plain bytes.
        let block: __m512i = unsafe { std::mem::transmute(*block) };
        _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(wanted as i8))
    });
});

vectorised!(avx2: fn find_avx2(text: &[u8], starts: &mut Vec<usize>, zeros: &mut Vec<usize>) {
    find_with(text, starts, zeros, |block, wanted| {
        // SAFETY: vectors are plain bytes.
        let [front, back]: [__m256i; 2] = unsafe { std::mem::transmute(*block) };
        let mask = |half| _mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(wanted as i8))) as u32;
        u64::from(mask(front)) | u64::from(mask(back)) << 32
    });
});
