//! The innermost loop: bytes times 16-bit numbers, four terms at a step.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::{COLUMNS, DEPTH, Lanes};
use crate::kernel::{Width, vectorised};

/// The rows that one call multiplies.
pub const STRIP: usize = 8;
/// The largest number whose two base-256 digits are both signed bytes.
const LARGEST: f32 = 32_639.0;

type Sums = [[i32; COLUMNS]; STRIP];

/// Four rows of a factor. AVX-512 has their low bytes, then their high bytes; the other widths have
/// rows 0 and 2 as pairs of `i16`, then rows 1 and 3.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Quad([[u32; COLUMNS]; 2]);

/// Up to [`DEPTH`] rows of a thin matrix, each column rounded to whole multiples of its own step.
pub struct Factor {
    width: Width,
    quads: [Quad; DEPTH / 4],
    used: usize,
    steps: Lanes,
    /// The sum of the rounded rows, each times its weight.
    total: Lanes,
}

impl Factor {
    #[inline(always)]
    pub fn new(width: Width, rows: &[Lanes], weight: impl Fn(usize) -> f32) -> Self {
        let mut largest = [1e-30f32; COLUMNS];
        for row in rows {
            for (largest, x) in largest.iter_mut().zip(row) {
                *largest = if x.abs() > *largest { x.abs() } else { *largest };
            }
        }
        let mut factor = Self {
            width: width.usable(),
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
    fn put(&mut self, index: usize, row: &Lanes, per_step: &Lanes, weight: f32) {
        // Adding 1.5 × 2²³ leaves the nearest integer in a float's low bits.
        const ROUNDER: f32 = 12_582_912.0;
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
    fn dots<const ROW: usize, const QUAD: usize>(&self, words: &[u32]) -> Sums {
        let quads = &self.quads[..self.used];
        assert!(words.len() > (STRIP - 1) * ROW + self.used.saturating_sub(1) * QUAD);
        // SAFETY: the width is usable, and every word that is read was just shown to exist.
        match self.width {
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => unsafe { avx512::<ROW, QUAD>(words.as_ptr(), quads) },
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => unsafe { avx2::<ROW, QUAD>(words.as_ptr(), quads) },
            _ => plain::<ROW, QUAD>(words, quads),
        }
    }

    /// Adds [`Factor::dots`] to `out` in the factor's own units, with each row's bytes less its centre.
    #[inline(always)]
    pub fn add_dots<const ROW: usize, const QUAD: usize>(
        &self,
        words: &[u32],
        centres: &[f32; STRIP],
        out: &mut [Lanes; STRIP],
    ) {
        let sums = self.dots::<ROW, QUAD>(words);
        for row in 0..STRIP {
            // Hiding the index keeps the compiler from vectorising across rows, with gathers.
            let row = std::hint::black_box(row) % STRIP;
            let term = |c: usize| sums[row][c] as f32 * self.steps[c] - centres[row] * self.total[c];
            out[row] = std::array::from_fn(|column| out[row][column] + term(column));
        }
    }
}

fn plain<const ROW: usize, const QUAD: usize>(words: &[u32], quads: &[Quad]) -> Sums {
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

vectorised!(avx512:
    unsafe fn avx512<const ROW: usize, const QUAD: usize>(words: *const u32, quads: &[Quad]) -> Sums {
        let mut low = [_mm512_setzero_si512(); STRIP];
        let mut high = low;
        for (index, &Quad(quad)) in quads.iter().enumerate() {
            // SAFETY: both are 128 bytes of integers.
            let digits: [__m512i; 2] = unsafe { std::mem::transmute(quad) };
            for row in 0..STRIP {
                // SAFETY: the caller's bounds check.
                let bytes = _mm512_set1_epi32(unsafe { *words.add(row * ROW + index * QUAD) } as i32);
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
);

vectorised!(avx2:
    unsafe fn avx2<const ROW: usize, const QUAD: usize>(words: *const u32, quads: &[Quad]) -> Sums {
        let mut out = [[_mm256_setzero_si256(); 2]; STRIP];
        // Four rows at a time fill the sixteen registers.
        for first in [0, 4] {
            let mut sums = [[_mm256_setzero_si256(); 2]; 4];
            for (index, &Quad(quad)) in quads.iter().enumerate() {
                // SAFETY: both are 128 bytes of integers.
                let [even, odd]: [[__m256i; 2]; 2] = unsafe { std::mem::transmute(quad) };
                for (row, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: the caller's bounds check.
                    let word = unsafe { *words.add((first + row) * ROW + index * QUAD) };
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
);
