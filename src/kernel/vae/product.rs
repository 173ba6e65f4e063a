//! Small matrix products that fetch from memory what the next tile will need.
//!
//! A full-width network's weights and Adam's moments far outgrow the cache, and with small batches
//! reading them takes as long as the arithmetic. Asking for them a little at a time during a product
//! lets the two overlap, which a library's product cannot do. Other widths and shapes go to faer.

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::kernel::{Width, linalg};

/// What a product does with the matrix that it writes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Replace,
    Add,
}

/// `out = a b` or `out += a b`, while each of `ahead`, all of one length, is brought into the cache.
pub fn multiply<const AHEAD: usize>(
    width: Width,
    out: ArrayViewMut2<f32>,
    outcome: Outcome,
    a: ArrayView2<f32>,
    b: ArrayView2<f32>,
    ahead: [&[f32]; AHEAD],
) {
    assert_eq!((out.dim(), a.ncols()), ((a.nrows(), b.ncols()), b.nrows()));
    #[cfg(target_arch = "x86_64")]
    if width.usable() == Width::Avx512
        && out.is_standard_layout()
        && b.is_standard_layout()
        && !out.is_empty()
    {
        // SAFETY: the machine has these instructions, and shapes and layouts were checked.
        return unsafe {
            match b.ncols() {
                columns if columns % 64 == 0 => avx512::multiply::<4, 4, AHEAD>(out, outcome, a, b, ahead),
                17.. => avx512::multiply::<8, 2, AHEAD>(out, outcome, a, b, ahead),
                _ => avx512::multiply::<8, 1, AHEAD>(out, outcome, a, b, ahead),
            }
        };
    }
    let _ = (width, ahead);
    match outcome {
        Outcome::Replace => linalg::product_into(out, a, b),
        Outcome::Add => linalg::add_product(out, a, b),
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use ndarray::{ArrayView2, ArrayViewMut2};

    use super::Outcome;
    use crate::kernel::{vae::LANES, vectorised};

    vectorised! { avx512:
        /// Keeps `ROWS` × `VECTORS` vectors of the result in registers at a time.
        ///
        /// # Safety
        /// The shapes must agree, and `out` and `b` be in standard layout.
        #[expect(clippy::needless_range_loop, reason = "constant indexes keep the sums in registers")]
        pub unsafe fn multiply<const ROWS: usize, const VECTORS: usize, const AHEAD: usize>(
            mut out: ArrayViewMut2<f32>,
            outcome: Outcome,
            a: ArrayView2<f32>,
            b: ArrayView2<f32>,
            ahead: [&[f32]; AHEAD],
        ) {
            let ((rows, depth), columns) = (a.dim(), b.ncols());
            let (row_stride, depth_stride) = (a.strides()[0], a.strides()[1]);
            let wanted = ahead.first().map_or(0, |cells| cells.len());
            let (out, mut fetched) = (out.as_mut_ptr(), 0);
            for column in (0..columns).step_by(VECTORS * LANES) {
                let mut masks = [0u16; VECTORS];
                for (vector, mask) in masks.iter_mut().enumerate() {
                    *mask = ((1u32 << columns.saturating_sub(column + vector * LANES).min(LANES)) - 1) as u16;
                }
                for first in (0..rows).step_by(ROWS) {
                    // Rows past the end repeat the last one, and are not stored.
                    let mut starts = [a.as_ptr(); ROWS];
                    for (row, start) in starts.iter_mut().enumerate() {
                        *start = start.wrapping_offset((first + row).min(rows - 1) as isize * row_stride);
                    }
                    let mut sums = [[_mm512_setzero_ps(); VECTORS]; ROWS];
                    for k in 0..depth {
                        if fetched < wanted {
                            for cells in ahead {
                                _mm_prefetch::<_MM_HINT_T1>(cells.as_ptr().wrapping_add(fetched).cast());
                            }
                            fetched += LANES;
                        }
                        let mut right = [_mm512_setzero_ps(); VECTORS];
                        for vector in 0..VECTORS {
                            let from = b.as_ptr().wrapping_add(k * columns + column + vector * LANES);
                            // SAFETY: the mask leaves out what lies past the row's end.
                            right[vector] = unsafe { _mm512_maskz_loadu_ps(masks[vector], from) };
                        }
                        for row in 0..ROWS {
                            // SAFETY: an element of `a`.
                            let left = _mm512_set1_ps(unsafe { *starts[row].offset(k as isize * depth_stride) });
                            for vector in 0..VECTORS {
                                sums[row][vector] = _mm512_fmadd_ps(left, right[vector], sums[row][vector]);
                            }
                        }
                    }
                    for row in 0..ROWS {
                        for vector in 0..VECTORS {
                            let mask = if first + row < rows { masks[vector] } else { 0 };
                            let to = out.wrapping_add((first + row) * columns + column + vector * LANES);
                            // SAFETY: the mask leaves out what lies outside `out`.
                            unsafe {
                                let before = if outcome == Outcome::Add { _mm512_maskz_loadu_ps(mask, to) } else { _mm512_setzero_ps() };
                                _mm512_mask_storeu_ps(to, mask, _mm512_add_ps(before, sums[row][vector]));
                            }
                        }
                    }
                }
            }
        }
    }
}
