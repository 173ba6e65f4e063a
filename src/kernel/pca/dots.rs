//! The innermost loop: bytes times 16-bit numbers, four terms at a step.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::{COLUMNS, DEPTH, ThinRow};
use crate::kernel::{
    Width,
    simd::{Instructions, ROUNDER, Vector, larger, with_instructions},
};

/// The rows that one call multiplies.
pub const STRIP: usize = 8;
/// The largest number whose two base-256 digits are both signed bytes.
const LARGEST: f32 = 32_639.0;

type Dots = [[i32; COLUMNS]; STRIP];

/// Four rows of a factor. AVX-512 has their low bytes, then their high bytes; the other widths have
/// rows 0 and 2 as pairs of `i16`, then rows 1 and 3.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Quad([[u32; COLUMNS]; 2]);

/// Up to [`DEPTH`] rows of a thin matrix, each column rounded to whole multiples of its own step.
pub struct Factor {
    /// No wider than the machine, since it decides the layout of `quads`.
    width: Width,
    quads: [Quad; DEPTH / 4],
    used: usize,
    steps: ThinRow,
    /// The sum of the rounded rows, each times its weight.
    total: ThinRow,
}

impl Factor {
    #[inline(always)]
    pub fn new(width: Width, rows: &[ThinRow], weight: impl Fn(usize) -> f32) -> Self {
        let mut largest = [1e-30f32; COLUMNS];
        for row in rows {
            for (largest, x) in largest.iter_mut().zip(row) {
                *largest = larger(x.abs(), *largest);
            }
        }
        let mut factor = Self {
            width: width.min(Width::widest()),
            quads: [Quad([[0; COLUMNS]; 2]); DEPTH / 4],
            used: rows.len().div_ceil(4),
            steps: largest.map(|x| x / LARGEST),
            total: [0.0; COLUMNS],
        };
        let per_step = largest.map(|x| LARGEST / x);
        for (index, row) in rows.iter().enumerate() {
            factor.put(index, row, &per_step, weight(index));
        }
        factor
    }

    #[inline(always)]
    fn put(&mut self, index: usize, row: &ThinRow, per_step: &ThinRow, weight: f32) {
        let (Quad(quad), place) = (&mut self.quads[index / 4], index % 4);
        let mut rounded = [0u32; COLUMNS];
        for column in 0..COLUMNS {
            let shifted = row[column] * per_step[column] + ROUNDER;
            rounded[column] = shifted.to_bits() & 0xffff;
            self.total[column] += (shifted - ROUNDER) * self.steps[column] * weight;
        }
        if self.width == Width::Avx512 {
            for column in 0..COLUMNS {
                quad[0][column] |= (rounded[column] & 0xff) << (8 * place);
                quad[1][column] |= ((rounded[column] + 128) >> 8 & 0xff) << (8 * place);
            }
        } else {
            for column in 0..COLUMNS {
                quad[place % 2][column] |= rounded[column] << (16 * (place / 2));
            }
        }
    }

    /// The products of [`STRIP`] rows of bytes with this factor. The four bytes that row `r` has
    /// for quad `q` are `words[r * ROW + q * QUAD]`.
    #[inline(always)]
    fn dots<const ROW: usize, const QUAD: usize>(&self, words: &[u32]) -> Dots {
        let quads = &self.quads[..self.used];
        match self.width.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(simd) => avx512::<ROW, QUAD>(simd, words, quads),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(simd) => avx2::<ROW, QUAD>(simd, words, quads),
            Instructions::Portable => plain::<ROW, QUAD>(words, quads),
        }
    }

    /// Adds [`Factor::dots`] to `out` in the factor's own units, with each row's bytes less its centre.
    #[inline(always)]
    pub fn add_dots<const ROW: usize, const QUAD: usize>(
        &self,
        words: &[u32],
        centres: &[f32; STRIP],
        out: &mut [ThinRow; STRIP],
    ) {
        let sums = self.dots::<ROW, QUAD>(words);
        for row in 0..STRIP {
            // Hiding the index keeps the compiler from vectorising across rows, with gathers.
            let row = std::hint::black_box(row) % STRIP;
            let term = |c: usize| sums[row][c] as f32 * self.steps[c] - centres[row] * self.total[c];
            out[row] = Vector::from_fn(|column| out[row][column] + term(column)).0;
        }
    }
}

#[inline(always)]
fn plain<const ROW: usize, const QUAD: usize>(words: &[u32], quads: &[Quad]) -> Dots {
    let pair = |word: u32, a: u8, b: u8| {
        i32::from(word as i16) * i32::from(a) + i32::from((word >> 16) as i16) * i32::from(b)
    };
    std::array::from_fn(|row| {
        let mut sums = [0; COLUMNS];
        for (index, Quad([even, odd])) in quads.iter().enumerate() {
            let [a, b, c, d] = words[row * ROW + index * QUAD].to_ne_bytes();
            for column in 0..COLUMNS {
                sums[column] += pair(even[column], a, c) + pair(odd[column], b, d);
            }
        }
        sums
    })
}

with_instructions! {
    fn avx512<const ROW: usize, const QUAD: usize>(_simd: Avx512, words: &[u32], quads: &[Quad]) -> Dots {
        assert!(words.len() > (STRIP - 1) * ROW + quads.len().saturating_sub(1) * QUAD);
        let mut low = [_mm512_setzero_si512(); STRIP];
        let mut high = low;
        for (index, &Quad(quad)) in quads.iter().enumerate() {
            // SAFETY: both are 128 bytes of integers.
            let digits: [__m512i; 2] = unsafe { std::mem::transmute(quad) };
            for row in 0..STRIP {
                // SAFETY: the last word was shown to exist above.
                let bytes = _mm512_set1_epi32(unsafe { *words.get_unchecked(row * ROW + index * QUAD) } as i32);
                low[row] = _mm512_dpbusd_epi32(low[row], bytes, digits[0]);
                high[row] = _mm512_dpbusd_epi32(high[row], bytes, digits[1]);
            }
        }
        for row in 0..STRIP {
            low[row] = _mm512_add_epi32(low[row], _mm512_slli_epi32::<8>(high[row]));
        }
        // SAFETY: both are 512 bytes of integers.
        unsafe { std::mem::transmute(low) }
    }

    fn avx2<const ROW: usize, const QUAD: usize>(_simd: Avx2, words: &[u32], quads: &[Quad]) -> Dots {
        assert!(words.len() > (STRIP - 1) * ROW + quads.len().saturating_sub(1) * QUAD);
        let mut out = [[_mm256_setzero_si256(); 2]; STRIP];
        // Four rows at a time fill the sixteen registers.
        for first in [0, 4] {
            let mut sums = [[_mm256_setzero_si256(); 2]; 4];
            for (index, &Quad(quad)) in quads.iter().enumerate() {
                // SAFETY: both are 128 bytes of integers.
                let [even, odd]: [[__m256i; 2]; 2] = unsafe { std::mem::transmute(quad) };
                for (row, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: the last word was shown to exist above.
                    let word = unsafe { *words.get_unchecked((first + row) * ROW + index * QUAD) };
                    let bytes = _mm256_set1_epi32(word as i32);
                    let even_bytes = _mm256_and_si256(bytes, _mm256_set1_epi16(0xff));
                    let odd_bytes = _mm256_srli_epi16::<8>(bytes);
                    for half in 0..2 {
                        let terms = _mm256_add_epi32(
                            _mm256_madd_epi16(even_bytes, even[half]),
                            _mm256_madd_epi16(odd_bytes, odd[half]),
                        );
                        sums[half] = _mm256_add_epi32(sums[half], terms);
                    }
                }
            }
            out[first..first + 4].copy_from_slice(&sums);
        }
        // SAFETY: both are 512 bytes of integers.
        unsafe { std::mem::transmute(out) }
    }
}
