//! Passes over one row of a distance matrix.

use crate::kernel::simd::{smaller, vectorised};

/// Enough independent values to fill four vectors of the widest kind.
const LANES: usize = 32;

/// Combines `term(values[j], others[j])` over all `j`, in an order that no vector width changes.
#[inline(always)]
fn fold_lanes<T: Copy>(
    values: &[T],
    others: &[f64],
    start: f64,
    term: impl Fn(T, f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let (other_chunks, other_rest) = others[..values.len()].as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for (chunk, others) in chunks.iter().zip(other_chunks) {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], term(chunk[lane], others[lane]));
        }
    }
    let rest = rest.iter().zip(other_rest).map(|(&value, &other)| term(value, other));
    lanes.into_iter().chain(rest).fold(start, combine)
}

#[inline(always)]
fn least_of<T: Copy + Into<f64>>(values: &[T], offsets: &[f64]) -> f64 {
    fold_lanes(
        values,
        offsets,
        f64::INFINITY,
        |value, offset| value.into() - offset,
        |least, x| smaller(x, least),
    )
}

/// The first `j` at which `row[j] - offsets[j]` is `value`.
pub fn position(row: &[f32], offsets: &[f64], value: f64) -> usize {
    let found = row.iter().zip(offsets).position(|(&d, offset)| f64::from(d) - offset == value);
    found.expect("the value came from this row")
}

vectorised! {
    /// The least `row[j] - offsets[j]`, passing over NaN; infinity if there is none.
    pub fn least(row: &[f32], offsets: &[f64]) -> f64 {
        least_of(row, offsets)
    }

    /// As [`least`], in double precision.
    pub fn least_difference(values: &[f64], offsets: &[f64]) -> f64 {
        least_of(values, offsets)
    }

    /// Appends each `j` at which `values[j] - offsets[j]` is at most `limit`. Few should be.
    pub fn at_most(values: &[f64], offsets: &[f64], limit: f64, found: &mut Vec<usize>) {
        for (chunk, (values, offsets)) in values.chunks(64).zip(offsets.chunks(64)).enumerate() {
            let passes = values.iter().zip(offsets).map(|(value, offset)| value - offset <= limit);
            let mut bits = passes.enumerate().fold(0, |bits, (j, passes)| bits | u64::from(passes) << j);
            while bits != 0 {
                found.push(chunk * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// The sum of the cells whose `marks` are finite.
    pub fn marked_sum(row: &[f32], marks: &[f64]) -> f64 {
        let marked = |cell: f32, mark: f64| if mark.is_finite() { f64::from(cell) } else { 0.0 };
        fold_lanes(row, marks, 0.0, marked, |a, b| a + b)
    }

    /// Replaces `row` by `share * row + (1 - share) * other - shift`, and adds to `sums` what each
    /// column gains by having that one cell in place of the two.
    pub fn blend(row: &mut [f32], other: &[f32], share: f64, shift: f64, sums: &mut [f64]) {
        for ((cell, &other), sum) in row.iter_mut().zip(other).zip(sums) {
            let (a, b) = (f64::from(*cell), f64::from(other));
            *cell = (share * a + (1.0 - share) * b - shift) as f32;
            *sum += f64::from(*cell) - a - b;
        }
    }

    /// Replaces each cell of `row` by `update` of it, the cell of `other` and the column's size.
    pub fn combine(row: &mut [f32], other: &[f32], sizes: &[f64], update: impl Fn([f32; 2], f64) -> f32) {
        for ((cell, &other), &size) in row.iter_mut().zip(other).zip(sizes) {
            *cell = update([*cell, other], size);
        }
    }

    /// Sets `scaled` to `values * factor`.
    pub fn scale(values: &[f64], factor: f64, scaled: &mut Vec<f64>) {
        scaled.clear();
        scaled.extend(values.iter().map(|value| value * factor));
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::kernel::{Width, tree::seeded};

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn each_width_agrees_with_a_plain_loop(cells in vec((0u8..200, 0u8..40), 0..300)) {
            let row: Vec<f32> = cells.iter().map(|&(d, _)| f32::from(d) / 8.0).collect();
            let wide: Vec<f64> = row.iter().map(|&d| d.into()).collect();
            let offset = |&(_, u): &(u8, u8)| if u < 9 { f64::NEG_INFINITY } else { f64::from(u) };
            let offsets: Vec<f64> = cells.iter().map(offset).collect();
            let differences: Vec<f64> = wide.iter().zip(&offsets).map(|(d, u)| d - u).collect();
            let lowest = differences.iter().copied().fold(f64::INFINITY, f64::min);
            let low: Vec<usize> = (0..row.len()).filter(|&j| differences[j] <= -20.0).collect();
            let sum: f64 = (0..row.len()).filter(|&j| offsets[j].is_finite()).map(|j| wide[j]).sum();
            for width in Width::available() {
                prop_assert_eq!(least(width, &row, &offsets), lowest);
                prop_assert_eq!(least_difference(width, &wide, &offsets), lowest);
                prop_assert_eq!(marked_sum(width, &row, &offsets), sum);
                let mut found = Vec::new();
                at_most(width, &wide, &offsets, -20.0, &mut found);
                prop_assert_eq!(&found, &low);
                let (mut blended, mut sums, mut scaled) = (row.clone(), wide.clone(), Vec::new());
                blend(width, &mut blended, &vec![4.0; row.len()], 0.25, 3.0, &mut sums);
                scale(width, &wide, 0.25, &mut scaled);
                let mut combined = row.clone();
                combine(width, &mut combined, &blended, &wide, |[a, b], size| 2.0 * a + b - 2.0 * size as f32);
                prop_assert_eq!(&combined, &blended);
                for j in 0..row.len() {
                    let quarter = wide[j] / 4.0;
                    prop_assert_eq!([blended[j].into(), sums[j], scaled[j]], [quarter, quarter - 4.0, quarter]);
                }
            }
        }
    }
}
